package e2e

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/standin"
	wakeclient "github.com/tacet-push/tacet/wake/client"
)

var collapseKey = regexp.MustCompile(`"[0-9a-f]{32}"`)

func TestWakeGatewaySpeaksKomms(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0, title: Komms, body: New activity")
	const text = `{"title":"Komms","body":"New activity"}`
	iPhone := g.iPhone()
	android := wakeclient.Target{Platform: wakeclient.FCM, Environment: wakeclient.Development, App: "chat", Token: []byte(g.cloud.FCM.NewDevice())}
	for i, want := range []struct{ apns, fcm string }{
		{`background 5 0 32 {"aps":{"content-available":1}}`, `"data":{"wake":"1"},"android":{"priority":"NORMAL","collapse_key":"C","ttl":"60s"}`},
		{`alert 10 0 32 {"aps":{"alert":` + text + `,"sound":"default","content-available":1}}`,
			`"data":{"wake":"1"},"notification":` + text + `,"android":{"priority":"HIGH","collapse_key":"C","ttl":"60s","notification":{"tag":"C"}}`},
	} {
		if android.Profile = wakeclient.Background; i == 1 {
			iPhone.Profile, android.Profile, iPhone.Token = wakeclient.Visible, wakeclient.Visible, []byte(strings.ToUpper(hexToken(iPhone)))
		}
		g.expect("queued", kommsUse(g.register(iPhone)))
		g.expect("queued", kommsUse(g.register(android)))
		apple, google := awaitRequests(t, g.cloud.APNs.Await, i+1)[i], awaitRequests(t, g.cloud.FCM.Await, i+1)[i]
		h := apple.Header.Get
		got := fmt.Sprintln(apple.Status, h("apns-push-type"), h("apns-priority"), h("apns-expiration"), len(h("apns-collapse-id")), string(apple.Body),
			google.Status, collapseKey.ReplaceAllString(string(google.Body), `"C"`))
		if want := fmt.Sprintf(`200 %s 200 {"message":{"token":%q,%s}}`+"\n", want.apns, android.Token, want.fcm); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}

	foreign, sandbox, short := iPhone, iPhone, iPhone
	foreign.App, sandbox.Environment, short.Token = "org.example.other", wakeclient.Development, []byte("short")
	for i, target := range []wakeclient.Target{foreign, sandbox, short} {
		if _, err := g.Register(t.Context(), target); !errors.Is(err, wakeclient.ErrRefused) {
			t.Errorf("registration %d gave %v", i, err)
		}
	}
	for size, want := range map[int]string{768: kommsAnswer("200 OK", 1024), 767: kommsAnswer("202 Accepted", 256), 5000: kommsAnswer("202 Accepted", 256)} {
		if got, err := g.exchange("/v1/wake/register", make([]byte, size)); got != want || err != nil {
			t.Errorf("%d zeros got %q and %v", size, got, err)
		}
	}
	if conn, err := tls.Dial("tcp", g.address, &tls.Config{InsecureSkipVerify: true, MaxVersion: tls.VersionTLS12}); err == nil {
		t.Error("TLS 1.2 was accepted", conn.Close())
	}
	keys, err := newClient(&tls.Config{InsecureSkipVerify: true}).do(http.MethodGet, g.Origin+"/.well-known/ohttp-gateway", http.Header{}, nil)
	if got := fmt.Sprintf("%x", keys.body); err != nil || got != "002d"+g.ohttpKey {
		t.Errorf("the published keys are %s, %v", got, err)
	}

	g.run("health")
	g.expectDoctor(0, "ok upstream the wake gateway "+g.Origin+" answers", "ok upstream APNs for chat", "ok files")
	if strings.Contains(g.server.output(), " listen-http=") {
		t.Error("a gateway alone opened the API")
	}
	must.Succeed(t, os.Chmod(g.path("wake/wake-keyring"), 0o644))
	g.expectRefusal("chmod 600", "check")
}

func TestWakeRestartRotationAndRevocation(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	phone, lost := g.iPhone(), g.iPhone()
	kept, revoked, dead, deadToo := g.register(phone), g.register(phone), g.register(lost), g.register(lost)

	g.cloud.APNs.Script(lost.Token, standin.Reply{Status: http.StatusGone, Raw: "gone"})
	g.expect("queued", kommsUse(dead))
	g.server.await("the capability to be retired", func() bool { return g.wakeSeries("tacet_gateway_revocations") == 1 })
	g.expect("unroutable", kommsUse(deadToo))
	g.server.await("its sibling to be retired", func() bool { return g.wakeSeries("tacet_gateway_revocations") == 2 })
	g.run("wake", "revoke", "--gateway", g.Origin, "--pin", g.pin, capabilityText(revoked))
	g.kill()
	traces := wakeTraces(g.sandbox, g.server)

	g.start()
	use := kommsUse(kept)
	g.expect("queued", use)
	g.expect("replayed", use)
	for _, ended := range []wakeclient.Capability{revoked, dead, deadToo} {
		g.expect("revoked", kommsUse(ended))
	}

	g.run("wake", "rotate")
	newer := g.register(phone) // under the same pin
	g.expect("queued", kommsUse(kept))
	g.run("wake", "rotate", "--drop", "1")
	g.expect("invalid", kommsUse(kept))
	g.expect("queued", kommsUse(newer))

	g.stop()
	if got, want := wakeTargets(g.cloud.APNs.Requests()), []string{hexToken(lost), hexToken(phone), hexToken(phone), hexToken(phone)}; !slices.Equal(got, want) {
		t.Errorf("APNs was asked to wake %q, want %q", got, want)
	}
	expectIgnorant(t, "the gateway's disk and log", traces+wakeTraces(g.sandbox, g.server), string(phone.Token), string(lost.Token), string(revoked[4:52]), string(dead[4:52]))
}

func TestWakeFloodCrowdsOutNobody(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 5m", "--wake-trigger-limit-replenish=5m", "--wake-address-limit-burst=20", "--wake-address-limit-replenish=5m")
	noisy, calm := g.iPhone(), g.iPhone()
	flooded, sibling, other := g.register(noisy), g.register(noisy), g.register(calm)
	flooder := g.Gateway
	flooder.Dial = dialerAt("127.0.0.2").DialContext
	answered := 0
	for range 60 {
		if flooder.Trigger(t.Context(), flooded) == nil {
			answered++
		}
		awaitRequests(t, g.cloud.APNs.Await, 1)
	}
	if queued, over := g.calls("queued"), g.calls("over_quota"); answered != 20 || queued != 6 || over != 14 {
		t.Errorf("of 60 triggers %d were answered, %d queued and %d over the quota", answered, queued, over)
	}
	g.expect("queued", kommsUse(sibling))
	g.expect("queued", kommsUse(other))
	awaitRequests(t, g.cloud.APNs.Await, 2)
	g.stop() // which ends the window
	got := g.cloud.APNs.Requests()
	if !slices.Equal(wakeTargets(got), []string{hexToken(noisy), hexToken(calm), hexToken(noisy)}) {
		t.Fatalf("APNs was asked to wake %q", wakeTargets(got))
	}
	if id := func(i int) string { return got[i].Header.Get("apns-collapse-id") }; id(0) != id(2) || id(0) == id(1) {
		t.Errorf("the collapse IDs are %s, %s and %s", id(0), id(1), id(2))
	}
	expectIgnorant(t, "the gateway's disk and log", wakeTraces(g.sandbox, g.server), "127.0.0.2")
}

func TestWakeProviderOutageDoesNotShow(t *testing.T) {
	t.Parallel()
	g := startWakeGateway(t, "window: 0")
	stalled, refused := g.iPhone(), g.iPhone()
	g.cloud.APNs.Script(stalled.Token, standin.Reply{Stall: true})
	g.cloud.APNs.Script(refused.Token, standin.Reply{Status: http.StatusServiceUnavailable, Reason: "ServiceUnavailable"})
	g.expect("queued", kommsUse(g.register(stalled)))
	if tries := g.wakes("apns", "later") + g.wakes("apns", "sent"); tries != 0 {
		t.Error("the answer waited for the end of the provider's stall")
	}
	g.expect("queued", kommsUse(g.register(refused)))
	g.server.await("the wake to be tried again", func() bool {
		return slices.ContainsFunc(g.cloud.APNs.Requests(), func(r standin.Request) bool { return r.Target == hexToken(refused) && r.Status == http.StatusOK })
	})
	if n := g.wakeSeries("tacet_gateway_revocations"); n != 0 {
		t.Errorf("an outage retired %d capabilities", n)
	}
	g.kill()
}
