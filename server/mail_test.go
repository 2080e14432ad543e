package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/mail"
)

type outbox struct {
	letters chan mail.Letter
	full    atomic.Bool
}

func (o *outbox) Full() bool { return o.full.Load() }

func (o *outbox) Send(l mail.Letter) { o.letters <- l }

func (f *fixture) openOutbox() *outbox {
	o := &outbox{letters: make(chan mail.Letter, 16)}
	f.server.outbox.Mailer = o
	return o
}

func TestMailParameter(t *testing.T) {
	f := newFixture(t, "visitor-email-limit-burst=1")
	f.post("/news?email=a@b", "off").expect(40001)
	out := f.openOutbox()
	f.post("/news?email=a@b,c@d", "two").expect(40050)
	f.post("/news?email=yes", "whose").expect(40050)
	f.post("/news?email=a@b&delay=1h", "later").expect(40003)
	out.full.Store(true)
	f.post("/news?email=a@b", "full").expect(50391)
	out.full.Store(false)
	f.publish("news?email=a@b", "sent")
	f.post("/news?email=a@b", "over").expect(42902)
	f.expectStored("news", "", "sent")
	equal(t, "letters", len(out.letters), 1)
	equal(t, "subject", (<-out.letters).Subject, "sent")
}

func TestPushSendsNoMail(t *testing.T) {
	f := newFixture(t, "public-access=pushes", "private-networks=10.0.0.0/8")
	out := f.openOutbox()
	f.with("Email: a@b", "Title: Spam").post("/upX?up=1", "x").expect(200)
	f.with("Email: a@b", "TTL: 60").post("/upX", "x").expect(201)
	f.with("Email: a@b").post("/news?up=1", "x").expect(40390)
	f.with("Email: a@b", "Poll-ID: a").post("/upX?up=1", "x").expect(40390)
	equal(t, "letters", len(out.letters), 0)
}

func TestMailVerification(t *testing.T) {
	const path = "/v1/account/email"
	f := newAppliance(t, "smtp-sender-verify=true", "visitor-email-limit-burst=3")
	alice, bob := f.as("alice"), f.as("bob")
	claim := func(address, code string) *strings.Reader {
		return strings.NewReader(`{"email":"` + address + `","code":"` + code + `"}`)
	}
	alice.do(http.MethodPut, path+"/verify", claim("a@b", "")).expect(40401)
	out := f.openOutbox()
	f.post("/up1?email=a@b", "").expect(40053)
	alice.post("/news?email=yes", "").expect(40052)
	f.do(http.MethodPut, path+"/verify", claim("a@b", "")).expect(40101)
	alice.do(http.MethodPut, path+"/verify", claim("a", "")).expect(40050)

	alice.do(http.MethodPut, path+"/verify", claim("a@b", "")).expectJSON(`{"success":true}`)
	code := strings.Fields((<-out.letters).Body)[3]
	bob.do(http.MethodPut, path, claim("a@b", code)).expect(40051)
	alice.do(http.MethodPut, path, claim("a@b", code)).expect(http.StatusOK)
	alice.do(http.MethodPut, path+"/verify", claim("a@b", "")).expect(40907)

	for _, asked := range []string{"yes", "a@b"} {
		alice.publish("news?email="+asked, "")
		equal(t, "recipient", (<-out.letters).To, "a@b")
	}
	alice.post("/news?email=c@d", "").expect(40052)
	alice.do(http.MethodPut, path+"/verify", claim("c@d", "")).expect(42902)
	alice.do(http.MethodDelete, path, claim("a@b", "")).expect(http.StatusOK)
	alice.post("/news?email=a@b", "").expect(40052)
}

func (f *fixture) admitMail(c *acl.Credentials) (mail.Publish, error) {
	return f.server.AdmitMail(context.Background(), mail.Envelope{Client: netip.MustParseAddr("127.0.0.1"), Credentials: c, Topic: "news"})
}

func TestMailNeedsItsLoginToTheEnd(t *testing.T) {
	f := newAppliance(t)
	token := f.token("alice")
	publish, err := f.admitMail(&acl.Credentials{Token: acl.Token(token)})
	must.Succeed(t, err)
	must.Succeed(t, f.server.access.RemoveToken("alice", acl.Token(token)))
	equal(t, "refusal", fmt.Sprint(publish(t.Context(), "", "late")), "unauthorized (40101)")
}

func TestMailTakesThePublishPath(t *testing.T) {
	f := newAppliance(t, "visitor-message-daily-limit=1")
	send := func(c *acl.Credentials) mail.Refusal {
		publish, err := f.admitMail(c)
		if err == nil {
			err = publish(t.Context(), "", "")
		}
		if refusal, ok := errors.AsType[*mail.Refusal](err); ok {
			return *refusal
		}
		must.Succeed(t, err)
		return mail.Refusal{}
	}
	alice := &acl.Credentials{User: "alice", Password: password}
	equal(t, "anonymous", send(nil), mail.Refusal{Reason: "forbidden (40301)"})
	equal(t, "wrong token", send(&acl.Credentials{Token: "tk_wrong"}), mail.Refusal{Reason: "unauthorized (40101)"})
	_, err := f.admitMail(alice) // an envelope with no mail spends no message
	must.Succeed(t, err)
	equal(t, "alice", send(alice), mail.Refusal{})
	equal(t, "alice again", send(alice), mail.Refusal{Reason: "limit reached: too many daily messages (42908)", Temporary: true})
	_, err = f.admitMail(alice)
	equal(t, "from the envelope", fmt.Sprint(err), "limit reached: too many daily messages (42908)")
	f.as("alice").post("/news", "the same budget").expect(42908)
	f.as("bob").expectStored("news", "", "triggered")
	f.stopBroker()
	equal(t, "no store", send(&acl.Credentials{Token: acl.Token(f.token("bob"))}).Temporary, true)
}

func TestALongMailKeepsItsEndAndIsAttachedWhole(t *testing.T) {
	t.Parallel()
	text := "Backup of /srv\n" + strings.Repeat("€", 2400) + "\nFAILED"
	for setting, attached := range map[string]bool{
		"attachment-cache-dir=": false, "attachment-file-size-limit=1K": false, "attachment-file-size-limit=1M": true,
	} {
		f := newFixture(t, "attachment-cache-dir="+t.TempDir(), setting)
		must.Succeed(t, must.Get(f.admitMail(nil))(t.Context(), "", text))
		var got broker.Content
		must.Succeed(t, json.Unmarshal([]byte(f.get("/news/json?poll=1").body), &got))
		if !regexp.MustCompile(`^Backup of /srv\n€+\n\[…]\n€+\nFAILED$`).MatchString(got.Text) || len(got.Text) > 4096 {
			t.Errorf("with %s the text is %q", setting, got.Text)
		}
		equal(t, setting, got.Attachment != nil, attached)
		if got.Attachment != nil {
			equal(t, "the file", f.get(must.Get(url.Parse(got.Attachment.URL)).Path).body, text)
		}
	}
}
