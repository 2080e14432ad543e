package yamlfile

import (
	"strings"
	"testing"
)

func TestValidTextIsNeverAltered(t *testing.T) {
	noBreak := strings.NewReplacer("~", "\u00a0")
	for file, want := range map[string]string{
		`a: "5~km"`:                      "5~km",
		`a: '~5~'`:                       "~5~",
		"a: Issue~#5 is 5~km":            "Issue~#5 is 5~km",
		"a: \"\u200f\u3000\u200b\"":      "\u200f\u3000\u200b",
		"a: |\r\n  ~x\r\n  \ty\r\nb: c":  "~x\n\ty\n",
		"a:~\"5~km\"":                    "5~km",
		"a: 5~#~a comment":               "5",
		"a: '5~km'\nb:\n\t- c\n~~- d~\n": "5~km",
	} {
		pairs, err := Parse("file", []byte(noBreak.Replace(file)))
		if err != nil {
			t.Errorf("%q: %v", file, err)
		} else if got := pairs[1].Value; got != noBreak.Replace(want) {
			t.Errorf("%q gave %q, want %q", file, got, want)
		}
	}
}
