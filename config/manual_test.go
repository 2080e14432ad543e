package config

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/settings.md")

func TestManualListsEveryKey(t *testing.T) {
	const (
		path   = "../docs/settings.md"
		marker = "<!-- The rest of this page is generated from config/keys.go: go test ./config -update -->\n"
	)
	prose, tables, found := strings.Cut(string(must.Get(os.ReadFile(path))), marker)
	switch want := workingTables() + ignoredTable(); {
	case !found:
		t.Fatalf("%s lacks the line %s", path, marker)
	case *update:
		writeFile(t, path, prose+marker+want)
	case tables != want:
		t.Errorf("%s is out of date; run go test ./config -update", path)
	}
}

// recordFields are the fields of each key whose items have them.
var recordFields = map[string][]key{
	"push-apps": slices.Concat(new(PushApp).keys(), within("apns", new(APNs).keys()), within("fcm", new(FCM).keys())),

	"marmot-keys":   new(MarmotKey).keys(),
	"wake-gateways": new(WakeGateway).keys(),
}

func within(parent string, fields []key) []key {
	for i := range fields {
		fields[i].name = parent + ": " + fields[i].name
	}
	return fields
}

func workingTables() string {
	var page strings.Builder
	for _, s := range new(draft).sections() {
		fmt.Fprintf(&page, "\n## %s\n%s", s.title, table("Key", s.keys))
		for _, k := range s.keys {
			if k.flagKind == flagRecords {
				page.WriteString(table("Field of `"+k.name+"`", recordFields[k.name]))
			}
		}
	}
	return page.String()
}

func table(heading string, keys []key) string {
	var page strings.Builder
	fmt.Fprintf(&page, "\n| %s | Default | Meaning |\n|---|---|---|\n", heading)
	for _, k := range keys {
		fallback, meaning := cmp.Or(k.defaultText, "unset"), k.meaning
		if k.defaultText != "" && k.defaultText != required {
			fallback = "`" + k.defaultText + "`"
		}
		if k.flagKind == flagList {
			meaning += " (list)"
		}
		fmt.Fprintf(&page, "| %s | %s | %s |\n", manualName(k), fallback, meaning)
	}
	return page.String()
}

func ignoredTable() string {
	var reasons []string
	names := map[string][]string{}
	for _, k := range ignoredKeys {
		if names[k.meaning] == nil {
			reasons = append(reasons, k.meaning)
		}
		names[k.meaning] = append(names[k.meaning], manualName(k))
	}
	var page strings.Builder
	page.WriteString("\n## ntfy's other keys\n\n| Keys | Each one |\n|---|---|\n")
	for _, reason := range reasons {
		fmt.Fprintf(&page, "| %s | %s |\n", strings.Join(names[reason], ", "), reason)
	}
	return page.String()
}

func manualName(k key) string {
	if k.letter == "" {
		return "`" + k.name + "`"
	}
	return "`" + k.name + "` (`-" + k.letter + "`)"
}
