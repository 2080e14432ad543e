package topic

import (
	"bytes"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/internal/test/property"
)

func TestParse(t *testing.T) {
	for name, valid := range map[string]bool{
		"a": true, "Up_-09": true, strings.Repeat("a", 64): true,
		"": false, "a b": false, "a*": false, "a\x00": false, "ä": false, "a\n": false, strings.Repeat("a", 65): false,
	} {
		if _, err := Parse(name); (err == nil) != valid {
			t.Errorf("Parse(%q) = %v, want valid %v", name, err, valid)
		}
	}
}

func TestNameIsNeverPrinted(t *testing.T) {
	var out bytes.Buffer
	name := Name("upSecret")
	fmt.Fprintf(&out, "%s %v %q %#v %x %v", name, name, name, name, name, []Name{name})
	slog.New(slog.NewJSONHandler(&out, nil)).Info("read", "topic", name)
	if got := strings.Count(out.String(), redacted); got != 7 {
		t.Errorf("%d of 7 uses are hidden: %s", got, &out)
	}
}

func TestPatternMatchesLikeARegexp(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[abA_*]{1,6}`).Draw(t, "pattern")
		name := rapid.StringMatching(`[abA_]{1,6}`).Draw(t, "name")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(name)
		if got := Pattern(pattern).Matches(Name(name)); got != want {
			t.Fatalf("%s matches %s: %v, want %v", pattern, name, got, want)
		}
	})
}
