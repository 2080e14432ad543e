package action

import (
	"encoding/json"
	"strings"
	"testing"
)

var cases = map[string]string{
	`view, Open, https://example.org/?a=b`:              `[{"action":"view","label":"Open","clear":false,"url":"https://example.org/?a=b"}]`,
	`COPY, "a, \"b\"; c", 'it\'s', clear=Yes;`:          `[{"action":"copy","label":"a, \"b\"; c","clear":true,"value":"it's"}]`,
	`broadcast, Go, extras.cmd = pic; broadcast, Ä`:     `[{"action":"broadcast","label":"Go","clear":false,"extras":{"cmd":"pic"}},{"action":"broadcast","label":"Ä","clear":false}]`,
	`label=x, url=u, action=http, method=put, body=a=b`: `[{"action":"http","label":"x","clear":false,"url":"u","method":"PUT","body":"a=b"}]`,
	`[{"action":"view","label":"x","url":"u"}]`:         `[{"action":"view","label":"x","clear":false,"url":"u"}]`,

	`view, "secret, u`:                  "action 1, field 2: a quote is not closed",
	`view, x, u, secret`:                "action 1, field 4: it needs a key",
	`view, x, u; view, x, secret=1`:     "action 2, field 3: the keys are",
	`view, x, u, clear=secret`:          "action 1, field 4: clear is true or false",
	`secret, x`:                         "action 1: its kind must be",
	`view, x`:                           "action 1: it needs a url",
	`broadcast`:                         "action 1: it needs a label",
	`http, x, u, method=get, body=b`:    "action 1: a GET or HEAD request has no body",
	`[null]`:                            "action 1: its kind must be",
	`[{"secret"`:                        "they begin with [",
	strings.Repeat("broadcast, x; ", 4): "a message has at most 3",
}

func TestParse(t *testing.T) {
	for text, want := range cases {
		actions, err := Parse(text)
		encoded, _ := json.Marshal(actions)
		got := string(encoded)
		for _, a := range actions {
			got = strings.Replace(got, `"id":"`+a.ID[:idLength]+`",`, "", 1)
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		actions, err := Parse(text)
		if err != nil || len(actions) == 0 {
			return
		}
		encoded, _ := json.Marshal(actions)
		if again, err := Parse(string(encoded)); err != nil || len(again) != len(actions) {
			t.Errorf("%q gave %s, which gives %v", text, encoded, err)
		}
	})
}
