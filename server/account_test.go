package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/server/internal/account"
)

// call sends a request written as "METHOD PATH BODY".
func (c client) call(line string) reply {
	c.t.Helper()
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	return c.do(method, path, strings.NewReader(body))
}

// expectCodes sends requests in turn, each written as "CODE METHOD PATH BODY".
func (c client) expectCodes(lines ...string) {
	c.t.Helper()
	for _, line := range lines {
		code, request, _ := strings.Cut(line, " ")
		equal(c.t, request, fmt.Sprint(c.call(request).code()), code)
	}
}

func (c client) account() (view account.View) {
	c.t.Helper()
	must.Succeed(c.t, json.Unmarshal([]byte(c.get("/v1/account").expect(200).body), &view))
	return view
}

func (r reply) token() (token account.TokenView) {
	r.t.Helper()
	must.Succeed(r.t, json.Unmarshal([]byte(r.expect(200).body), &token))
	return token
}

// giveTier gives alice a tier with limits in the API's form.
func (f *fixture) giveTier(limits string) {
	f.t.Helper()
	f.as("root").expectCodes(`200 POST /v1/tiers {"code":"pro","limits":`+limits+`}`, `200 PUT /v1/users {"username":"alice","tier":"pro"}`)
}

func TestWithoutAccountsOnlyTheViewsRemain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.publish("news", "counted")
	f.get("/v1/account").expectJSON(`{"username":"*","role":"anonymous","limits":{"basis":"ip","messages":17280,` +
		`"messages_expiry_duration":43200,"emails":24,"calls":0,"reservations":0,"attachment_total_size":104857600,` +
		`"attachment_file_size":15728640,"attachment_expiry_duration":10800,"attachment_bandwidth":524288000},` +
		`"stats":{"messages":1,"messages_remaining":17279,"emails":0,"emails_remaining":24,"calls":0,"calls_remaining":0,` +
		`"reservations":0,"reservations_remaining":0,"attachment_total_size":0,"attachment_total_size_remaining":104857600}}`)
	f.expectCodes("200 GET /v1/config", "200 GET /config.js", "40401 POST /v1/account {}", "40401 POST /v1/account/token",
		"40401 GET /v1/users", "40401 GET /v1/version", "40401 GET /v1/tiers", "40401 PUT /v1/account/phone")
}

func TestSignUp(t *testing.T) {
	t.Parallel()
	newAppliance(t).expectCodes(`40022 POST /v1/account {"username":"a","password":"p"}`)
	f := newAppliance(t, "enable-signup=true")
	f.as("alice").expectCodes(`40101 POST /v1/account {"username":"a","password":"p"}`)
	f.expectCodes(
		`40901 POST /v1/account {"username":"alice","password":"p"}`,
		`40046 POST /v1/account {"username":"a b","password":"p"}`,
		`40000 POST /v1/account {"username":"a"}`,
		`200 POST /v1/account {"username":"a","password":"p"}`,
		`200 POST /v1/account {"username":"b","password":"p"}`,
		`200 POST /v1/account {"username":"c","password":"p"}`,
		`42906 POST /v1/account {"username":"d","password":"p"}`,
	)
	equal(t, "role", f.with("Authorization: "+basic("a", "p")).account().Role, acl.RoleUser)
}

func TestPasswordsAreConfirmedAsLogins(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	alice, thief := f.bearing(f.token("alice")), f.bearing(f.token("bob"))
	alice.expectCodes(
		`40000 POST /v1/account/password {"new_password":"new"}`,
		`200 POST /v1/account/password {"password":"`+password+`","new_password":"new"}`,
		`40026 DELETE /v1/account {"password":"`+password+`"}`,
		`200 DELETE /v1/account {"password":"new"}`,
		`40101 GET /v1/account`,
	)
	for i := range 30 {
		thief.call(fmt.Sprintf(`DELETE /v1/account {"password":"%d"}`, i))
	}
	thief.expectCodes(`42909 DELETE /v1/account {"password":"` + password + `"}`)
}

func TestOwnTokens(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	alice := f.as("alice")
	made := alice.call(`POST /v1/account/token {"label":"laptop","expires":0}`).token()
	hint := alice.account().Tokens[0].Token
	equal(t, "listed", hint, made.Token[:7])
	equal(t, "expiry after a new label", alice.call(`PATCH /v1/account/token {"token":"`+hint+`","label":"desk"}`).token().Expires, 0)

	laptop := f.bearing(made.Token)
	stream := laptop.subscribe("/news/json")
	changed := laptop.call("PATCH /v1/account/token").token()
	equal(t, "label", changed.Label, "desk")
	equal(t, "lifetime", time.Until(time.Unix(changed.Expires, 0)).Round(time.Hour), 72*time.Hour)
	stream.expectDrop() // it was opened with no expiry

	alice.expectCodes("40023 PATCH /v1/account/token", "40023 DELETE /v1/account/token", "40065 DELETE /v1/account/token?token=x",
		`40000 POST /v1/account/token {"expires":4102444800000}`, `40000 POST /v1/account/token {"label":"`+strings.Repeat("x", 257)+`"}`)
	f.as("bob").with("X-Token: " + made.Token).expectCodes("40065 DELETE /v1/account/token")
	laptop.expectCodes("200 DELETE /v1/account/token", "40101 GET /news/auth")
	f.bearing(alice.call("POST /v1/account/login").token().Token).expectCodes("200 GET /news/auth")
}

func TestLimitedTokens(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	limited := func(user, scope string) client {
		return f.bearing(f.as(user).call("POST /v1/account/token " + scope).token().Token)
	}
	ci := limited("root", `{"topics":["ci-*"],"permission":"write"}`)
	ci.expectCodes("200 POST /ci-main", "40301 POST /news", "40301 GET /ci-main/auth", "40101 GET /v1/users",
		"40301 POST /v1/account/token", "40301 POST /v1/account/login", "40301 PATCH /v1/account/token", "40301 PATCH /v1/account/settings {}")
	ci.get("/v1/account").expectJSON(`{"username":"root"}`)
	limited("alice", `{"permission":"ro"}`).expectCodes("200 GET /news/auth", "40301 POST /news", "40301 GET /other/auth")
	f.as("alice").expectCodes(`40000 POST /v1/account/token {"topics":[]}`, `40000 POST /v1/account/token {"permission":"all"}`)
}

// readHook is a body that does something when it is read.
type readHook func()

func (do readHook) Read([]byte) (int, error) {
	do()
	return 0, io.EOF
}

func TestASlowBodyDoesNotOutliveItsToken(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	token := f.token("alice")
	request := httptest.NewRequest(http.MethodPost, "/v1/account/token", readHook(func() { must.Succeed(t, f.access.RemoveToken("alice", acl.Token(token))) }))
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	f.server.ServeHTTP(response, request)
	equal(t, "status", response.Code, 401)
}

func TestSettingsAreKeptAndAnnounced(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	alice := f.as("alice")
	syncTopic := string(alice.account().SyncTopic)
	sync := alice.subscribe("/" + syncTopic + "/json")
	f.as("bob").get("/" + syncTopic + "/auth").expect(40301)
	alice.expectCodes(
		`200 PATCH /v1/account/settings {"language":"de","notification":{"sound":"ding"}}`,
		`200 PATCH /v1/account/settings {"notification":{"min_priority":0}}`,
		`200 POST /v1/account/subscription {"topic":"a"}`,
		`200 POST /v1/account/subscription {"topic":"b"}`,
		`40903 POST /v1/account/subscription {"topic":"b"}`,
		`200 PATCH /v1/account/subscription {"topic":"b","display_name":"B"}`,
		`40401 PATCH /v1/account/subscription {"topic":"c"}`,
		`200 DELETE /v1/account/subscription?topic=a`,
	)
	sync.expect(`{"event":"sync"}`)
	alice.expectStored(syncTopic, "")
	settings, _ := json.Marshal(alice.account().Settings)
	equal(t, "settings", string(settings),
		`{"language":"de","notification":{"sound":"ding","min_priority":0},"subscriptions":[{"base_url":"","topic":"b","display_name":"B"}]}`)

	var last reply
	for i := range 9 {
		last = alice.call(fmt.Sprintf(`POST /v1/account/subscription {"topic":"%d","display_name":"%s"}`, i, strings.Repeat("x", 30000)))
	}
	last.expect(40990)
}

func TestSubscriptionsAreMergedWithTheirReadMarks(t *testing.T) {
	t.Parallel()
	alice := newAppliance(t).as("alice")
	alice.expectCodes(
		`200 PATCH /v1/account/settings {"subscriptions":[{"topic":"a","display_name":"A","read":"1"},{"topic":"b","read":"2"}]}`,
		`200 PATCH /v1/account/settings {"subscriptions":[{"topic":"a","read":"3"},{"topic":"b"}]}`,
		`200 PATCH /v1/account/subscription {"topic":"b","display_name":"B"}`,
	)
	subscriptions, _ := json.Marshal(alice.account().Subscriptions)
	equal(t, "subscriptions", string(subscriptions),
		`[{"base_url":"","topic":"a","display_name":"A","read":"3"},{"base_url":"","topic":"b","display_name":"B","read":"2"}]`)

	var last reply
	for i := range 9 {
		last = alice.call(fmt.Sprintf(`PATCH /v1/account/settings {"subscriptions":[{"topic":"%d","read":"%s"}]}`, i, strings.Repeat("x", 30000)))
	}
	last.expect(40990)
}

func TestReservations(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "auth-default-access=read-write", "enable-reservations=true")
	f.giveTier(`{"messages":9,"messages_expiry_duration":60,"reservations":1}`)
	alice, bob, root := f.as("alice"), f.as("bob"), f.as("root")
	const reserve = "POST /v1/account/reservation "
	stream := bob.subscribe("/mine/json")
	alice.expectCodes(
		"40009 "+reserve+`{"topic":"m*","everyone":"deny"}`,
		"40025 "+reserve+`{"topic":"mine"}`,
		"40902 "+reserve+`{"topic":"upMine","everyone":"deny"}`,
		"200 "+reserve+`{"topic":"mine","everyone":"deny"}`,
		"200 "+reserve+`{"topic":"mine","everyone":"write"}`,
		"42907 "+reserve+`{"topic":"more","everyone":"deny"}`,
	)
	stream.expectDrop()
	equal(t, "listed", alice.account().Reservations[0], account.ReservationView{Topic: "mine", Everyone: acl.Write})
	root.expectCodes("40902 "+reserve+`{"topic":"mine","everyone":"deny"}`, `40063 PUT /v1/users {"username":"alice","tier":"-"}`)
	bob.expectCodes("200 POST /mine secret", "40101 "+reserve+`{"topic":"his","everyone":"deny"}`,
		"40101 DELETE /v1/account/reservation/mine?delete-messages=1")
	alice.expectStored("mine", "", "secret")

	alice.expectCodes("200 DELETE /v1/account/reservation/mine?delete-messages=1")
	bob.expectStored("mine", "")
	alice.expectCodes("200 "+reserve+`{"topic":"mine","everyone":"deny"}`, "200 POST /mine secret", `200 DELETE /v1/account {"password":"`+password+`"}`)
	bob.expectStored("mine", "")
}

func TestATierAppliesFromEveryAddress(t *testing.T) {
	t.Parallel()
	f := newAppliance(t, "behind-proxy=true")
	f.giveTier(`{"messages":2,"messages_expiry_duration":60}`)
	alice := f.as("alice")
	sent := alice.from("192.0.2.1").publish("news", "one")
	equal(t, "lifetime", sent.Expires-sent.Time, 60)
	alice.from("192.0.2.2").expectCodes("200 POST /news", "42908 POST /news")

	f.as("root").expectCodes(`200 PUT /v1/tiers {"code":"pro","name":"Pro","limits":{"messages":5}}`, `40910 DELETE /v1/tiers {"code":"pro"}`,
		`40909 POST /v1/tiers {"code":"pro"}`, `40062 POST /v1/tiers {}`, `40030 PUT /v1/tiers {"code":"gold"}`, "200 GET /v1/tiers")
	view := alice.account()
	equal(t, "tier", view.Tier, account.TierView{Code: "pro", Name: "Pro"})
	equal(t, "limits", view.Limits, account.LimitsView{Basis: "tier", Messages: 5})
	equal(t, "stats", *view.Stats, account.UsageView{Messages: 2, MessagesLeft: 3})
}

func TestAdministration(t *testing.T) {
	t.Parallel()
	f := newAppliance(t)
	root := f.as("root")
	f.as("alice").expectCodes("40101 GET /v1/users", "40101 GET /v1/version", "40101 POST /v1/tiers {}", "40101 GET /v1/users/tokens?username=bob")
	root.expectCodes(
		"200 GET /v1/version",
		`40030 POST /v1/users {"username":"cat","password":"p","tier":"gold"}`,
		`40069 POST /v1/users {"username":"cat","hash":"p"}`,
		`40000 POST /v1/users {"username":"cat"}`,
		`200 PUT /v1/users {"username":"cat","password":"p"}`,
		`40901 POST /v1/users {"username":"cat","password":"p"}`,
		`40301 PUT /v1/users {"username":"root","password":"p"}`,
		`40101 DELETE /v1/users {"username":"root"}`,
		`200 DELETE /v1/users {"username":"bob"}`,
		`40031 DELETE /v1/users {"username":"bob"}`,
		`200 PUT /v1/users/access {"username":"cat","topic":"c*","permission":"ro"}`,
		`40064 PUT /v1/users/access {"username":"root","topic":"c*","permission":"ro"}`,
		`40031 DELETE /v1/users/access {}`,
		`200 DELETE /v1/users/access {"username":"alice"}`,
	)
	root.get("/v1/users").expectJSON(`[{"username":"root","role":"admin"},{"username":"alice","role":"user"},` +
		`{"username":"cat","role":"user","grants":[{"topic":"c*","permission":"read-only"}]},` +
		`{"username":"*","role":"anonymous","grants":[{"topic":"up*","permission":"write-only"}]}]`)

	token := root.call(`POST /v1/users/tokens {"username":"cat"}`).token().Token
	f.bearing(token).expectCodes("200 GET /cats/auth")
	root.expectCodes(`200 DELETE /v1/users/tokens {"username":"cat","token":"` + token[:7] + `"}`)
	root.get("/v1/users/tokens?username=cat").expectJSON("[]")
}
