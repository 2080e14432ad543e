package typed

import (
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	for body, want := range map[string]string{
		`{"text":"é"}`:               "é",
		"\ufeff{\"text\":\"é\"}\r\n": "é",
		"{\"text\":\"\xe9\"}\x00":    "é",
		"\xff\xfe{\x00\"\x00t\x00e\x00x\x00t\x00\"\x00:\x00\"\x00\xe9\x00\"\x00}\x00": "é",

		" ":                    "the body is empty",
		"{\n“text”: 1}":        "line 2: this is not JSON",
		"{\n\n\"text\": 1}":    "line 3: Text must be of type string",
		"[]":                   "line 1: the body must be of type object",
		"{\"text\":\n":         "line 1: the JSON stops",
		"{}\n{\"text\":\"é\"}": "line 1: something follows",
	} {
		var got struct{ Text string }
		if err := JSON([]byte(body), &got); err != nil {
			got.Text = err.Error()
		}
		if !strings.HasPrefix(got.Text, want) {
			t.Errorf("%q gave %q, want %q", body, got.Text, want)
		}
	}
}
