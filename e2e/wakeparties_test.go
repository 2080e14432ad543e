package e2e

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/standin"
	"github.com/tacet-push/tacet/internal/test/testcert"
	wakeclient "github.com/tacet-push/tacet/wake/client"
)

// A wakeGateway is tacet with no broker, and the providers behind it. Its baseURL leads to its metrics.
type wakeGateway struct {
	*installation
	wakeclient.Gateway
	cloud         *standin.Cloud
	address       string
	pin, ohttpKey string
}

// startWakeGateway serves the one app "chat", with further fields.
func startWakeGateway(t *testing.T, app string, flags ...string) *wakeGateway {
	t.Helper()
	g := &wakeGateway{installation: newInstallation(t), address: freeAddress(t)}
	g.cloud = g.startCloud()
	g.setPushApps(g.cloud.PushApp("chat", app))
	g.setenv("NTFY_LISTEN_HTTP=", "NTFY_BASE_URL=", "TACET_METRICS_LISTEN_HTTP="+strings.TrimPrefix(g.baseURL, "http://"),
		"TACET_WAKE_LISTEN="+g.address, "TACET_WAKE_DIR=wake", "TACET_TRACE=true")
	g.start(flags...)

	info := outputOf(t, g.tacet("wake", "info"))
	_, scanErr := fmt.Sscanf(info, "origin: %s\npin: %s\nohttp-key: %s\n# key 1, made", &g.Origin, &g.pin, &g.ohttpKey)
	must.Succeed(t, scanErr)
	var err error
	g.Pin, err = wakeclient.ParsePin(g.pin)
	must.Succeed(t, err)
	return g
}

func (g *wakeGateway) iPhone() wakeclient.Target {
	return wakeclient.Target{
		Platform: wakeclient.APNs, Environment: wakeclient.Production, Profile: wakeclient.Background, App: g.cloud.APNs.Topic, Token: g.cloud.APNs.NewDevice(),
	}
}

func (g *wakeGateway) register(target wakeclient.Target) wakeclient.Capability {
	g.t.Helper()
	grant, err := g.Register(g.t.Context(), target)
	must.Succeed(g.t, err)
	return grant.Capability
}

// wakeSeries returns one of the metrics, or 0.
func (in *installation) wakeSeries(name string) int {
	in.t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\d+)$`).FindSubmatch(in.request(http.MethodGet, "/metrics", ""))
	n, _ := strconv.Atoi(string(append(match, nil, nil)[1]))
	return n
}

func (g *wakeGateway) calls(verdict string) int {
	return g.wakeSeries(`tacet_gateway_calls_total{verdict="` + verdict + `"}`)
}

// exchange sends the bytes that Komms' client does, and returns the whole answer.
func (g *wakeGateway) exchange(path string, body []byte) (string, error) {
	socket, err := net.Dial("tcp", g.address)
	if err != nil {
		return "", err
	}
	wire := &wakeWire{Conn: socket}
	conn := tls.Client(wire, &tls.Config{InsecureSkipVerify: true})
	defer conn.Close()
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/komms-wake-v1\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", path, g.address, len(body), body)
	answer, err := io.ReadAll(conn)
	// crypto/tls does not mind a missing close_notify, which is a record of 19 bytes.
	if end := wire.received[max(len(wire.received)-24, 0):]; err == nil && !bytes.HasPrefix(end, []byte{23, 3, 3, 0, 19}) {
		err = errors.New("the connection ended with no close_notify")
	}
	return string(answer), err
}

type wakeWire struct {
	net.Conn
	received []byte
}

func (w *wakeWire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	w.received = append(w.received, p[:n]...)
	return n, err
}

func kommsAnswer(status string, size int) string {
	return fmt.Sprintf("HTTP/1.1 %s\r\nCache-Control: no-store\r\nConnection: close\r\nContent-Length: %d\r\nContent-Type: application/komms-wake-v1\r\n\r\n\x01%s",
		status, size, make([]byte, size-1))
}

func kommsUse(c wakeclient.Capability) []byte {
	return slices.Concat([]byte{1, 0x02, 0xEC}, c[:], []byte(rand.Text()[:16]), make([]byte, 257))
}

// expect sends a trigger, and checks that its verdict does not show in the answer.
func (g *wakeGateway) expect(verdict string, use []byte) {
	g.t.Helper()
	before := g.calls(verdict)
	answer, err := g.exchange("/v1/wake/trigger", use)
	if must.Succeed(g.t, err); answer != kommsAnswer("202 Accepted", 256) || g.calls(verdict) != before+1 {
		g.t.Errorf("a trigger was not counted as %s, or got %q", verdict, answer)
	}
}

func capabilityText(c wakeclient.Capability) string {
	return base64.RawURLEncoding.EncodeToString(c[:])
}

// wakeTraces returns all that a party has printed and stored.
func wakeTraces(s *sandbox, p *process) string {
	return p.output() + fmt.Sprint(s.files())
}

func expectIgnorant(t *testing.T, who, text string, secrets ...string) {
	t.Helper()
	if found := findMarkers(text, secrets...); len(found) > 0 || text == "" {
		t.Errorf("%s holds %q in its %d bytes", who, found, len(text))
	}
}

// A wakeTap stands in front of a TLS server and records what that server can read.
type wakeTap struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string // each one's path, headers and sizes
	bodies   bytes.Buffer
}

func startWakeTap(t *testing.T, certFile, keyFile, behind string) *wakeTap {
	t.Helper()
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	must.Succeed(t, err)
	tap, onward := new(wakeTap), newClient(&tls.Config{InsecureSkipVerify: true})
	tap.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		// What a proxy or a careless client might add, and a relay must not pass on.
		header := http.Header{"Content-Type": r.Header["Content-Type"], "X-Forwarded-For": {"192.0.2.77"}, "Cookie": {"who=broker"}}
		answer, err := onward.do(r.Method, "https://"+behind+r.URL.Path, header, bytes.NewReader(body))
		tap.mu.Lock()
		defer tap.mu.Unlock()
		tap.requests = append(tap.requests, fmt.Sprint(r.URL, r.Header, len(body), len(answer.body), err))
		tap.bodies.Write(append(body, answer.body...))
		w.Header().Set("Content-Type", "message/ohttp-res")
		w.WriteHeader(max(answer.status, http.StatusOK))
		_, _ = w.Write(answer.body)
	}))
	tap.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	tap.StartTLS()
	t.Cleanup(tap.Close)
	return tap
}

// expectOpaque checks that some calls came, which all look the same.
func (tap *wakeTap) expectOpaque(t *testing.T, path string, secrets ...string) {
	t.Helper()
	tap.mu.Lock()
	defer tap.mu.Unlock()
	want := path + " map[Connection:[close] Content-Length:[4096] Content-Type:[message/ohttp-req]] 4096 4096 <nil>"
	if got := slices.Compact(tap.requests); !slices.Equal(got, []string{want}) {
		t.Errorf("the calls were %q, want all to be %q", got, want)
	}
	expectIgnorant(t, "the traffic to "+path, tap.bodies.String(), secrets...)
}

type wakeRelay struct {
	*sandbox
	process     *process
	address     string
	certificate testcert.Files
}

func startWakeRelay(t *testing.T, gateway, pin string) *wakeRelay {
	t.Helper()
	r := &wakeRelay{sandbox: newSandbox(t), address: freeAddress(t)}
	var err error
	r.certificate, err = testcert.Write(t.TempDir())
	must.Succeed(t, err)
	r.process = launch(t, r.command(tacetBinary(t), "wake", "relay", "--trace", "--listen", r.address, "--gateway", gateway, "--pin", pin,
		"--cert-file", r.certificate.Cert, "--key-file", r.certificate.Key))
	r.process.await("the relay", func() bool { return strings.Contains(r.process.output(), "Relaying") })
	return r
}

// startWakeBroker is an appliance that may call one gateway, given as YAML fields. It returns a token of pushUser's.
func startWakeBroker(t *testing.T, gateway string, variables ...string) (*installation, string) {
	t.Helper()
	const token = "tk_abcdefghijklmnopqrstuvwxyz012"
	in := newAppliance(t)
	in.setenv(append(variables, "TACET_WAKE_GATEWAYS=[{"+gateway+"}]", "TACET_TRACE=true", "TACET_ENABLE_METRICS=true",
		"TACET_AUTH_USERS="+pushUser.name+":"+passwordHash(t, pushUser)+":user", "TACET_AUTH_TOKENS="+pushUser.name+":"+token,
		"TACET_AUTH_ACCESS=*:up*:write-only,"+pushUser.name+":up*:read-only")...)
	in.start()
	return in, token
}

func wakeTargets(requests []standin.Request) (tokens []string) {
	for _, r := range requests {
		tokens = append(tokens, r.Target)
	}
	return tokens
}

func hexToken(t wakeclient.Target) string { return hex.EncodeToString(t.Token) }
