package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestReloadSortsChanges(t *testing.T) {
	const (
		accounts = "auth-file: auth.db\nauth-access: ['*:up*:write-only']\n"
		acme     = "base-url: https://push.example.org\nlisten-https: :443\nacme-email: admin@example.org\nauth-file: auth.db\n"
	)
	for _, c := range []struct{ name, before, after, live, restart string }{
		{"layout", "disallowed-topics: a, b", "# note\ndisallowed_topics:\n  - 'a'\n  - b\nkeepalive-interval: 45s", "", ""},
		{"limits", "", "visitor-email-limit-burst: 1\nunifiedpush-push-limit-replenish: 1h\ncache-size-limit: 2G",
			"unifiedpush-push-limit-replenish visitor-email-limit-burst", "cache-size-limit"},
		{"log", "", "debug: true\nlog-format: json", "debug", "log-format"},
		{"what limits derive from", "", "cache-duration: 1h", "", "cache-duration"},
		{"rules", accounts, "auth-file: auth.db", "auth-access", ""},
		{"an emptied file", accounts, "", "", "auth-access auth-file"},
		{"an alias", acme, acme + "base-url-aliases: http://push.lan", "base-url-aliases", ""},
		{"an alias that needs a certificate", acme, acme + "base-url-aliases: https://old.example.org", "", "base-url-aliases"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmd := invocation{file: c.before + "\n"}.command(t)
			before := mustLoad(t, cmd)
			writeFile(t, "server.yml", c.after)
			after := mustLoad(t, cmd)
			merged, changes := before.Reload(after)
			if !slices.Equal(changes.Live, strings.Fields(c.live)) || !slices.Equal(changes.Restart, strings.Fields(c.restart)) {
				t.Errorf("the changes are %+v", changes)
			}
			if same := reflect.DeepEqual(merged, before); same != (c.live == "") {
				t.Errorf("the settings stayed the same: %v", same)
			}
			if _, left := merged.Reload(after); left.Live != nil || !slices.Equal(left.Restart, changes.Restart) {
				t.Errorf("a second reload finds %+v", left)
			}
		})
	}
}
