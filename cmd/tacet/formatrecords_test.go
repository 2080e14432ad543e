package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/webpush"
)

const (
	formatURL = "https://push.example.org"
	asUser    = "user:secret"
	asAdmin   = "admin:secret"
	day       = 24 * time.Hour
)

// statusOnly, as a question's lines, records none of the answer's.
var statusOnly = []string{}

// liveThroughADay stores every kind of record before a time, and returns the requests that show all of it.
func liveThroughADay(t *testing.T, end time.Time) []exchange {
	questions := []exchange{{Request: usersRequest}, {Request: trailRequest}, {Request: healthRequest}, {Request: lossesRequest, Only: onPostgreSQL}}
	at := end.Add(-20 * time.Hour)
	store := func(steps ...func(opened) []exchange) {
		openAt(t, at, func(d opened) {
			for _, step := range steps {
				questions = append(questions, step(d)...)
			}
			time.Sleep(time.Minute) // in which the server saves its notes on phones
		})
		at = at.Add(time.Minute)
	}
	store(opened.storeWaitingPushes)
	at = end.Add(-10 * time.Minute)
	store(opened.storeEveryKind, opened.storeInvitations, opened.storeChannels, opened.storeHeldPush)

	backup := t.TempDir() + "/backup"
	runAt(t, at, "backup", backup)
	store(opened.readHeldPush)
	remove("cache.db") // so that the restore cannot tell what was read
	runAt(t, at, "restore", "--replace", backup)

	runAt(t, at, "key", "rotate")
	store(opened.storeWithTheNewKey)
	runAt(t, at, "user", "remove", "gone") // with no server, which would erase what remains
	slices.SortStableFunc(questions, func(a, b exchange) int { return cmp.Compare(a.Day, b.Day) })
	return questions
}

// send makes a request that must succeed, and returns the answer.
func (d opened) send(request, login, body string) string {
	e := d.answer(exchange{Request: request, Login: login, Body: []byte(body)})
	if e.Status/100 != 2 {
		d.t.Fatal(request, e.Lines)
	}
	return strings.Join(e.Lines, "\n")
}

func field(answer, path string) string { return gjson.Get(answer, path).Str }

// addDevice returns its login.
func (d opened) addDevice(name string) string {
	_, token, err := d.Access.AddDevice(acl.DeviceOrder{Name: name, Endpoints: topic.Patterns{"up*"}})
	ensure(err)
	return ":" + string(token)
}

// storeEveryKind stores accounts, messages and what wakes phones and browsers.
func (d opened) storeEveryKind() []exchange {
	send := d.send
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
	send("POST /v1/account/reservation", asUser, `{"topic":"news","everyone":"write-only"}`)
	send("PATCH /v1/account/settings", asUser, `{"language":"de","notification":{"sound":"ding","min_priority":2}}`)
	send("POST /v1/account/subscription", asUser, `{"base_url":"https://push.example.org","topic":"news","display_name":"News"}`)
	send("PATCH /v1/account/settings", asUser, `{"subscriptions":[{"base_url":"https://push.example.org","topic":"news","read":"marks"}]}`)

	first := field(send("POST /news?title=Title&tags=bell&p=4&md=1&click=https://example.org&actions=view,Open,https://example.org", asUser, "Grüße"), "id")
	uncached := field(send("POST /news?cache=no", asUser, "gone"), "id")
	send("DELETE /news/"+first, asUser, "")
	send("POST /news/later?delay=1d&firebase=no", asUser, "scheduled")
	file := field(send("PUT /news?filename=note.txt", asUser, "an attachment"), "attachment.url")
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

	return []exchange{
		{Request: tunnelRequest},
		{Request: "GET /v1/users", Login: asAdmin},
		{Request: "GET /v1/tiers", Login: asAdmin},
		{Request: "GET /v1/account", Login: asUser},
		{Request: "GET /news/json?poll=1&scheduled=1", Login: scoped},
		{Request: "GET /news/json?poll=1&since=" + uncached, Login: scoped},
		{Request: "GET /upOwned/auth", Login: scoped, Lines: statusOnly},
		{Request: http.MethodGet + " " + strings.TrimPrefix(file, formatURL)},
		{Request: "POST /_matrix/push/v1/notify", Body: []byte(notification)}, // a retry, which adds nothing
		{Request: "GET /upOwned/json?poll=1", Login: devices["kept"]},
		{Request: "GET /upHeld,upOwned/json?poll=1&since=" + first, Login: asUser},
		{Request: "POST /upGone?up=1", Lines: statusOnly},
		{Request: "POST " + komms.TriggerPath, Body: valid, Lines: statusOnly},
		{Request: "POST " + komms.TriggerPath, Body: revoked, Lines: statusOnly},
		{Request: "GET /metrics", Lines: []string{
			"tacet_wake_bindings", "tacet_browser_subscriptions", "tacet_gateway_revocations", "tacet_gateway_calls_total",
			"tacet_certificate_expiry", "tacet_autopush_channels",
		}},
	}
}

// storeWaitingPushes stores pushes that will be past cache-duration: one that has arrived, one that
// waits, and two counts of which the later waits. One more is scheduled, and waits in its turn.
func (d opened) storeWaitingPushes() []exchange {
	const poll = "GET /upAway/json?poll=1"
	away := d.addDevice("away")
	notify := func(fields string) {
		d.send("POST /_matrix/push/v1/notify", "", `{"notification":{`+fields+`,"devices":[{"pushkey":"`+formatURL+`/upAway"}]}}`)
	}
	d.send(poll, away, "")
	d.send(poll+"&since="+field(d.send("POST /upAway?up=1", "", "arrived"), "id"), away, "")
	notify(`"event_id":"$waits"`)
	notify(`"counts":{"unread":1}`)
	notify(`"counts":{"unread":2}`)
	d.send("POST /upAway?up=1&delay=30h", "", "scheduled")
	return []exchange{
		{Request: poll, Login: away, Day: 1},
		{Request: poll, Login: away, Day: 2},
	}
}

// storeInvitations stores one that is unused, and one whose phone has had its welcome.
func (d opened) storeInvitations() []exchange {
	invite := func(name string) string {
		order := admin.InviteOrder{Name: name, Shared: []topic.Name{"news"}, Endpoints: topic.Patterns{"up*"}, BaseURL: formatURL}
		link := must.Get(admin.Invite.Call(d.t.Context(), admin.Local(d.Access), order)).URL
		return fmt.Sprintf(`{"device":%q,"secret":%q}`, name, link[strings.LastIndex(link, "/")+1:])
	}
	unused, used := invite("awaited"), invite("invited")
	login := d.send("POST /v1/invite/accept", "", used)
	welcome := exchange{Request: "GET /" + field(login, "topic") + "/json?poll=1", Login: ":" + field(login, "token")}
	d.send(welcome.Request, welcome.Login, "")
	return []exchange{
		{Request: "POST /v1/invite/status", Body: []byte(used)},
		{Request: "POST /v1/invite/accept", Body: []byte(used), Lines: statusOnly},
		welcome,
		{Request: "POST /v1/invite/accept", Body: []byte(unused), Lines: statusOnly},
	}
}

// storeChannels stores an autopush channel with a push in it, and one that has a key.
func (d opened) storeChannels() []exchange {
	login, settings := d.addDevice("sunup"), d.Server.Config()
	sender := must.Get(webpush.ParseIdentity("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"))
	phone := d.dialAutopush(login).Hello("")
	defer phone.Leave()
	push := func(n int, key string) string {
		return "POST " + strings.TrimPrefix(phone.Register(n, key).PushEndpoint, formatURL)
	}
	open, keyed := push(1, ""), push(2, sender.PublicKey())
	coding := http.Header{"Ttl": {"86400"}, "Content-Encoding": {"aesgcm"}, "Encryption": {"salt=c2FsdA"}, "Crypto-Key": {"dh=a2V5"}}
	d.answer(exchange{Request: open, Header: coding, Body: []byte("stored")})
	phone.Expect("stored")
	signature := must.Get(sender.Authorization(settings.BaseURL, "mailto:app@example.org", time.Now().Add(12*time.Hour)))
	return []exchange{
		{Request: autopushRequest, Login: login, Body: []byte(phone.UAID)},
		{Request: keyed, Body: []byte("unsigned"), Lines: statusOnly},
		{Request: keyed, Body: []byte("signed"), Header: http.Header{"Authorization": {signature}}, Lines: statusOnly},
	}
}

func (d opened) storeHeldPush() []exchange {
	d.send("POST /upRestored?up=1", "", "read after the backup")
	return nil
}

// readHeldPush asks for the push again with a later cursor, which must get nothing after a restore.
func (d opened) readHeldPush() []exchange {
	const poll = "GET /upRestored/json?poll=1"
	d.send(poll, asUser, "")
	cursor := field(d.send("POST /news?cache=no", asUser, "after the backup"), "id")
	return []exchange{{Request: poll + "&since=" + cursor, Login: asUser, Only: onSQLite}}
}

// storeWithTheNewKey stores a message and an attachment, and a user who is about to be removed.
func (d opened) storeWithTheNewKey() []exchange {
	const asGone = "gone:secret"
	file := field(d.send("PUT /rotated?filename=new.txt", asAdmin, "under the new key"), "attachment.url")
	ensure(d.Access.AddUser("gone", acl.RoleUser, secretHash, acl.Rule{Pattern: "up*", Permission: acl.Read}))
	ensure(d.Access.SetTier("gone", "plus"))
	d.send("POST /v1/account/reservation", asGone, `{"topic":"diary","everyone":"deny-all"}`)
	d.send("POST /diary", asGone, "left behind")
	d.send("GET /upLeft/json?poll=1", asGone, "")
	d.send("POST /upLeft?up=1", "", "left behind")
	remains := exchange{Request: "GET /diary,upLeft/json?poll=1", Login: asAdmin}
	return []exchange{
		{Request: "GET /rotated/json?poll=1", Login: asAdmin},
		{Request: "GET " + strings.TrimPrefix(file, formatURL)},
		remains, {Request: erasureRequest}, remains,
	}
}
