package lenient

import (
	"strings"
	"testing"
	"unicode/utf8"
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
		"{}\n{\"text\":\"é\"}": "line 2: something follows",

		`{"unused":1,"unused":2,"text":"é"}`:      "é",
		"{\"text\":\"grüße\",\"other\":\"\xff\"}": "grüße",
		"{\"text\":\"ü \ufffd \xfc\x80\"}":        "ü \ufffd ü€",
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

func FuzzText(f *testing.F) {
	f.Add("grüße", byte(0xff), "日本")
	f.Fuzz(func(t *testing.T, before string, stray byte, after string) {
		got := Text(before + " " + string([]byte{stray}) + " " + after)
		if !utf8.ValidString(got) || utf8.ValidString(before) && !strings.HasPrefix(got, before) || utf8.ValidString(after) && !strings.HasSuffix(got, after) {
			t.Errorf("got %q", got)
		}
	})
}
