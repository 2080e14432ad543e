package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/sys/unixsocket"
	"github.com/tacet-push/tacet/internal/test/testcert"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/storage"
)

// publicAddress is never contacted: the fixture's machine dials only its own site.
const host, publicAddress = "push.example.test", "198.20.0.1"

// A fixture is a healthy deny-all server, and a machine on which base-url leads to it.
type fixture struct {
	*server.Server
	Installation
	Machine
	admin.LocalTasks // the doctor asks for none

	t             *testing.T
	access        *acl.Manager
	metrics       *metrics.Metrics
	stored        int64  // bytes
	noCertificate string // why
	dns           map[string][]string
	origin        *httptest.Server
	front         *httptest.Server // what base-url leads to
}

func newFixture(t *testing.T, flags ...string) *fixture {
	t.Helper()
	dir := t.TempDir()
	f := &fixture{t: t, access: acl.Unrestricted(), metrics: metrics.New(), dns: map[string][]string{host: {publicAddress}}}
	empty := filepath.Join(dir, "server.yml") // keeps the one in /etc from being read
	must.Succeed(t, os.WriteFile(empty, nil, 0o600))
	cmd := &cli.Command{Flags: config.Flags(), HideHelp: true, Action: func(_ context.Context, cmd *cli.Command) (err error) {
		f.Settings, err = config.Load(cmd)
		return err
	}}
	args := []string{"tacet", "--config=" + empty, "--base-url=http://" + host, "--auth-default-access=deny-all",
		"--auth-file=" + dir + "/auth.db", "--cache-file=" + dir + "/cache.db"}
	must.Succeed(t, cmd.Run(t.Context(), append(args, flags...)))

	key, log := storage.NewKey(), slog.New(slog.DiscardHandler)
	if f.Settings.Auth.File != "" {
		accounts, err := storage.OpenAccounts(f.Settings.Auth.File, key)
		must.Succeed(t, err)
		t.Cleanup(func() { must.Succeed(t, accounts.Close()) })
		must.Succeed(t, accounts.SaveUsers([]*acl.User{
			{Name: acl.Everyone, Role: acl.RoleAnonymous, Rules: []acl.Rule{{Pattern: "up*", Permission: acl.Write}}},
			{Name: "ann", Role: acl.RoleUser, Rules: []acl.Rule{{Pattern: "up*", Permission: acl.Read}}},
		}, nil))
		f.access, err = acl.NewManager(accounts, f.Settings.Auth.DefaultAccess)
		must.Succeed(t, err)
	}
	messages, err := storage.OpenMessages("", key, f.Settings.CacheSizeLimit, log)
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, messages.Close()) })
	b := broker.New(messages)
	f.Server = server.New(server.Parts{Config: f.Settings, Broker: b, Access: f.access, Metrics: f.metrics, Log: log})
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context()) })
	t.Cleanup(running.Wait)
	t.Cleanup(f.Close)
	f.origin = f.serve(f.Server)

	f.Socket, f.Secrets = filepath.Join(dir, "s"), []string{f.Settings.Auth.File, dir + "/absent"}
	socket, err := unixsocket.Listen(f.Socket, 0o600)
	must.Succeed(t, err)
	commands := &http.Server{Handler: admin.Handler(nil, f)}
	go func() { _ = commands.Serve(socket) }()
	t.Cleanup(func() { _ = commands.Close() })

	f.Machine = Machine{
		Resolve: f.resolve, Now: time.Now, Patience: 30 * time.Second,
		FreeSpace: func(string) (int64, error) { return 2 << 30, nil },
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, f.front.Listener.Addr().String())
		},
	}
	return f
}

func (f *fixture) Status() admin.Status {
	return admin.Status{Version: "v1", StoredBytes: f.stored, SizeLimit: f.Settings.CacheSizeLimit, Figures: f.metrics.Figures(), CertificateProblem: f.noCertificate}
}

func (f *fixture) resolve(_ context.Context, _, name string) (addresses []netip.Addr, _ error) {
	if f.dns[name] == nil {
		return nil, errors.New("no such host")
	}
	for _, text := range f.dns[name] {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	return addresses, nil
}

// serve makes base-url lead to a handler.
func (f *fixture) serve(h http.Handler) *httptest.Server {
	f.front = httptest.NewServer(h)
	f.t.Cleanup(f.front.Close)
	return f.front
}

// serveTLS returns when the certificate expires.
func (f *fixture) serveTLS() time.Time {
	f.front = httptest.NewUnstartedServer(f.Server)
	f.front.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	files := must.Get(testcert.Write(f.t.TempDir(), host))
	f.front.TLS = &tls.Config{Certificates: []tls.Certificate{must.Get(tls.LoadX509KeyPair(files.Cert, files.Key))}}
	f.front.StartTLS()
	f.t.Cleanup(f.front.Close)
	f.Roots = files.Trust.RootCAs
	return f.front.Certificate().NotAfter
}

// proxy puts a well-behaved proxy in front, for a test to spoil.
func (f *fixture) proxy() *httputil.ReverseProxy {
	target, err := url.Parse(f.origin.URL)
	must.Succeed(f.t, err)
	p := &httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(target); r.SetXForwarded() },
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	f.serve(p)
	return p
}

// strip puts a proxy in front that loses a request header.
func (f *fixture) strip(header string) {
	p := f.proxy()
	rewrite := p.Rewrite
	p.Rewrite = func(r *httputil.ProxyRequest) { rewrite(r); r.Out.Header.Del(header) }
}

// divert puts a proxy in front that has its own answer for the paths under a prefix.
func (f *fixture) divert(prefix string, h http.HandlerFunc) {
	mux := http.NewServeMux()
	mux.Handle("/", f.proxy())
	mux.Handle(prefix, h)
	f.serve(mux)
}

// expect compares all that did not pass with excerpts in the form "severity
// check: text", in which a * stands for anything. A cure follows " => ".
func (f *fixture) expect(want ...string) {
	f.t.Helper()
	var got []string
	for _, finding := range Examine(f.t.Context(), f.Installation, f.Machine) {
		if (finding.Cure == "") != (finding.Severity == Passed) {
			f.t.Errorf("a cure belongs to all that did not pass, and nothing else: %+v", finding)
		}
		if finding.Severity != Passed {
			got = append(got, fmt.Sprintf("%s %s: %s => %s", finding.Severity, finding.Check, finding.Text, finding.Cure))
		}
	}
	if !slices.EqualFunc(got, want, matches) {
		f.t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func matches(text, pattern string) (found bool) {
	for piece := range strings.SplitSeq(pattern, "*") {
		if _, text, found = strings.Cut(text, piece); !found {
			break
		}
	}
	return found
}
