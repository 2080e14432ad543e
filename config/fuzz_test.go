package config

import (
	"strings"
	"testing"
)

// A file either loads, or each of its problems says where it is.
func FuzzFile(f *testing.F) {
	f.Add("base-url: https://push.example.org/\nlisten-http: [':80', '-']\ncache-size-limit: 15 MB\nauth-file: a\nauth-access: ['*:up*:wo']")
	f.Add("\ufeffpush-apps:\r\n- &a {id: a, fcm: {key-file: k}}\r\n- *a\r\n- [*a]")
	f.Add("push-apps: &a [{apns: *a}]\nwireguard-listen: :1\nwireguard-forward: 1:[::1]:2\nlog-level-overrides: a=b -> debug")
	f.Add("push-apps: '{id: [a], fcm: ~}'\nban-weights: 4*:2\ncache-duration: 99999999999999999d")
	f.Fuzz(func(t *testing.T, file string) {
		_, err := Load(invocation{file: file}.command(t))
		if err == nil {
			return
		}
		for problem := range strings.Lines(err.Error()) {
			if !strings.HasPrefix(problem, "server.yml") && !strings.HasPrefix(problem, "default: ") {
				t.Errorf("this does not say where: %s", problem)
			}
		}
	})
}
