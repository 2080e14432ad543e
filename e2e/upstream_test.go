package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/standin"
)

func relayTopic(baseURL, topic string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(baseURL+"/"+topic)))
}

// request makes a request that must succeed, with headers as "Name: value", and returns the answer.
func (in *installation) request(method, path, body string, headers ...string) []byte {
	in.t.Helper()
	header := http.Header{}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
	reply, err := in.client.do(method, in.baseURL+path, header, strings.NewReader(body))
	must.Succeed(in.t, err)
	if reply.status != http.StatusOK {
		in.t.Fatalf("%s %s: status %d: %s", method, path, reply.status, reply.body)
	}
	return reply.body
}

// post publishes a message and returns its ID.
func (in *installation) post(path, body string, headers ...string) string {
	in.t.Helper()
	var message struct{ ID string }
	must.Succeed(in.t, json.Unmarshal(in.request(http.MethodPost, path, body, headers...), &message))
	return message.ID
}

func (in *installation) awaitLog(text string) {
	in.t.Helper()
	in.server.await("the log to say "+text, func() bool { return strings.Contains(in.server.output(), text) })
}

// watchRelay returns a check that a hashed topic's next event is the ping for a message.
func watchRelay(relay *installation, user account, hash string) (expect func(id string)) {
	app := relay.connectPhone(user, hash, "")
	return func(id string) {
		relay.t.Helper()
		if got, err := app.read(); err != nil || got.Kind != "poll_request" || got.PollID != id {
			relay.t.Errorf("the relay got %+v, want a poll request for %s", got, id)
		}
	}
}

func TestUpstreamNtfyGetsThePollRequest(t *testing.T) {
	t.Parallel()
	token := "tk_" + strings.Repeat("relay", 6)[:29]
	relay := newNtfy(t)
	relay.setenv("NTFY_AUTH_FILE=auth.db", "NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_AUTH_TOKENS="+pushUser.name+":"+token,
		"NTFY_AUTH_USERS="+pushUser.name+":"+passwordHash(t, pushUser)+":admin")
	relay.start()
	// Without a tier, ntfy can take one of two simultaneous requests from an address for anonymous.
	relay.run("tier", "add", "paid")
	relay.run("user", "change-tier", pushUser.name, "paid")

	const alias = "https://Push.Example.org:443" // hashed as it is written
	in := newInstallation(t)
	in.setenv("NTFY_UPSTREAM_BASE_URL="+relay.baseURL, "NTFY_UPSTREAM_ACCESS_TOKEN="+token, "TACET_BASE_URL_ALIASES="+alias+"/", "NTFY_CACHE_FILE=cache.db")
	in.start()
	in.awaitLog("UnifiedPush (up*) does not")
	underBase, underAlias := watchRelay(relay, pushUser, relayTopic(in.baseURL, "uptime")), watchRelay(relay, pushUser, relayTopic(alias, "uptime"))

	// None of these pings, or it would arrive first.
	in.push("uptime", "a push")
	in.post("/uptime", "", "Poll-ID: abcdefghijkl")
	in.post("/uptime", "not due yet", "Delay: 1h")
	in.request(http.MethodDelete, "/uptime/sequence", "")
	ids := []string{in.post("/uptime", "one"), in.post("/uptime", "two"), in.post("/uptime", "three")}
	for _, id := range ids {
		underBase(id)
		underAlias(id)
		var fetched struct{ ID string }
		body := in.request(http.MethodGet, "/uptime/json?poll=1&id="+id, "", "User-Agent: ntfy/1.3 (build 1; iOS 18.0)")
		if err := json.Unmarshal(body, &fetched); err != nil || fetched.ID != id { // which fails on a second object
			t.Errorf("the app fetched %s", body)
		}
	}
	const warning = "An iPhone will NOT be woken"
	if strings.Contains(in.server.output(), warning) {
		t.Error("there is a warning about the right origin")
	}
	in.request(http.MethodGet, "/uptime/auth", "", "User-Agent: ntfy/1.3 (build 1; iOS 18.0)", "X-Forwarded-Host: other.example.org")
	in.awaitLog(warning)

	in.expectDoctor(1, "ok upstream the relay")
	in.stop()
	in.start("--upstream-topics=up*,alerts")
	endpoint := newEndpointTopic()
	underEndpoint := watchRelay(relay, pushUser, relayTopic(in.baseURL, endpoint))
	underEndpoint(in.post("/"+endpoint+"?up=1", "a push"))

	in.setenv("NTFY_UPSTREAM_ACCESS_TOKEN=tk_" + strings.Repeat("x", 29))
	in.expectDoctor(1, "fault upstream the relay "+relay.baseURL+" refuses this server: status 401")
}

func passwordHash(t *testing.T, user account) string {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword([]byte(user.password), bcrypt.DefaultCost)
	must.Succeed(t, err)
	return string(hash)
}

func TestUpstreamPingThroughAProxyTellsNothingElse(t *testing.T) {
	t.Parallel()
	pings := make(chan string, 10)
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pings <- fmt.Sprint(r.Method, " ", r.URL, " ", r.Header)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer relay.Close()
	proxy, err := standin.StartProxy()
	must.Succeed(t, err)
	defer proxy.Close()
	in := newInstallation(t)
	in.start("--upstream-proxy="+proxy.URL, "--upstream-base-url="+strings.Replace(relay.URL, "127.0.0.1", "localhost", 1), "--upstream-topics=alerts")

	in.post("/unlisted", "text")
	id := in.post("/alerts", "text", "Title: title")
	in.awaitLog("status 307")
	if got, want := <-pings, fmt.Sprintf("POST /%s map[Content-Length:[0] X-Poll-Id:[%s]]", relayTopic(in.baseURL, "alerts"), id); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if connects := proxy.Connects(); len(connects) != 1 || connects[0].Host != "localhost" {
		t.Errorf("the proxy was asked for %v, want the name alone", connects)
	}

	proxy.Close()
	in.post("/alerts", "text")
	in.post("/alerts", "text")
	in.awaitLog("Wakes are being held up")
	if in.stop(); len(pings) > 0 {
		t.Errorf("a redirect was followed, or the proxy passed by: %s", <-pings)
	}
}

// In a namespace with a route to everywhere, any attempt is counted, a name lookup too.
func TestUpstreamDefaultsConnectToNobody(t *testing.T) {
	t.Parallel()
	systemProgram(t, "curl")
	for settings, wantQuiet := range map[string]bool{"": true, "NTFY_UPSTREAM_BASE_URL=http://10.200.1.1": false} {
		in := newInstallation(t)
		in.setenv(append(strings.Fields(settings), "NTFY_CACHE_FILE=cache.db", "NTFY_AUTH_FILE=auth.db", "NTFY_ATTACHMENT_CACHE_DIR=files")...)
		box := newHost(in.sandbox).attach(1)
		server := launch(t, box.command(tacetBinary(t), "serve"))
		server.await("the listener", func() bool { return strings.Contains(server.output(), "Listening") })
		requests := [][]string{
			{"/alerts", "-d", "text", "-H", "Attach: http://10.200.1.1/file", "-H", "Icon: http://10.200.1.1/icon", "-H", "Firebase: yes"},
			{"/upAbcdefghijkl?up=1", "-d", "push"},
			{"/_matrix/push/v1/notify", "-d", `{"notification":{"event_id":"$e","devices":[{"app_id":"app","pushkey":"http://10.200.1.1/up"},{"pushkey":"AAAA"}]}}`},
		}
		for _, request := range requests {
			outputOf(t, box.command("curl", append([]string{"--fail", "--silent", in.baseURL + request[0]}, request[1:]...)...))
		}
		server.signal(syscall.SIGTERM) // which sends what is queued
		server.expectSuccess()
		counts := box.shell(`awk '$1 == "Tcp:" && $6+0 == $6 { print $6 } $1 == "Udp:" && $5+0 == $5 { print $5 }' /proc/net/snmp`)
		if quiet := counts == fmt.Sprintf("%d\n0\n", len(requests)); quiet != wantQuiet {
			t.Errorf("with %q, the connections opened and datagrams sent are %q, and curl made %d connections", settings, counts, len(requests))
		}
	}
}
