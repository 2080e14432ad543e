package lenient

import (
	"encoding/json"
	"fmt"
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
		"{}\n{\"text\":\"é\"}": "line 2: something follows",

		"{\"text\":\"a\",\n\"text\":\"b\"}":              "line 2: a key is given twice, first on line 1",
		`{"text":"a","Text":"b"}`:                        "line 1: a key is given twice",
		`{"text":"a","t\u0065xt":"b"}`:                   "line 1: a key is given twice",
		`{"list":[{"a":1},{"a":1,"b":{},"a":2}]}`:        "line 1: a key is given twice",
		`{"list":[{"a":1,"A":1},{"text":1}],"text":"é"}`: "é",
		`{"a":"\\","b":"\"a\":{","text":"é"}`:            "é",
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

// What a map was made from repeats no key, and it does once a member is put in again.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":{"a":[{"a":"}"}]},"A":"\\"}`, `{"a":1,"a":2}`, `"\":"`, "\xff\xfe{\x00}\x00", `{}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var value, again any
		if JSON(data, &value) != nil {
			return
		}
		clean, _ := json.Marshal(value)
		if err := JSON(fmt.Appendf(nil, `{"k":%s,"l":%[1]s}`, clean), &again); err != nil {
			t.Errorf("%s was refused: %v", clean, err)
		}
		if JSON(fmt.Appendf(nil, `{"k":%s,"k":0}`, clean), &again) == nil {
			t.Errorf("%s hid a repeated key", clean)
		}
	})
}
