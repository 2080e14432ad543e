package matrix

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/origin"
)

func route(t *testing.T, mode Mode, body string) []Delivery {
	t.Helper()
	base, err := origin.Parse("https://push.example.org")
	if err != nil {
		t.Fatal(err)
	}
	deliveries, err := (&Gateway{Origins: []origin.Origin{base}, Mode: mode, MaxPayload: 4096}).Route([]byte(body))
	if err != nil {
		t.Fatal(err)
	}
	return deliveries
}

func TestPushKeysAreComparedAsURLs(t *testing.T) {
	for want, keys := range map[Verdict][]string{
		Deliver: {
			"https://push.example.org/upA?up=1", "HTTPS://Push.Example.ORG:443/upA", "https://push.example.org./upA",
			"https://push.example.org//upA/", "https://push.example.org/up%41#x", "https://me@push.example.org/upA",
		},
		Foreign: {
			"http://push.example.org/upA", "https://push.example.org:8443/upA", "https://push.example.org.evil.example/upA",
			"https://push.example.org@evil.example/upA", "https://evil.example/https://push.example.org/upA",
			"https://evil.example#@push.example.org/upA", `https://evil.example\@push.example.org/upA`,
			"https://xpush.example.org/upA", "//push.example.org/upA", "/upA", "an-apns-token", "%",
		},
		Dead: {
			"https://push.example.org", "https://push.example.org/?up=1", "https://push.example.org/upA%00",
			"https://push.example.org/x/../upA", "https://push.example.org/up%2FA", "https://push.example.org/" + strings.Repeat("a", 65),
		},
	} {
		for _, key := range keys {
			d := route(t, ModeIDs, fmt.Sprintf(`{"notification":{"devices":[{"pushkey":%q}]}}`, key))[0]
			if d.Verdict != want || d.PushKey != key || (d.Topic == "upA") != (want == Deliver) {
				t.Errorf("%s: got verdict %d and topic %q, want verdict %d", key, d.Verdict, d.Topic, want)
			}
		}
	}
}

func TestPayloads(t *testing.T) {
	const (
		ids    = `"event_id":"$e","room_id":"!r"`
		counts = `"counts":{"unread":2}`
		named  = `{"pushkey":"https://push.example.org/upA","data":{"client_name":"N","default_payload":{"cs":"secret"}}}`
		plain  = `{"pushkey":"https://push.example.org/upB"}`
		both   = `"devices":[` + named + `,` + plain + `]`
		one    = `"devices":[` + plain + `]`
		name   = `"devices":[{"data":{"client_name":"N"}}]`
	)
	long := strings.Repeat("x", 4096)
	object := func(fields ...string) string { return `{"notification":{` + strings.Join(fields, ",") + `}}` }
	for _, c := range []struct {
		name string
		mode Mode
		body string
		want []string
	}{
		{"the allow-list", ModeIDs, object(ids, `"counts":{"unread":2,"missed_calls":1}`, `"sender":"@a"`, `"content":{"body":"hi"}`, both),
			[]string{object(ids, counts, name), object(ids, counts)}},
		{"no IDs", ModeWake, object(ids, counts, both), []string{object(counts), object(counts)}},
		{"nothing at all", ModeWake, object(ids, one), []string{object()}},
		{"no other device's key", ModeFull, object(counts, both, `"sender":"@a"`),
			[]string{object(counts, `"devices":[`+named+`]`, `"sender":"@a"`), object(counts, one, `"sender":"@a"`)}},
		{"too large in full", ModeFull, object(ids, `"content":"`+long+`"`, both), []string{object(ids, name), object(ids)}},
		{"too large with IDs", ModeIDs, object(`"event_id":"`+long+`"`, counts, one), []string{object(counts)}},
		{"wrong types", ModeIDs, object(`"event_id":7,"counts":{"unread":"NaN"},"room_id":"!r"`, one), []string{object(`"room_id":"!r"`)}},
		{"a count with a point", ModeIDs, object(`"counts":{"unread":2.0}`, one), []string{object(counts)}},
		{"a count as text", ModeIDs, object(`"counts":{"unread":"2"}`, one), []string{object(counts)}},
		{"a count that no app can parse", ModeIDs, object(`"counts":{"unread":3000000000}`, one), []string{object()}},
		{"a byte-order mark", ModeFull, "\ufeff" + object(ids, one), []string{object(ids, one)}},
	} {
		var got []string
		for _, d := range route(t, c.mode, c.body) {
			got = append(got, string(d.Payload))
		}
		if fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestOneAppHasItsOwnMode(t *testing.T) {
	base, _ := origin.Parse("https://push.example.org")
	g := Gateway{Origins: []origin.Origin{base}, Mode: ModeIDs, AppModes: map[string]Mode{"org.kde.neochat": ModeFull}, MaxPayload: 4096}
	const neochat = `{"app_id":"org.kde.neochat","pushkey":"https://push.example.org/upB"}`
	d, err := g.Route([]byte(`{"notification":{"event_id":"$e","type":"m.room.message","devices":[{"app_id":"other","pushkey":"https://push.example.org/upA"},` + neochat + `]}}`))
	if err != nil || string(d[0].Payload) != `{"notification":{"event_id":"$e"}}` ||
		string(d[1].Payload) != `{"notification":{"devices":[`+neochat+`],"event_id":"$e","type":"m.room.message"}}` {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestAClientSecretCannotCarryAMessage(t *testing.T) {
	g := Gateway{Apps: []string{"app"}}
	for given, want := range map[string]ClientID{`"5b6f-0c"`: "5b6f-0c", `"two words"`: "", `{"a":"b"}`: "", `"` + strings.Repeat("a", 129) + `"`: ""} {
		d, err := g.Route([]byte(`{"notification":{"devices":[{"app_id":"app","pushkey":"token","data":{"default_payload":{"cs":` + given + `}}}]}}`))
		if err != nil || d[0].Wake.Secret != want {
			t.Errorf("%s gave %+v, %v", given, d, err)
		}
	}
}

func FuzzRoute(f *testing.F) {
	f.Add(`{"notification":{"event_id":"$e","room_id":"!r:a","content":{"body":"text"},"counts":{"unread":"3"},"devices":[` +
		`{"pushkey":"https://push.example.org/upA?up=1","data":{"client_name":"c"}},` +
		`{"app_id":"app","pushkey":"AAAA","pushkey_ts":1,"data":{"default_payload":{"pusher_notification_client_identifier":"c"}}}]}}`)
	f.Add(`{"notification":{"devices":{"pushkey":"https://push.example.org/upA"},"devices":[{"pushkey":"%"}]}}`)
	base, _ := origin.Parse("https://push.example.org")
	f.Fuzz(func(t *testing.T, body string) {
		for _, mode := range []Mode{ModeIDs, ModeWake, ModeFull} {
			g := Gateway{Origins: []origin.Origin{base}, Apps: []string{"app"}, Mode: mode, MaxPayload: 256}
			deliveries, _ := g.Route([]byte(body))
			for _, d := range deliveries {
				if d.Verdict == Deliver && (d.Topic == "" || !json.Valid(d.Payload) || len(d.Payload) > g.MaxPayload) {
					t.Errorf("in mode %v the payload is %q", mode, d.Payload)
				}
				if ids := string(d.Wake.Room) + string(d.Wake.Event) + string(d.Wake.Client); len(ids) > 638 || strings.ContainsAny(ids, ` "<\`) {
					t.Errorf("a wake has the IDs %q", ids)
				}
			}
		}
	})
}
