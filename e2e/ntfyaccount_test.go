package e2e

import (
	"fmt"
	"testing"
	"time"
)

var withAccounts = []string{"NTFY_ENABLE_LOGIN=true", "NTFY_ENABLE_SIGNUP=true", "NTFY_ENABLE_RESERVATIONS=true", withUploads}

// signUp makes a user with the password "secret", and returns the header of its first token.
func (d *duet) signUp(name string) string {
	d.t.Helper()
	d.same("POST /v1/account", `{"username":"`+name+`","password":"secret"}`)
	return "Authorization: Bearer " + d.same("POST /v1/account/token", "", basicLogin(name+":secret")).alias("token")
}

func TestNtfyAccountRoutesWithoutUsers(t *testing.T) {
	d := newDuet(t, 23)
	for _, line := range accountRoutes {
		d.same(line, "{}")
	}
	d.same("GET /v1/account", "")
	d.same("GET /v1/config", "")
}

var accountRoutes = []string{
	"POST /v1/account", "DELETE /v1/account", "POST /v1/account/password", "PATCH /v1/account/settings",
	"POST /v1/account/token", "PATCH /v1/account/token", "DELETE /v1/account/token",
	"POST /v1/account/subscription", "PATCH /v1/account/subscription", "DELETE /v1/account/subscription",
	"POST /v1/account/reservation", "DELETE /v1/account/reservation/topic", "GET /v1/tiers", "GET /v1/version",
	"GET /v1/users", "POST /v1/users", "PUT /v1/users", "DELETE /v1/users",
	"PUT /v1/users/access", "POST /v1/users/access", "DELETE /v1/users/access",
}

func TestNtfyAccount(t *testing.T) {
	d := newClosedDuet(t, 48, append(withAccounts, "NTFY_WEB_ROOT=/")...)
	for _, line := range accountRoutes {
		d.same(line, "not JSON")
	}
	d.same("GET /v1/account", "")
	d.same("GET /v1/config", "")
	bob := d.signUp("bob")
	d.refused(40901, "POST /v1/account", `{"username":"bob","password":"other"}`)
	d.refused(40046, "POST /v1/account", `{"username":"b b","password":"secret"}`)
	d.refused(40101, "POST /v1/account", `{"username":"eve","password":"secret"}`, bob)

	const subscription = `"base_url":"https://example.org","topic":"news"`
	for _, a := range []ask{
		asking("PATCH /v1/account/settings", `{"language":"de","notification":{"sound":"ding","min_priority":2}}`),
		asking("PATCH /v1/account/settings", `{"notification":{"delete_after":86400}}`),
		asking("PATCH /v1/account/settings", `{"language":7}`),
		asking("POST /v1/account/subscription", `{`+subscription+`}`),
		asking("POST /v1/account/subscription", `{`+subscription+`}`),
		asking("PATCH /v1/account/subscription", `{`+subscription+`,"display_name":"News"}`),
		asking("PATCH /v1/account/subscription", `{"base_url":"https://example.org","topic":"other"}`),
		asking("GET /v1/account", ""),
		asking("DELETE /v1/account/subscription", "", "X-BaseURL: https://example.org", "X-Topic: news"),
		asking("POST /v1/account/password", `{"password":"wrong","new_password":"new"}`),
		asking("POST /v1/account/password", `{"password":"secret"}`),
		asking("POST /v1/account/password", `{"password":"secret","new_password":"new"}`),
		asking("DELETE /v1/account", `{"password":"secret"}`),
		asking("DELETE /v1/account", `{}`),
		asking("DELETE /v1/account", `{"password":"new"}`),
		asking("GET /v1/account", ""),
	} {
		d.same(a.line, a.body, append(a.headers, bob)...)
	}
	d.differs("40101", "40401", "PUT /v1/account/phone", "{}")
	d.differs("status 200\n", "success", "DELETE /v1/account/subscription", "", asAda, "X-BaseURL: https://example.org", "X-Topic: never")
	d.refused(40905, "POST /v1/account/password", `{"password":"secret","new_password":"new"}`, asAda)
	d.refused(40905, "DELETE /v1/account", `{"password":"secret"}`, asAda)
}

func TestNtfyTokens(t *testing.T) {
	d := newClosedDuet(t, 41, "NTFY_AUTH_ACCESS=ada:ada:rw")
	d.refused(40022, "POST /v1/account", `{"username":"bob","password":"secret"}`)
	tomorrow := time.Now().Add(24 * time.Hour).Unix()
	for _, body := range []string{"", `{}`, `{"label":"phone"}`, `{"expires":0}`, fmt.Sprintf(`{"label":"day","expires":%d}`, tomorrow)} {
		token := d.same("POST /v1/account/token", body, asAda).alias("token")
		bearer := "Authorization: Bearer " + token
		d.same("PATCH /v1/account/token", `{"token":"`+token+`","label":"renamed"}`, asAda)
		d.same("PATCH /v1/account/token", "", bearer)
		d.same("GET /ada/auth", "", bearer)
		d.same("DELETE /v1/account/token", "", asAda, "X-Token: "+token)
		d.refused(40101, "GET /ada/auth", "", bearer)
	}
	bearer := "Authorization: Bearer " + d.same("POST /v1/account/token", "", asAda).alias("token")
	d.same("DELETE /v1/account/token", "", bearer)
	d.refused(40101, "GET /ada/auth", "", bearer)
	d.differs(`"last_origin":"127.0.0.1","token"`, `"last_access":"‹time›","token"`, "POST /v1/account/token", "", asAda)
	d.differs(`"token":"‹token`, `"token":"tk_ada0"`, "GET /v1/account", "", asAda)
	d.refused(40024, "POST /v1/account/token", `{"expires":"soon"}`, asAda)
	d.refused(40023, "DELETE /v1/account/token", "", basicLogin("ada:secret"))
	d.refused(40023, "PATCH /v1/account/token", "", basicLogin("ada:secret"))
	d.refused(40906, "DELETE /v1/account/token", "", asAda)
	d.refused(40906, "PATCH /v1/account/token", `{"label":"new"}`, asAda)
}

func TestNtfyReservations(t *testing.T) {
	d := newClosedDuet(t, 33, append(withAccounts, "NTFY_AUTH_ACCESS=ada:ada*:rw")...)
	reserve := func(topic, everyone string) string { return fmt.Sprintf(`{"topic":%q,"everyone":%q}`, topic, everyone) }
	const route = "POST /v1/account/reservation"
	bob := d.signUp("bob")
	d.refused(40101, route, reserve("mine", "deny-all"), bob)
	d.run("tier", "add", "--name=Pro", "--reservation-limit=2", "--message-limit=100", "--message-expiry-duration=2h", "pro")
	d.same("PUT /v1/users", `{"username":"bob","tier":"pro"}`, asRoot)

	for _, everyone := range []string{"deny-all", "read-only", "write-only", "read-write"} {
		d.same(route, reserve("mine", everyone), bob)
		d.same("POST /mine", "anonymous")
		d.same("POST /mine", "owner", bob)
		d.same("GET /mine/json?poll=1", "")
	}
	d.refused(40025, route, reserve("mine", "sometimes"), bob)
	d.refused(40009, route, reserve("mine*", "deny-all"), bob)
	d.refused(40902, route, reserve("ada-log", "deny-all"), bob)
	d.refused(40902, route, reserve("mine", "deny-all"), asRoot)
	d.same(route, reserve("second", "ro"), bob)
	d.refused(42907, route, reserve("third", "ro"), bob)
	d.same("GET /v1/account", "", bob)
	d.same("GET /v1/users", "", asRoot)
	d.same("DELETE /v1/account/reservation/mine", "", asAda)
	d.same("DELETE /v1/account/reservation/mine", "", bob)
	d.same("DELETE /v1/account/reservation/mine", "", bob)
	d.same("GET /mine/json?poll=1", "", asRoot)
	d.refused(40301, "POST /mine", "", bob)
}

func TestNtfyAdmin(t *testing.T) {
	d := newClosedDuet(t, 24)
	d.refused(40101, "GET /v1/users", "", asAda)
	d.refused(40101, "PUT /v1/users/access", `{"username":"ada","topic":"*","permission":"rw"}`, asAda)
	for _, a := range []ask{
		asking("POST /v1/users", `{"username":"bob","password":"secret"}`),
		asking("POST /v1/users", `{"username":"bob","password":"secret"}`),
		asking("POST /v1/users", `{"username":"eve"}`),
		asking("POST /v1/users", `{"username":"e e","password":"secret"}`),
		asking("POST /v1/users", `{"username":"eve","password":"secret","tier":"none"}`),
		asking("PUT /v1/users", `{"username":"eve","password":"secret"}`),
		asking("PUT /v1/users", `{"username":"bob","password":"new"}`),
		asking("PUT /v1/users", `{"username":"bob"}`),
		asking("PUT /v1/users", `{"username":"root","password":"new"}`),
		asking("PUT /v1/users/access", `{"username":"bob","topic":"bob*","permission":"rw"}`),
		asking("POST /v1/users/access", `{"username":"bob","topic":"news","permission":"read-only"}`),
		asking("POST /v1/users/access", `{"username":"*","topic":"news","permission":"write"}`),
		asking("POST /v1/users/access", `{"username":"bob","topic":"news","permission":"sometimes"}`),
		asking("POST /v1/users/access", `{"username":"nobody","topic":"news","permission":"rw"}`),
		asking("GET /v1/users", ""),
		asking("DELETE /v1/users/access", `{"username":"bob","topic":"news"}`),
		asking("DELETE /v1/users", `{"username":"eve"}`),
		asking("DELETE /v1/users", `{"username":"eve"}`),
		asking("DELETE /v1/users", `{"username":"root"}`),
		asking("GET /v1/users", ""),
	} {
		d.same(a.line, a.body, asRoot)
	}
	d.same("POST /bob-log", "", basicLogin("bob:new"))
	d.refused(40301, "GET /news/auth", "", basicLogin("bob:new"))
}
