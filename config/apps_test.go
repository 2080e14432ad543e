package config

import (
	"reflect"
	"testing"
	"time"
)

func TestPushAppsFromEverySource(t *testing.T) {
	const flow = `[{id: org.example.chat, apns: {key-file: a.p8, key-id: 0123456789, team-id: TEAM567890, environment: Sandbox}}]`
	var first []PushApp
	for _, in := range []invocation{
		{file: "push-apps:\r\n- id: “org.example.chat”\r\n  title:\r\n  apns:\r\n\t\tkey_file: a.p8\r\n\t\tkey-id: 0123456789\r\n\t\tteam-id: TEAM567890\r\n\t\tenvironment: development"},
		{file: "push-apps: " + flow},
		{file: "push-apps: " + flow[1:len(flow)-1]},
		{env: []string{"TACET_PUSH_APPS=" + flow}},
		{args: []string{"--push-apps", flow}},
	} {
		apps := mustLoad(t, in.command(t)).Upstream.Apps
		if first == nil {
			first = apps
		}
		if !reflect.DeepEqual(apps, first) {
			t.Errorf("%+v gave %+v, want %+v", in, apps, first)
		}
	}
	if app := first[0]; app.APNs.KeyID != "0123456789" || app.APNs.Topic != app.ID || app.APNs.URL.Host() != "api.sandbox.push.apple.com" || app.Window != 5*time.Second {
		t.Errorf("got %+v", app)
	}
}

func TestUpstreamMistakes(t *testing.T) {
	const fcm = "fcm: {key-file: k.json}"
	for file, want := range map[string]string{
		"push-apps: chat":                                                            "1: push-apps: write a list whose items have fields",
		"push-apps:\n- id: chat":                                                     "2: push-apps: it needs apns, fcm or both",
		"push-apps:\n- " + fcm:                                                       "2: push-apps: it needs id",
		"push-apps:\n- id: a\n  fcm: k.json":                                         "3: fcm in push-apps: it takes fields, such as key-file",
		"push-apps:\n- id: a\n  " + fcm + "\n  profil: alert":                        `4: push-apps: unknown key "profil"; did you mean profile?`,
		"push-apps:\n- id: a\n  " + fcm + "\n  id: b":                                "4: push-apps: it has id twice",
		"push-apps:\n- {id: a, " + fcm + "}\n- {id: a, " + fcm + "}":                 "3: item 2 of push-apps: an earlier app has the same id",
		"push-apps: {id: a, title: '', body: '', " + fcm + "}":                       "1: push-apps: an alert needs a title or a body",
		"push-apps:\n- id: a\n  apns: {key-file: k, key-id: 1, team-id: 0123456789}": "3: key-id in apns in push-apps: it has 10 letters and digits",
		"upstream-base-url: https://ntfy.sh":                                         "1: upstream-base-url: it needs base-url",
		"base-url: https://a.example\nupstream-base-url: https://A.example/":         "2: upstream-base-url: it is this server's own URL",
		"upstream-proxy: http://127.0.0.1:9050":                                      "1: upstream-proxy: write a SOCKS5 address",
		"upstream-limit-burst: 0":                                                    "1: upstream-limit-burst: write a number from 1",
	} {
		_, err := Load(invocation{file: file}.command(t))
		wantProblems(t, err, "server.yml:"+want)
	}
}
