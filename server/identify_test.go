package server

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

func TestCredentialsInHeaderAndQuery(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	token := f.token("alice")
	expired, err := f.access.AddToken("alice", "", time.Unix(1, 0), nil)
	must.Succeed(t, err)
	for value, want := range map[string]int{
		basic("alice", password): 200, basic("", token): 200, "Bearer " + token: 200, "bearer  " + token: 200,

		basic("alice", "wrong"): 40101, basic("alice", token): 40101, basic("", ""): 40101, "Basic ???": 40101,
		"Bearer " + token + "x": 40101, "Bearer " + string(expired): 40101,

		"Digest x": 40301, "Bearer": 40301, "Basic": 40301,
	} {
		equal(t, value, f.with("Authorization: "+value).get("/news/auth").code(), want)
		for _, query := range []string{
			"auth=" + base64.RawURLEncoding.EncodeToString([]byte(value)),
			"authorization=" + base64.StdEncoding.EncodeToString([]byte(value)),
		} {
			equal(t, value+" as "+query, f.as("root").get("/news/auth?"+query).code(), want)
		}
	}
	f.get("/news/auth?auth=!").expect(40101)
	f.bearing("wrong").post("/upPhone", "open to everyone").expect(40101)
	f.as("alice").get("/news,forbidden/json").expect(40301)
}

func TestWithoutAccountsCredentialsAreIgnored(t *testing.T) {
	t.Parallel()
	newFixture(t).bearing("wrong").get("/news/auth").expectJSON(`{"success":true}`)
}

func TestLosingAccessEndsOnlyThoseStreams(t *testing.T) {
	t.Parallel()
	for name, revoke := range map[string]func(*acl.Manager, acl.Token) error{
		"user removed":  func(m *acl.Manager, _ acl.Token) error { return m.RemoveUser("alice") },
		"token removed": func(m *acl.Manager, token acl.Token) error { return m.RemoveToken("alice", token) },
		"rules reset":   func(m *acl.Manager, _ acl.Token) error { return m.ResetRules("alice", "") },
		"one denied":    func(m *acl.Manager, _ acl.Token) error { return m.SetRule("alice", "news", acl.Deny) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newAppliance(t)
			token := f.token("alice")
			lines, socket := f.bearing(token).subscribe("/upPhone,news/json"), f.bearing(token).subscribe("/upPhone,news/ws")
			bob := f.as("bob").subscribe("/upPhone/ws")
			must.Succeed(t, revoke(f.access, acl.Token(token)))
			f.push("upPhone", "after")
			lines.expectDrop()
			socket.expectDrop()
			bob.expect("after")
		})
	}
}

func TestClientsBehindOneAddressDoNotAffectEachOther(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "visitor-request-limit-burst=2", "visitor-request-limit-replenish=1h")
	alice := f.as("alice").subscribe("/news/json")
	f.get("/news/json").expect(40301) // not taken for alice
	f.post("/news", "x").expect(40301)
	f.post("/news", "x").expectLimit(42901)
	f.as("alice").publish("news", "from alice")
	f.as("alice").post("/news", "x").expectLimit(42901)
	f.as("bob").publish("news", "from bob")
	f.push("upPhone", "a homeserver still gets through")
	alice.expect("from alice", "from bob")
}

func TestPasswordGuessingIsLimited(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "behind-proxy=true")
	guess := func(password string) reply {
		return f.with("Authorization: " + basic("alice", password)).get("/upPhone/auth")
	}
	for range 40 {
		guess("stale").expect(40101)
	}
	guess(password).expect(200)
	for i := range 29 {
		guess(fmt.Sprint(i)).expect(40101)
	}
	guess("one too many").expectLimit(42909)
	guess(password).expectLimit(42909)

	f.bearing(f.token("alice")).get("/upPhone/auth").expect(200)
	f.as("bob").get("/upPhone/auth").expect(200)
	f.as("alice").from("192.0.2.1").get("/upPhone/auth").expect(200)
	f.push("upPhone", "anonymous")
}

func TestProxyHeadersNameTheVisitor(t *testing.T) {
	t.Parallel()
	const client = "192.0.2.1"
	for _, c := range []struct {
		settings     []string
		header       string
		match, other []string
	}{
		{[]string{"behind-proxy=false"}, "X-Forwarded-For", nil, []string{client}},
		{
			[]string{"proxy-trusted-hosts=10.0.0.0/8"}, "X-Forwarded-For",
			[]string{client, "198.51.100.1, " + client, client + ",10.0.0.1, 10.0.0.2", client + ":4711", "::ffff:" + client},
			[]string{client + ", 198.51.100.1", "10.0.0.1", "nonsense", ""},
		},
		{
			[]string{"proxy-forwarded-header=Forwarded"}, "Forwarded",
			[]string{"for=" + client, `by=198.51.100.1;For="` + client + `:80";proto=https`, `for="[2001:db8::1]:80"`, `for="[2001:db8::1]"`},
			[]string{"for=" + client + ", for=198.51.100.1", "by=" + client, "for=_hidden"},
		},
		{[]string{"proxy-forwarded-header=X-Real-IP"}, "X-Forwarded-For", nil, []string{client}},
	} {
		// Only the exempt addresses get through once the others have used their one request.
		f := newFixture(t, append([]string{
			"behind-proxy=true", "visitor-request-limit-exempt-hosts=2001:db8::1," + client,
			"visitor-request-limit-burst=1", "visitor-request-limit-replenish=1h",
		}, c.settings...)...)
		for want, values := range map[int][]string{200: c.match, 42901: c.other} {
			for _, value := range values {
				visitor := f.with(c.header + ": " + value)
				visitor.get("/news/auth")
				equal(t, fmt.Sprint(c.settings, value), visitor.get("/news/auth").code(), want)
			}
		}
	}
}
