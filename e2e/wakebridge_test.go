package e2e

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/standin"
	wakeclient "github.com/tacet-push/tacet/wake/client"
)

func TestWakePrivateBridgeTellsEachHopOnlyItsPart(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	beforeGateway := startWakeTap(t, g.path("wake/wake-tls.pem"), g.path("wake/wake-tls.pem"), g.address)
	relay := startWakeRelay(t, beforeGateway.URL, g.pin)
	beforeRelay := startWakeTap(t, relay.certificate.Cert, relay.certificate.Key, relay.address)
	trust := "SSL_CERT_FILE=" + relay.certificate.CA
	// Nothing answers at this origin, so the gateway cannot have been called directly.
	origin := "https://" + freeAddress(t)
	broker, token := startWakeBroker(t, fmt.Sprintf("origin: %q, relay: %q, ohttp-key: %s, window: 0", origin, beforeRelay.URL, g.ohttpKey), trust)

	phone, topic := g.iPhone(), newEndpointTopic()
	shell := newInstallation(t)
	shell.setenv(trust, "TACET_GATEWAY="+origin, "TACET_RELAY="+beforeRelay.URL, "TACET_OHTTP_KEY="+g.ohttpKey, "TACET_SERVER="+broker.baseURL, "TACET_TOKEN="+token)
	text := outputOf(t, shell.tacet("wake", "register", "--visible", "apns", phone.App, hexToken(phone)))
	var capability wakeclient.Capability
	must.Succeed(t, capability.UnmarshalText([]byte(text)))
	broker.notify("chat", broker.endpoint(topic), "before-opting-in")
	bind := shell.tacet("wake", "bind", "--device", "marked-device-name", topic, "-")
	bind.Stdin = strings.NewReader(text)
	outputOf(t, bind)

	const word = "marked-room-and-text"
	broker.notify("chat", broker.endpoint(topic), word)
	ping := awaitRequests(t, g.cloud.APNs.Await, 1)[0]
	if ping.Target != hexToken(phone) || ping.Status != http.StatusOK ||
		string(ping.Body) != `{"aps":{"alert":{"title":"New activity","body":"You have a new notification"},"sound":"default","content-available":1}}` {
		t.Errorf("APNs got %s and answered %d", ping.Body, ping.Status)
	}
	broker.server.await("the trigger to be counted", func() bool { return broker.wakes("gateway", "sent") == 1 })
	shell.run("wake", "revoke", text)
	broker.notify("chat", broker.endpoint(topic), "after-revoking")
	broker.server.await("the second trigger", func() bool { return broker.wakes("gateway", "sent") == 2 })
	if queued, revoked := g.calls("queued"), g.calls("revoked"); queued != 1 || revoked != 1 {
		t.Errorf("the gateway queued %d triggers and ignored %d", queued, revoked)
	}

	secrets := []string{topic, word, token, "marked-device-name", string(phone.Token), string(capability[4:52]), "192.0.2.77"}
	beforeRelay.expectOpaque(t, "/ohttp", secrets...)
	beforeGateway.expectOpaque(t, "/ohttp-gateway", secrets...)
	expectIgnorant(t, "the broker", wakeTraces(broker.sandbox, broker.server)+string(broker.request(http.MethodGet, "/metrics", "")), secrets...)
	secrets = append(secrets, pushUser.name, strings.TrimPrefix(broker.baseURL, "http://"))
	expectIgnorant(t, "the relay", wakeTraces(relay.sandbox, relay.process), secrets...)
	expectIgnorant(t, "the gateway", wakeTraces(g.sandbox, g.server)+string(g.request(http.MethodGet, "/metrics", "")), secrets...)
	expectIgnorant(t, "the request to Apple", fmt.Sprint(ping.Header, string(ping.Body)), secrets...)

	direct := newClient(&tls.Config{RootCAs: relay.certificate.Trust.RootCAs})
	for size, want := range map[int]int{4095: http.StatusBadRequest, 4097: http.StatusBadRequest, 4096: http.StatusBadGateway} {
		answer, err := direct.do(http.MethodPost, "https://"+relay.address+"/ohttp", http.Header{"Content-Type": {"message/ohttp-req"}}, bytes.NewReader(make([]byte, size)))
		if err != nil || answer.status != want || len(answer.body) != 0 {
			t.Errorf("%d zeros got %+v and %v from the relay, want an empty %d", size, answer, err, want)
		}
	}
}

func TestWakeThroughTorUsesANewIdentityEachTime(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	tor, err := standin.StartProxy()
	must.Succeed(t, err)
	t.Cleanup(tor.Close)
	onion := strings.Replace(g.Origin, "127.0.0.1", "gateway.onion", 1)
	broker, token := startWakeBroker(t, fmt.Sprintf("origin: %q, pin: %s, window: 0", onion, g.pin), "TACET_UPSTREAM_PROXY="+tor.URL)
	capability, topic := g.register(g.iPhone()), newEndpointTopic()
	login := wakeclient.Broker{URL: broker.baseURL, Authorization: "Bearer " + token}
	must.Succeed(t, login.Bind(t.Context(), wakeclient.Binding{Topic: topic, Device: "phone", Gateway: onion, Grant: wakeclient.Grant{Capability: capability}}))

	broker.run("wake", "trigger", "--gateway", onion, "--pin", g.pin, "--proxy", tor.URL, capabilityText(capability))
	broker.push(topic, "one")
	awaitRequests(t, g.cloud.APNs.Await, 2)
	g.stop()
	broker.push(topic, "while the gateway is down")
	broker.awaitLog("Wakes are being held up")
	g.start()
	awaitRequests(t, g.cloud.APNs.Await, 3)

	identities := make(map[string]bool)
	for _, connect := range tor.Connects() {
		if connect.Host != "gateway.onion" || connect.User == "" || identities[connect.User] {
			t.Errorf("the proxy was asked for %+v", connect)
		}
		identities[connect.User] = true
	}
	if len(identities) < 4 {
		t.Errorf("only %d tries went through the proxy", len(identities))
	}
}

func TestWakeIsSparedOnlyByTheDevicesOwnPong(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	broker, _ := startWakeBroker(t, fmt.Sprintf("origin: %q, pin: %s, window: 0", g.Origin, g.pin))
	login, topic := wakeclient.Broker{URL: broker.baseURL, Authorization: pushUser.header().Get("Authorization")}, newEndpointTopic()
	targets := map[string]wakeclient.Target{"awake": g.iPhone(), "suspended": g.iPhone()}
	phones := make(map[string]*phone)
	for name, target := range targets {
		must.Succeed(t, login.Bind(t.Context(), wakeclient.Binding{Topic: topic, Device: name, Gateway: g.Origin, Grant: wakeclient.Grant{Capability: g.register(target)}}))
		phones[name] = broker.connectPhone(pushUser, topic, "none&wake-device="+name)
	}
	reading := make(chan error)
	go func() {
		for {
			if _, err := phones["awake"].read(); err != nil {
				reading <- err
				return
			}
		}
	}()
	broker.push(topic, "one")
	awaitRequests(t, g.cloud.APNs.Await, 1)
	broker.stop() // which sends whatever waits
	<-reading
	if g.stop(); fmt.Sprint(wakeTargets(g.cloud.APNs.Requests())) != "["+hexToken(targets["suspended"])+"]" {
		t.Errorf("APNs was asked to wake %q, want only the suspended phone", wakeTargets(g.cloud.APNs.Requests()))
	}
}

func TestWakeIsNotTriggeredByAReadReceipt(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	broker, _ := startWakeBroker(t, fmt.Sprintf("origin: %q, pin: %s, window: 0", g.Origin, g.pin))
	login, topic := wakeclient.Broker{URL: broker.baseURL, Authorization: pushUser.header().Get("Authorization")}, newEndpointTopic()
	must.Succeed(t, login.Bind(t.Context(), wakeclient.Binding{Topic: topic, Device: "phone", Gateway: g.Origin, Grant: wakeclient.Grant{Capability: g.register(g.iPhone())}}))
	phone := broker.connectPhone(pushUser, topic, "none")
	for _, fields := range []string{`"counts":{"unread":0}`, `"event_id":"$e"`} {
		broker.post("/_matrix/push/v1/notify", fmt.Sprintf(`{"notification":{%s,"devices":[{"pushkey":%q}]}}`, fields, broker.endpoint(topic)))
		phone.receive()
	}
	awaitRequests(t, g.cloud.APNs.Await, 1)
	broker.stop() // which sends whatever waits
	if g.stop(); g.cloud.APNs.Count() != 1 {
		t.Errorf("APNs got %d requests, want only that of the event", g.cloud.APNs.Count())
	}
}

func TestWakeBindingBelongsToItsCredential(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	broker, declared := startWakeBroker(t, fmt.Sprintf("origin: %q, pin: %s, window: 0", g.Origin, g.pin))
	topic, phone := newEndpointTopic(), g.iPhone()
	capability := capabilityText(g.register(phone))
	bearing := func(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }
	order := func(replacements ...string) string {
		return strings.NewReplacer(replacements...).Replace(fmt.Sprintf(`{"topic":%q,"device":"my-phone","gateway":%q,"capability":%q,"expires":0}`, topic, g.Origin, capability))
	}
	expectBindings := func(want int) {
		t.Helper()
		if got := broker.wakeSeries("tacet_wake_bindings"); got != want {
			t.Fatalf("there are %d bindings, want %d", got, want)
		}
	}

	broker.expectAnswer(http.MethodPost, "/v1/wake", http.Header{}, order(), http.StatusUnauthorized, "40101")
	broker.expectAnswer(http.MethodPost, "/v1/wake", bearing(declared), order(topic, "private"), http.StatusForbidden, "40301")
	for why, body := range map[string]string{
		"wake-gateways": order(g.Origin, "https://"+freeAddress(t)), "748 bytes": order(capability, capability[8:]),
		"in the past": order(`"expires":0`, `"expires":1`), "a device's name": order("my-phone", ""), "a topic is": order(topic, "a,b"),
	} {
		broker.expectAnswer(http.MethodPost, "/v1/wake", bearing(declared), body, http.StatusBadRequest, why)
	}
	expectBindings(0)

	newToken := func() string {
		return regexp.MustCompile(`tk_\w+`).FindString(string(broker.request(http.MethodPost, "/v1/account/token", "", "Authorization: Bearer "+declared)))
	}
	loggedOut, removed := newToken(), newToken()
	for _, token := range []string{declared, loggedOut, removed} {
		broker.expectAnswer(http.MethodPost, "/v1/wake", bearing(token), order(), http.StatusOK, "success")
	}
	must.Succeed(t, (&wakeclient.Broker{URL: broker.baseURL, Authorization: pushUser.header().Get("Authorization")}).Bind(t.Context(),
		wakeclient.Binding{Topic: newEndpointTopic(), Device: "tablet", Gateway: g.Origin, Grant: wakeclient.Grant{Capability: g.register(g.iPhone())}}))
	expectBindings(4)
	broker.expectAnswer(http.MethodDelete, "/v1/account/token", bearing(loggedOut), "", http.StatusOK, "success")
	expectBindings(3)
	broker.stop()
	broker.run("token", "remove", pushUser.name, removed)
	broker.start()
	expectBindings(2)

	broker.push(topic, "after the restart")
	if got := awaitRequests(t, g.cloud.APNs.Await, 1)[0].Target; got != hexToken(phone) {
		t.Errorf("APNs was asked to wake %s", got)
	}
	broker.run("wake", "unbind", "--server", broker.baseURL, "--token", declared, "--device", "my-phone", topic)
	expectBindings(1)
	broker.push(topic, "after unbinding")
	if broker.stop(); g.calls("queued") != 1 {
		t.Errorf("the gateway got %d triggers, want one", g.calls("queued"))
	}

	broker.setenv("TACET_WAKE_GATEWAYS=", "TACET_AUTH_USERS=", "TACET_AUTH_TOKENS=", "TACET_AUTH_ACCESS=")
	broker.start()
	expectBindings(0)
	broker.expectAnswer(http.MethodPost, "/v1/wake", http.Header{}, order(), http.StatusNotFound, "no wake-gateways")
}
