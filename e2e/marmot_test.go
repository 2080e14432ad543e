package e2e

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/standin"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

// A marmotSetup is a Marmot server with no broker. Its base URL is that of its metrics.
type marmotSetup struct {
	*installation
	cloud     *standin.Cloud
	node      string
	key, npub string
	relays    []string
}

type marmotDevice struct {
	Platform int    `json:"platform"`
	Token    string `json:"token"`
}

type marmotTrigger struct {
	Dialect    string         `json:"dialect"`
	Recipients []marmotDevice `json:"recipients"`
	Decoy      marmotDevice   `json:"decoy"` // is sealed in several ways, none of which may wake it
	Times      int            `json:"times"`
}

func newMarmotSetup(t *testing.T, appSettings string, relays ...string) *marmotSetup {
	t.Helper()
	m := &marmotSetup{installation: newInstallation(t), node: peerProgram(t, "nostr-node"), relays: relays}
	m.cloud = m.startCloud()
	m.setPushApps(m.cloud.PushApp("chat", appSettings))
	m.setenv("NTFY_LISTEN_HTTP=-", "NTFY_METRICS_LISTEN_HTTP="+strings.TrimPrefix(m.baseURL, "http://"),
		"TACET_MARMOT_KEYS=[{app: chat, key-file: chat.key}]", "TACET_MARMOT_RELAYS="+strings.Join(m.relays, ","))
	m.key = strings.TrimSpace(outputOf(t, m.tacet("marmot", "keygen", "chat.key")))
	m.npub = regexp.MustCompile(`npub1\w+`).FindString(outputOf(t, m.tacet("marmot", "info")))
	return m
}

func (m *marmotSetup) script(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", "marmot", name))
	must.Succeed(m.t, err)
	return path
}

func (m *marmotSetup) startRelay(address string, options ...string) *process {
	m.t.Helper()
	_, port, _ := net.SplitHostPort(address)
	relay := launch(m.t, m.command(m.node, append([]string{m.script("relay.js"), port}, options...)...))
	relay.await("the relay", func() bool { return slices.Contains(relay.stdout.lines(), "ready") })
	return relay
}

func (m *marmotSetup) peer(job map[string]any) string {
	m.t.Helper()
	input, err := json.Marshal(job)
	must.Succeed(m.t, err)
	cmd := m.command(m.node, m.script("peer.js"))
	cmd.Stdin = bytes.NewReader(input)
	return outputOf(m.t, cmd)
}

func (m *marmotSetup) send(relays []string, triggers ...marmotTrigger) {
	m.t.Helper()
	m.peer(map[string]any{"npub": m.npub, "relays": relays, "triggers": triggers})
}

func (m *marmotSetup) serve() {
	m.t.Helper()
	m.server = launch(m.t, m.tacet("serve", "--trace"))
	m.server.await("the metrics", func() bool { return m.client.answers(m.baseURL + "/metrics") })
	m.awaitMetric("subscriptions", len(m.relays))
}

func (m *marmotSetup) awaitMetric(series string, value int) {
	m.t.Helper()
	line := fmt.Sprintf("\ntacet_marmot_%s %d\n", series, value)
	m.server.await(line, func() bool { return bytes.Contains(m.request(http.MethodGet, "/metrics", ""), []byte(line)) })
}

func (m *marmotSetup) iPhone() marmotDevice {
	return marmotDevice{1, hex.EncodeToString(m.cloud.APNs.NewDevice())}
}

func (m *marmotSetup) android() marmotDevice { return marmotDevice{2, m.cloud.FCM.NewDevice()} }

func TestMarmotWakesExactlyTheRecipients(t *testing.T) {
	t.Parallel()
	open, guarded := freeAddress(t), freeAddress(t)
	m := newMarmotSetup(t, "window: 0", "ws://"+open, "ws://"+guarded)
	relays := []*process{m.startRelay(open), m.startRelay(guarded, "guarded")}
	decoy, want := m.iPhone(), make(map[marmotDevice]int)
	trigger := func(dialect string, times int, recipients ...marmotDevice) marmotTrigger {
		for _, device := range recipients {
			want[device] += times
		}
		return marmotTrigger{dialect, recipients, decoy, times}
	}

	m.send(m.relays[:1], marmotTrigger{"marmot-push-v1", []marmotDevice{decoy}, decoy, 1}) // backlog
	m.serve()
	for _, relay := range relays {
		list := fmt.Sprintf("inbox %s relay,%s relay,%s", m.key, m.relays[0], m.relays[1])
		relay.await("the list of relays", func() bool { return slices.Contains(relay.stdout.lines(), list) })
	}
	m.send(m.relays,
		trigger("mip05-280", 1, m.iPhone(), m.android()),
		trigger("mip05-1084", 1, m.iPhone(), m.android()),
		trigger("marmot-push-v1", 2, m.iPhone(), m.android(), m.android()))
	m.awaitMetric(`triggers_total{result="accepted"}`, 4)
	m.awaitMetric(`triggers_total{result="repeated"}`, 12) // each seal came in two wraps on two relays

	relays[1].signal(os.Kill)
	m.awaitMetric("subscriptions", 1)
	m.startRelay(guarded, "guarded")
	m.awaitMetric("subscriptions", 2)
	m.send(m.relays[1:], trigger("marmot-push-v1", 1, m.iPhone(), m.android()))
	m.awaitMetric(`triggers_total{result="repeated"}`, 13)
	awaitRequests(t, m.cloud.APNs.Await, 5)
	awaitRequests(t, m.cloud.FCM.Await, 7)
	left := string(m.request(http.MethodGet, "/metrics", ""))
	m.stop()

	got := make(map[marmotDevice]int)
	for _, r := range m.cloud.APNs.Requests() {
		if got[marmotDevice{1, r.Target}]++; r.Status != http.StatusOK || string(r.Body) != `{"aps":{"content-available":1}}` {
			t.Errorf("APNs got %s, and answered %d", r.Body, r.Status)
		}
	}
	for _, r := range m.cloud.FCM.Requests() {
		body := fmt.Sprintf(`{"message":{"token":%q,"data":{"content_available":"true"},"android":{"priority":"high"}}}`, r.Target)
		if got[marmotDevice{2, r.Target}]++; r.Status != http.StatusOK || string(r.Body) != body {
			t.Errorf("FCM got %s, and answered %d", r.Body, r.Status)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the wakes were\n%v, want\n%v", got, want)
	}
	for device := range want {
		if findMarkers(left+m.server.output(), device.Token) != nil {
			t.Error("the log or the metrics hold a device's token")
		}
	}
	if files, _ := os.ReadDir(m.dir); len(files) != 1 {
		t.Errorf("the server's folder holds %v, want its key alone", files)
	}
}

func TestMarmotCommandsThroughAProxy(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	m := newMarmotSetup(t, "window: 5m, profile: alert", "wss://"+address)
	certificate, err := testcert.Write(t.TempDir())
	must.Succeed(t, err)
	m.setenv("SSL_CERT_DIR=" + filepath.Dir(certificate.Cert))
	relay := m.startRelay(address, "guarded", certificate.Cert, certificate.Key)
	proxy, err := standin.StartProxy()
	must.Succeed(t, err)
	t.Cleanup(proxy.Close)
	m.setenv("TACET_UPSTREAM_PROXY=" + proxy.URL)
	m.serve()

	phone := m.android()
	sealed := strings.TrimSpace(outputOf(t, m.tacet("marmot", "seal", "--server", m.npub, "--platform=fcm", phone.Token)))
	for range 3 {
		m.run("marmot", "trigger", "--server", m.key, "--relay", m.relays[0], "--proxy", proxy.URL, sealed)
	}
	m.server.await("the burst to become two", func() bool { return m.wakes("fcm", "coalesced") >= 1 })
	if r := awaitRequests(t, m.cloud.FCM.Await, 1)[0]; r.Target != phone.Token || !bytes.Contains(r.Body, []byte(`"notification":{"title":"New activity"`)) {
		t.Errorf("FCM got %s", r.Body)
	}
	toRelay := slices.DeleteFunc(proxy.Connects(), func(c standin.Connect) bool { return fmt.Sprint(c.Host, ":", c.Port) != address })
	if len(toRelay) != 4 {
		t.Errorf("the proxy made %d connections to the relay, want the server's and three senders'", len(toRelay))
	}

	secret, err := os.ReadFile(m.path("chat.key"))
	must.Succeed(t, err)
	wrap := outputOf(t, m.tacet("marmot", "trigger", "--server", m.key, sealed))
	opened := m.peer(map[string]any{"secret": string(bytes.TrimSpace(secret)), "wrap": json.RawMessage(wrap)})
	if want := `true 446 [["v","marmot-push-v1"]]` + "\n2 " + phone.Token + "\n"; opened != want {
		t.Errorf("nostr-tools read %q, want %q", opened, want)
	}

	m.expectDoctor(0, "ok marmot "+m.relays[0]+" takes the subscription for chat")
	m.stop()
	relay.signal(os.Kill)
	relay.wait()
	m.expectDoctor(1, "fault marmot "+m.relays[0]+" takes no subscription")
	m.write("chat.key", []byte(m.npub))
	if check := launch(t, m.tacet("check")); check.wait() == 0 || !strings.Contains(check.output(), "it is a public key") {
		t.Errorf("tacet check said of a wrong key: %s", check.output())
	}
}
