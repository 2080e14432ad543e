package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/wgkey"
)

var newFormat = flag.String("write-format", "", "add an installation of the present format to "+formatsFolder+", under this `name`")

const formatSettings = `base-url: https://push.example.org
listen-http: 127.0.0.1:0
log-level: error
enable-metrics: true
cache-file: cache.db
attachment-cache-dir: files
auth-file: auth.db
auth-default-access: deny-all
auth-access: ["*:up*:write-only"]
auth-bootstrap-user: phone
unifiedpush-ownership: true
wake-listen: 127.0.0.1:0
wake-origin: https://wake.example.org
wake-gateways: [{origin: "https://wake.example.org", pin: "%064d"}]
push-apps: [{id: org.example.chat, apns: {key-file: apns.p8, key-id: ABCDE12345, team-id: TEAM567890}}]
web-push-file: browsers.db
web-push-email-address: admin@example.org
web-push-public-key: BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8
web-push-private-key: yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw
`

func TestWriteFormat(t *testing.T) {
	if *newFormat == "" {
		t.Skip("it runs only with -write-format")
	}
	folder, url := must.Get(filepath.Abs(filepath.Join(formatsFolder, *newFormat))), testpg.Database(t)
	defer testpg.Stop()
	enterCopy(t, t.TempDir())
	ensure(os.WriteFile("server.yml", fmt.Appendf(nil, formatSettings, 1), 0o600))
	var questions []exchange
	recorded := answers{At: time.Now().UTC().Truncate(time.Hour)}
	openAt(t, recorded.At.Add(-time.Minute), func(_ *testing.T, d opened) { questions = d.storeEveryKind() })

	runMigrate("to-postgresql", url)
	programs := filepath.Dir(must.Get(filepath.EvalSymlinks(must.Get(testpg.Find()))))
	dump := must.Get(exec.Command(filepath.Join(programs, "pg_dump"), "--inserts", "--no-owner", url).Output())
	// Only psql reads the lines with a backslash, and older servers lack some of the timeouts.
	ensure(os.WriteFile(dumpFile, regexp.MustCompile(`(?m)^(\\|--$|-- (Name|Data)|SET \w+_timeout ).*\n+`).ReplaceAll(dump, nil), 0o600))
	for _, file := range slices.Concat(must.Get(filepath.Glob("*.lock")), must.Get(filepath.Glob("*/*.lock")), []string{"apns.p8", "bootstrap-password"}) {
		ensure(os.Remove(file))
	}
	ensure(os.CopyFS(folder, os.DirFS("."))) // which replaces no file

	enterCopy(t, folder)
	openAt(t, recorded.At, func(_ *testing.T, d opened) {
		for _, question := range questions {
			e := d.answer(question)
			if question.Lines != nil { // these name the lines that matter
				e.Lines = slices.DeleteFunc(e.Lines, func(line string) bool {
					return !slices.ContainsFunc(question.Lines, func(start string) bool { return strings.HasPrefix(line, start) })
				})
			}
			recorded.Exchanges = append(recorded.Exchanges, e)
		}
	})
	ensure(os.WriteFile(filepath.Join(folder, answersFile), append(must.Get(json.MarshalIndent(recorded, "", "\t")), '\n'), 0o644))
}

// storeEveryKind returns the requests that show all of it.
func (d opened) storeEveryKind() []exchange {
	const user, admin = "user:secret", "admin:secret"
	send := func(request, login, body string) string {
		e := d.answer(exchange{Request: request, Login: login, Body: []byte(body)})
		if e.Status/100 != 2 {
			panic(fmt.Sprint(request, e.Lines))
		}
		return strings.Join(e.Lines, "\n")
	}
	field := func(answer, path string) string { return gjson.Get(answer, path).Str }

	day := 24 * time.Hour
	files := acl.AttachmentQuota{FileSize: 1000, TotalSize: 2000, Bandwidth: 1 << 20, Expiry: day}
	ensure(d.Access.AddTier(acl.Tier{Code: "plus", Name: "Plus", Quota: acl.Quota{Messages: 5000, Emails: 7, Reservations: 3, MessageExpiry: 2 * day, Attachments: files}}))
	ensure(d.Access.AddUser("admin", acl.RoleAdmin, secretHash))
	ensure(d.Access.AddUser("user", acl.RoleUser, secretHash, acl.Rule{Pattern: "up*", Permission: acl.Read}))
	ensure(d.Access.SetTier("user", "plus"))
	ensure(d.Access.ChangeEmails("user", func([]string) ([]string, error) { return []string{"user@example.org"}, nil }))
	scoped := ":" + string(must.Get(d.Access.AddToken("user", "reader", time.Now().Add(day), &acl.Scope{Topics: topic.Patterns{"news"}, Permission: acl.Read})))
	devices := make(map[string]string)
	for _, name := range []string{"kept", "removed"} {
		_, token, err := d.Access.AddDevice(acl.DeviceOrder{Name: name, Endpoints: topic.Patterns{"up*"}, Network: netip.MustParsePrefix("10.213.0.0/16"), Key: wgkey.NewPrivate().Public()})
		ensure(err)
		devices[name] = ":" + string(token)
	}
	send("POST /v1/account/reservation", user, `{"topic":"news","everyone":"write-only"}`)
	send("PATCH /v1/account/settings", user, `{"language":"de","notification":{"sound":"ding","min_priority":2}}`)
	send("POST /v1/account/subscription", user, `{"base_url":"https://push.example.org","topic":"news","display_name":"News"}`)

	first := field(send("POST /news?title=Title&tags=bell&p=4&md=1&click=https://example.org&actions=view,Open,https://example.org", user, "Grüße"), "id")
	uncached := field(send("POST /news?cache=no", user, "gone"), "id")
	send("DELETE /news/"+first, user, "")
	send("POST /news/later?delay=1d&firebase=no", user, "scheduled")
	file := field(send("PUT /news?filename=note.txt", user, "an attachment"), "attachment.url")
	const notification = `{"notification":{"event_id":"$event","room_id":"!room:example.org","devices":[{"pushkey":"https://push.example.org/upOwned"}]}}`
	send("POST /_matrix/push/v1/notify", "", notification)
	send("POST /upHeld?up=1", "", "\xff\x00")
	send("GET /upOwned/json?poll=1", devices["kept"], "")
	send("GET /upGone/json?poll=1", devices["removed"], "")
	ensure(d.Access.RemoveDevice("removed"))

	use := func(revoke bool) []byte {
		target := komms.Target{Platform: komms.APNs, Environment: komms.Production, Profile: komms.Visible, App: "org.example.chat", Token: make([]byte, 32)}
		grant := must.Get(komms.DecodeGrant([]byte(send("POST "+komms.RegisterPath, "", string(must.Get(komms.Registration{Target: target, Nonce: komms.Nonce{1}}.Encode()))))))
		body := (&komms.Use{Capability: grant.Capability, Nonce: komms.Nonce{1}}).Encode()
		if revoke {
			send("POST "+komms.RevokePath, "", string(body))
		} else {
			send("POST /v1/wake", devices["kept"], fmt.Sprintf(`{"topic":"upOwned","device":"phone","gateway":"https://wake.example.org","capability":"%s"}`, must.Get(grant.Capability.MarshalText())))
		}
		return body
	}
	valid, revoked := use(false), use(true)
	send("POST /v1/webpush", scoped, `{"endpoint":"https://fcm.googleapis.com/fcm/send/x","auth":"BTBZMqHH6r4Tts7J_aSIgg","topics":["news"],
		"p256dh":"BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"}`)

	statusOnly := []string{}
	return []exchange{
		{Request: tunnelRequest},
		{Request: "GET /v1/users", Login: admin},
		{Request: "GET /v1/tiers", Login: admin},
		{Request: "GET /v1/account", Login: user},
		{Request: "GET /news/json?poll=1&scheduled=1", Login: scoped},
		{Request: "GET /news/json?poll=1&since=" + uncached, Login: scoped},
		{Request: "GET /upOwned/auth", Login: scoped, Lines: statusOnly},
		{Request: http.MethodGet + " " + strings.TrimPrefix(file, "https://push.example.org")},
		{Request: "POST /_matrix/push/v1/notify", Body: []byte(notification)}, // a retry, which adds nothing
		{Request: "GET /upOwned/json?poll=1", Login: devices["kept"]},
		{Request: "GET /upHeld,upOwned/json?poll=1&since=" + first, Login: user},
		{Request: "POST /upGone?up=1", Lines: statusOnly},
		{Request: "POST " + komms.TriggerPath, Body: valid, Lines: statusOnly},
		{Request: "POST " + komms.TriggerPath, Body: revoked, Lines: statusOnly},
		{Request: "GET /metrics", Lines: []string{"tacet_wake_bindings", "tacet_browser_subscriptions", "tacet_gateway_revocations", "tacet_gateway_calls_total"}},
	}
}
