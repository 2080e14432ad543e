package server

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/test/sunup"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
)

func (f *fixture) dialAutopush(token string) *sunup.Client {
	return sunup.Dial(f.t, f.url+"/v1/autopush/"+token, nil)
}

func (f *fixture) deviceToken(name string) string {
	_, token, err := f.access.AddDevice(acl.DeviceOrder{Name: name, Endpoints: topic.Patterns{"up*"}})
	must.Succeed(f.t, err)
	return string(token)
}

func pathOf(m sunup.Message) string { return strings.TrimPrefix(m.PushEndpoint, baseURL) }

func TestAutopushRepeatsInOrderWhatHasNoAck(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	phone := f.dialAutopush("").Hello("")
	chat, mail := pathOf(phone.Register(1, "")), pathOf(phone.Register(2, ""))
	for i, path := range []string{chat, mail, chat, mail} {
		f.post(path, fmt.Sprint("\xff", i)).expect(201)
	}
	first, second := phone.Expect("\xff0"), phone.Expect("\xff1")
	phone.Expect("\xff2")
	phone.Ack(phone.Expect("\xff3"))
	phone.Ack(second)
	first.ChannelID = sunup.ID(2) // so this ack is for nothing
	phone.Ack(first)
	phone.Send(`{"messageType":"nack","version":%q,"code":301}`, first.Version)
	phone.Leave()
	equal(t, "stored", f.messages.Len(), 2)

	f.with("TTL: 0").post(chat, "only now").expect(201)
	f.with("Topic: score").post(chat, "1:0").expect(201)
	f.with("Topic: score").post(chat, "2:0").expect(201)
	accepted := f.with("TTL: 99999999").post(mail, "withdrawn").expect(201).header
	equal(t, "the TTL", accepted.Get("Ttl"), "1209600")
	f.do(http.MethodDelete, strings.TrimPrefix(accepted.Get("Location"), baseURL), nil).expect(204)
	f.do(http.MethodDelete, mail+"/short", nil).expect(40000)
	f.post(mail, "").expect(201)
	f.post(mail, strings.Repeat("x", 4097)).expect(41390)
	f.with("Content-Encoding: aesgcm").post(mail, "no salt").expect(40000)
	f.with("Content-Encoding: aesgcm", `Encryption: salt="AA=="`, "Crypto-Key: dh=BB;p256ecdsa=CC").post(mail, "old").expect(201)

	back := f.dialAutopush("").Hello(phone.UAID)
	equal(t, "the uaid", back.UAID, phone.UAID)
	equal(t, "the version", back.Expect("\xff0").Version, first.Version)
	back.Expect("\xff2")
	back.Expect("2:0")
	equal(t, "an empty push has no headers", back.Expect("").Headers == nil, true)
	equal(t, "headers", fmt.Sprint(back.Expect("old").Headers), "map[crypto_key:dh=BB encoding:aesgcm encryption:salt=AA]")
	equal(t, "the same URL", pathOf(back.Register(1, "")), chat)

	f.expectStored(strings.TrimPrefix(chat, "/v1/push/"), "all")
	f.get(chat + "/json?poll=1").expect(40401)
	back.Unregister(1)
	back.Unregister(2)
	equal(t, "stored", f.messages.Len(), 0)
	f.post(chat, "late").expect(41002)
	f.post(notifyPath, notification("$e", baseURL+chat)).expectJSON(`{"rejected":["` + baseURL + chat + `"]}`)
	equal(t, "a uaid with no channel is kept", f.dialAutopush("").Hello(phone.UAID).UAID == phone.UAID, false)
}

func TestAutopushLosesNothingWhileChannelsAreAdded(t *testing.T) {
	t.Parallel()
	const pushes = 60
	f := newFixture(t)
	phone := f.dialAutopush("").Hello("")
	path, done := pathOf(phone.Register(0, "")), make(chan struct{})
	go func() {
		defer close(done)
		for i := range pushes {
			f.with("TTL: 0").post(path, fmt.Sprint(i))
		}
	}()
	defer func() { <-done }()
	for i, registered := 0, 0; i < pushes; {
		if registered < 8*(i+1) { // however slow the pushes are, the client stays within its 512 messages
			registered++
			phone.Send(`{"messageType":"register","channelID":%q}`, sunup.ID(0))
		}
		var m sunup.Message
		if must.Succeed(t, phone.ReadJSON(&m)); m.MessageType == "notification" {
			equal(t, "the push", m.Body(), fmt.Sprint(i))
			i++
		}
	}
}

func TestAutopushChannelWithAKeyTakesOnlyItsSignature(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	sender := func() (key string, signed client) {
		scalar := make([]byte, 32)
		_, _ = rand.Read(scalar[1:])
		id := must.Get(webpush.ParseIdentity(base64.RawURLEncoding.EncodeToString(scalar)))
		return id.PublicKey(), f.with("Authorization: " + must.Get(id.Authorization(must.Get(origin.Parse(baseURL)), "mailto:a@example.org", time.Now().Add(time.Hour))))
	}
	key, owner := sender()
	otherKey, other := sender()
	phone := f.dialAutopush(f.deviceToken("ann")).Hello("")
	path := pathOf(phone.Register(1, key+"="))
	equal(t, "the challenge", f.post(path, "unsigned").expect(40190).header.Get("WWW-Authenticate"), "vapid")
	other.post(path, "another's").expect(40190)
	f.as("root").post(path, "an admin's").expect(40190)
	f.post(notifyPath, notification("$e", baseURL+path)).expect(40190)
	owner.post(path, "signed").expect(201)
	phone.Expect("signed")

	equal(t, "the URL with a new key", pathOf(phone.Register(1, otherKey)), path)
	owner.post(path, "stale").expect(40190)
	other.post(path, "new").expect(201)
	phone.Expect("new")
	equal(t, "a bad key", phone.Register(2, "AAAA").Status, 400)
	phone.Next("unregister")
}

func TestAutopushUAIDIsNoLogin(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "public-device-access=true", "public-access=pushes")
	token := f.deviceToken("ann")
	phone := f.dialAutopush(token).Hello("")
	path := pathOf(phone.Register(1, ""))
	f.post(path, "for ann").expect(201)
	phone.Expect("for ann")
	equal(t, "another device keeps the uaid", f.dialAutopush(f.deviceToken("ben")).Hello(phone.UAID).UAID == phone.UAID, false)
	f.get("/v1/autopush").expect(40390)
	f.get("/v1/autopush/" + f.token("alice")).expect(40390)

	second := f.dialAutopush(token + "/").Hello(phone.UAID)
	second.Expect("for ann")
	phone.ExpectDrop()

	// A wrong rule stops the pushes, and costs nothing.
	must.Succeed(t, f.access.SetRule("ann", "up*", acl.Deny))
	second.ExpectDrop()
	denied := f.dialAutopush(token).Hello(phone.UAID)
	equal(t, "the uaid", denied.UAID, phone.UAID)
	equal(t, "the status", denied.Register(1, "").Status, 401)
	must.Succeed(t, f.access.SetRule("ann", "up*", acl.Read))
	denied.ExpectDrop()

	must.Succeed(t, f.access.RemoveDevice("ann"))
	f.deviceToken("ann") // a namesake inherits nothing
	f.post(path, "late").expect(41002)
	must.Succeed(t, f.server.SweepChannels(t.Context(), time.Now()))
	equal(t, "stored", f.messages.Len(), 0)
	equal(t, "channels", f.server.autopush.service.Channels(), 0)
	for _, wrong := range []string{token, "a.typo"} {
		stranger := f.dialAutopush(wrong).Hello(phone.UAID)
		equal(t, "a stranger keeps the uaid", stranger.UAID == phone.UAID, false)
		equal(t, "the refusal", fmt.Sprint(stranger.Register(1, "").Status, stranger.Next("unregister").ChannelID), fmt.Sprint(401, sunup.ID(1)))
		stranger.Unregister(1)
	}
}

// The record is read as someone with the key file would read it.
func TestAutopushRecordHoldsNeitherUAIDNorURL(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	phone := f.dialAutopush("").Hello("")
	secret := strings.TrimPrefix(pathOf(phone.Register(1, "")), "/v1/push/")
	var stored string
	must.Succeed(t, f.messages.Table("channel").Follow(func(c records.Change) { stored += string(c.Value) }))
	if !strings.Contains(stored, sunup.ID(1)) || strings.Contains(stored, phone.UAID) || strings.Contains(stored, secret) {
		t.Errorf("the record is %s", stored)
	}
	equal(t, "the secret's bits", 8*len(must.Get(base64.RawURLEncoding.DecodeString(secret))), 256)
	equal(t, "another client's URL is the same", strings.HasSuffix(pathOf(f.dialAutopush("").Hello("").Register(1, "")), secret), false)
}

func TestAutopushChannelsLastAYearUnused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	here, away := f.dialAutopush("").Hello(""), f.dialAutopush("").Hello("")
	kept, lost := pathOf(here.Register(1, "")), pathOf(away.Register(1, ""))
	away.Send("bad")
	away.ExpectDrop()
	must.Succeed(t, f.server.SweepChannels(t.Context(), time.Now().AddDate(0, 0, 364)))
	f.post(lost, "").expect(201)
	must.Succeed(t, f.server.SweepChannels(t.Context(), time.Now().AddDate(0, 0, 367)))
	f.post(lost, "").expect(41002)
	f.post(kept, "").expect(201)
}

func TestAutopushBounds(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	token := f.deviceToken("ann")
	anonymous := f.dialAutopush("").Hello("")
	equal(t, "an anonymous channel", anonymous.Register(1, "").Status, 401)

	phone := f.dialAutopush(token).Hello("")
	for n := range 256 {
		equal(t, "a channel", phone.Register(n, "").Status, 200)
	}
	equal(t, "one too many", phone.Register(256, "").Status, 429)
	phone.Next("unregister")

	for _, bad := range []string{"{", `{"messageType":"hello"}`, `{"messageType":"other"}`, `{"messageType":"ping","a":"` + strings.Repeat("x", 16<<10) + `"}`} {
		c := f.dialAutopush(token).Hello("")
		_ = c.WriteMessage(websocket.TextMessage, []byte(bad))
		c.ExpectDrop()
	}
	early, binary, flood := f.dialAutopush(token), f.dialAutopush(token).Hello(""), f.dialAutopush(token).Hello("")
	early.Send("{}")
	early.ExpectDrop()
	must.Succeed(t, binary.WriteMessage(websocket.BinaryMessage, []byte("{}")))
	binary.ExpectDrop()
	flood.Send(`{"messageType":"ack","updates":[{}%s]}`, strings.Repeat(",{}", 600))
	flood.ExpectDrop()

	// The others are still served, also in fragments. A ping that echoes the answer gets none.
	phone.Send(`{"messageType":"broadcast_subscribe","broadcasts":{"a":%q}}`, strings.Repeat("x", 10_000))
	phone.Send("{}")
	phone.Next("")
	phone.Send(`{"messageType":"ping"}`)
	phone.Unregister(1)
}

func TestAutopushStoreFaultCostsNoUAID(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	phone := f.dialAutopush("").Hello("")
	phone.Register(1, "")
	f.stopBroker()
	phone.Send(`{"messageType":"unregister","channelID":%q}`, sunup.ID(1))
	phone.ExpectDrop()
	equal(t, "channels", f.server.autopush.service.Channels(), 1)
	f.server.phase.Store(shedding)
	f.dialAutopush("").ExpectDrop()
}
