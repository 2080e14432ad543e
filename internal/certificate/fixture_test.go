package certificate

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/test/programs"
	"github.com/tacet-push/tacet/internal/test/testca"
	"github.com/tacet-push/tacet/internal/test/testcert"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/storage"
)

func TestMain(m *testing.M) {
	defer testpg.Stop()
	m.Run()
}

const pushName = "push.example.org"

var zoneKey = config.TSIGKey{Algorithm: "hmac-sha256", Name: "Tacet", Secret: "c2VjcmV0c2VjcmV0c2VjcmV0"}

// A zone is the name server of example.org. Every name is 127.0.0.1, and only zoneKey may update it.
type zone struct {
	address string
	mu      sync.Mutex
	texts   []dns.RR
}

func startZone(t *testing.T) *zone {
	tcp := listen(t)
	z := &zone{address: tcp.Addr().String()}
	udp := must.Get(net.ListenPacket("udp", z.address))
	for _, server := range []*dns.Server{{Listener: tcp}, {PacketConn: udp}} {
		started := make(chan struct{})
		server.Handler, server.TsigSecret = z, map[string]string{"tacet.": zoneKey.Secret}
		server.MsgAcceptFunc = func(dns.Header) dns.MsgAcceptAction { return dns.MsgAccept }
		server.NotifyStartedFunc = func() { close(started) }
		go func() { _ = server.ActivateAndServe() }()
		<-started
		t.Cleanup(func() { _ = server.Shutdown() })
	}
	return z
}

func (z *zone) ServeDNS(w dns.ResponseWriter, request *dns.Msg) {
	z.mu.Lock()
	defer z.mu.Unlock()
	reply, question, signature := new(dns.Msg).SetReply(request), request.Question[0], request.IsTsig()
	switch update := request.Opcode == dns.OpcodeUpdate; {
	case signature != nil && w.TsigStatus() != nil, update && (signature == nil || question.Name != "example.org."):
		reply.Rcode = dns.RcodeNotAuth
	case update:
		for _, rr := range request.Ns {
			if rr.Header().Class == dns.ClassINET {
				z.texts = append(z.texts, rr)
				continue
			}
			rr.Header().Class = dns.ClassINET
			z.texts = slices.DeleteFunc(z.texts, func(old dns.RR) bool { return dns.IsDuplicate(old, rr) })
		}
	case question.Qtype == dns.TypeA:
		reply.Answer = []dns.RR{must.Get(dns.NewRR(question.Name + " A 127.0.0.1"))}
	case question.Qtype == dns.TypeTXT:
		reply.Answer = slices.DeleteFunc(slices.Clone(z.texts), func(rr dns.RR) bool { return rr.Header().Name != question.Name })
	case question.Qtype == dns.TypeSOA:
		reply.Rcode, reply.Ns = dns.RcodeNameError, []dns.RR{must.Get(dns.NewRR("example.org. SOA ns.example.org. root.example.org. 1 1 1 1 1"))}
	}
	if signature != nil && w.TsigStatus() == nil {
		reply.SetTsig(signature.Hdr.Name, signature.Algorithm, clockTolerance, time.Now().Unix())
	}
	_ = w.WriteMsg(reply)
}

func (z *zone) size() int {
	z.mu.Lock()
	defer z.mu.Unlock()
	return len(z.texts)
}

func listen(t *testing.T) net.Listener {
	l := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { l.Close() })
	return l
}

func portOf(l net.Listener) int { return l.Addr().(*net.TCPAddr).Port }

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// A world is Pebble, the zone that it asks, and the two ports to which it brings challenges.
type world struct {
	t    *testing.T
	zone *zone
	ca   testca.Options

	http, https net.Listener
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	program, err := programs.Find("pebble")
	if err != nil {
		programs.GiveUp(t, "pebble is missing: %s", programs.Remedy)
	}
	w, spare, folder := &world{t: t, zone: startZone(t), http: listen(t), https: listen(t)}, listen(t), t.TempDir()
	w.ca = testca.Options{
		Listen: spare.Addr().String(), HTTPPort: portOf(w.http), TLSPort: portOf(w.https),
		Lifetime: time.Hour, Identity: must.Get(testcert.Write(folder)),
	}
	pebble := exec.Command(program, append(must.Get(w.ca.Write(folder)), "-dnsserver", w.zone.address)...)
	pebble.Env = testca.Environment
	spare.Close()
	must.Succeed(t, pebble.Start())
	t.Cleanup(func() { _, _ = pebble.Process.Kill(), pebble.Wait() })
	await(t, "Pebble", func() bool {
		conn, err := net.Dial("tcp", w.ca.Listen)
		return err == nil && conn.Close() == nil
	})
	return w
}

// A node is a source with its database.
type node struct {
	*ACME
	t       *testing.T
	results chan string
	close   func()
}

func inFiles(t *testing.T) storage.Options {
	folder := t.TempDir()
	return storage.Options{AuthFile: folder + "/auth.db", KeyFile: folder + "/tacet.key"}
}

func (w *world) open(data storage.Options, adjust func(*config.Config)) *node {
	t, log := w.t, slog.New(slog.DiscardHandler)
	settings := &config.Config{
		BaseURL: must.Get(origin.Parse("https://" + pushName)), Cluster: config.Cluster{DatabaseURL: data.DatabaseURL},
		ACME: config.ACME{Email: "ann@example.org", Directory: w.ca.Directory()},
	}
	adjust(settings)
	stores := must.Get(storage.Open(t.Context(), data, log))
	must.Get(stores.Access(acl.Deny))
	n := &node{t: t, results: make(chan string, 100)}
	n.ACME = must.Get(NewACME(Options{
		Settings: settings, Table: stores.Certificates(), Roots: w.ca.Identity.Trust.RootCAs, Log: log,
		Count: func(result string) { n.results <- result },
	}))
	n.close = sync.OnceFunc(func() { _, _ = n.Close(), stores.Close() })
	t.Cleanup(n.close)
	background(t, stores.Run)
	return n
}

func background(t *testing.T, run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(t.Context()) })
	t.Cleanup(running.Wait)
}

func (w *world) byHTTP(c *config.Config) { c.Listen.HTTP = []string{w.http.Addr().String()} }
func (w *world) byALPN(c *config.Config) { c.Listen.HTTPS = []string{w.https.Addr().String()} }
func (w *world) byDNS(c *config.Config)  { c.ACME.DNSServer, c.ACME.DNSKey = w.zone.address, zoneKey }

// leadTo makes a node the one that the authority reaches.
func (w *world) leadTo(n *node) {
	for _, l := range []net.Listener{w.http, tls.NewListener(w.https, n.TLSConfig())} {
		server := &http.Server{Handler: n.Challenges(http.NotFoundHandler()), ErrorLog: slog.NewLogLogger(slog.DiscardHandler, 0)}
		go func() { _ = server.Serve(l) }()
		w.t.Cleanup(func() { server.Close() })
	}
}

func (n *node) expect(want string) {
	n.t.Helper()
	await(n.t, "an order", func() bool { return len(n.results) > 0 })
	if got := <-n.results; got != want {
		_, problem := n.State()
		n.t.Fatalf("the order ended in %s, want %s; the problem is %v", got, want, problem)
	}
}

// leaf returns what a client gets that asks for a name, or nil.
func (n *node) leaf(name string) *x509.Certificate {
	pair, err := n.TLSConfig().GetCertificate(&tls.ClientHelloInfo{ServerName: name})
	if err != nil {
		return nil
	}
	return pair.Leaf
}
