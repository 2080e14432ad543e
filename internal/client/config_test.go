package client

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

const sample = `default-host: https://push.example.org/base/
default-user: ann
default-password: 0123
default-command: echo "$m"
subscribe:
  - topic: home
  - &own
    topic: other.example.org/own
    token: tk_own
    command: ./run
    if:
      prio: [high, 5]
      Tags: disk
  - <<: *own
    topic: merged
  - topic: open
    token: ""
  - topic: https://PUSH.example.org:443/same
  - topic: http://push.example.org/unencrypted
  - topic: push.example.org.example.net/alike
`

func TestConfigGivesEachSubscriptionItsOwnHostLoginAndCommand(t *testing.T) {
	want := `https://push.example.org/base/home|Basic YW5uOjAxMjM=||echo "$m"
https://other.example.org/own|Bearer tk_own|priority=high%2C5&tags=disk|./run
https://push.example.org/base/merged|Bearer tk_own|priority=high%2C5&tags=disk|./run
https://push.example.org/base/open|||echo "$m"
https://PUSH.example.org:443/same|Basic YW5uOjAxMjM=||echo "$m"
http://push.example.org/unencrypted|||echo "$m"
https://push.example.org.example.net/alike|||echo "$m"
`
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		config, err := parseConfig("client.yml", []byte(text))
		must.Succeed(t, err)
		var got strings.Builder
		for _, s := range config.Subscriptions {
			q, err := config.Query(s, "")
			must.Succeed(t, err)
			fmt.Fprintf(&got, "%s|%s|%s|%s\n", &q.url, q.Login, q.Filters.Encode(), s.Command)
		}
		expect(t, got.String(), want)
	}
}

func TestConfigMistakesNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"default-host: push.example.org":                  "1: default-host: it must be http://",
		"\ndefault-hots: x":                               "2: unknown key",
		"default-token: a\ndefault-token: b":              "2: default-token is already set on line 1",
		"default-token: “secret”":                         "1: the value is in curly quotes",
		"default-user: ann":                               "1: default-user needs default-password",
		"default-password: secret":                        "1: default-password needs default-user",
		"default-user: ann\ndefault-password: !secret":    "2: YAML gives a leading !",
		"default-command: [ -n x ]":                       "1: one value is expected",
		"subscribe:\n  topic: secret":                     "2: subscribe takes a list",
		"subscribe:\n- secret":                            "2: a subscription begins with",
		"subscribe:\n- command: x":                        "2: this subscription has no topic",
		"subscribe:\n- topic: secret topic":               "2: a topic is 1 to 64",
		"subscribe:\n- topic: a\n  if: secret":            "3: if takes filters",
		"subscribe:\n- topic: a\n  if:\n    priorty: max": "4: unknown key",
		"subscribe:\n- &a\n  topic: a\n  <<: *a":          "4: unknown key",
	} {
		_, err := parseConfig("client.yml", []byte(text))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "client.yml:"+want) || strings.Contains(got, "secret") {
			t.Errorf("%q gave %q, want %q and no value", text, got, want)
		}
	}
}

func TestTacetsFileComesBeforeNtfys(t *testing.T) {
	folder := t.TempDir()
	expect(t, firstFile(folder), "")
	for _, program := range []string{"ntfy", "tacet"} {
		path := filepath.Join(folder, program, "client.yml")
		must.Succeed(t, os.Mkdir(filepath.Dir(path), 0o700))
		must.Succeed(t, os.WriteFile(path, nil, 0o600))
		expect(t, firstFile(folder), path)
	}
}
