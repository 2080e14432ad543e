package template

import (
	"strings"
	"testing"
)

func TestErrorsQuoteNothing(t *testing.T) {
	for source, want := range map[string]string{
		"\n{{secret}}":                    "the template cannot be parsed: line 2: there is no such function",
		"{{_toll -9}}":                    "the template cannot be parsed: line 1: there is no such function",
		"{{$secret}}":                     "the template cannot be parsed: line 1: a variable is not declared",
		"{{if .secret}}":                  "the template cannot be parsed: line 1: an {{end}} is missing",
		"{{1secret}}":                     "the template cannot be parsed: line 1",
		"\n\n{{range .s}}{{end}}":         "the template failed: line 3: it ranges over something that is not a list",
		"{{.s.secret}}":                   "the template failed: line 1: it asks for a field of something that is not an object",
		"{{fail .s}}":                     "the template failed: line 1: it called fail",
		"{{div 1 0}}":                     "the template failed: line 1: it divides by zero",
		"{{upper .n}}":                    "the template failed: line 1: a value has the wrong type",
		`{{mustToDate "2006" .s}}`:        "the template failed: line 1: a function cannot use its arguments",
		"{{eq .n 3}}":                     "the template failed: line 1: " + string(faultCompare),
		"{{if (call .s).x}}{{end}}":       ErrBanned.Error() + ": line 1",
		`{{if 0}}{{template "x"}}{{end}}`: ErrBanned.Error() + ": line 1",
		`{{define "x"}}{{end}}`:           ErrBanned.Error(),
		`{{block "x" .}}{{end}}`:          ErrBanned.Error(),
		`{{define "tacet"}}{{.}}{{end}}`:  ErrBanned.Error(),
		strings.Repeat("x", maxSource+1):  ErrTooLong.Error(),
		"{{.s":                            "the template cannot be parsed: line 1: an action, a bracket or a comment is not closed",
	} {
		if _, err := Render(t.Context(), source, []byte(sample)); err == nil || err.Error() != want {
			t.Errorf("%.80s\n got %v\nwant %s", source, err, want)
		}
	}
}
