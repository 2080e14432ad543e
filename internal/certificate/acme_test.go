package certificate

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/storage"
)

func TestRFC2136AndWhatIsStored(t *testing.T) {
	w, data := newWorld(t), inFiles(t)
	const alias = "old.example.org"
	n := w.open(data, func(c *config.Config) {
		w.byDNS(c)
		c.BaseURLAliases = []origin.Origin{must.Get(origin.Parse("https://" + alias))}
	})
	if expires, _ := n.State(); n.leaf(pushName) != nil || !expires.IsZero() {
		t.Fatal("there is a certificate before any order")
	}
	for _, name := range n.names {
		n.renew(t.Context(), name)
		n.expect("success")
	}
	for asked, want := range map[string]string{"Push.Example.org": pushName, alias: alias, "localhost": pushName, "": pushName} {
		must.Succeed(t, n.leaf(asked).VerifyHostname(want))
	}
	if left := w.zone.size(); left != 0 {
		t.Errorf("%d records were left in the zone", left)
	}

	first, key := n.leaf(pushName), n.store.get(n.store.pairName(pushName)).Key
	n.close()
	for _, path := range must.Get(filepath.Glob(data.AuthFile + "*")) {
		for _, marker := range []string{"PRIVATE KEY", "example.org", base64.StdEncoding.EncodeToString(key)[:80]} {
			if bytes.Contains(must.Get(os.ReadFile(path)), []byte(marker)) {
				t.Errorf("%s holds %q", path, marker)
			}
		}
	}
	again := w.open(data, w.byDNS)
	if !first.Equal(again.leaf(pushName)) || time.Until(again.nextTry(pushName)) < 35*time.Minute {
		t.Error("a restart does not go on with the stored certificate")
	}
	again.close()
	if w.open(data, func(c *config.Config) { c.ACME.Directory += "2" }).leaf(pushName) != nil {
		t.Error("the certificate outlives a change of authority")
	}
}

func TestAFailureKeepsTheOldCertificateAndBacksOff(t *testing.T) {
	w := newWorld(t)
	n := w.open(inFiles(t), w.byDNS)
	n.renew(t.Context(), pushName)
	n.expect("success")
	old, key := n.leaf(pushName), &n.options.Settings.ACME.DNSKey

	key.Secret = "d3Jvbmc="
	for _, wait := range []time.Duration{time.Minute, 2 * time.Minute} {
		n.renew(t.Context(), pushName)
		n.expect("failure")
		if got := time.Until(n.nextTry(pushName)).Round(time.Minute); got != wait {
			t.Errorf("the next try is in %s, want %s", got, wait)
		}
	}
	expires, problem := n.State()
	if !old.Equal(n.leaf(pushName)) || !expires.Equal(old.NotAfter) || problem == nil || !strings.Contains(problem.Error(), "check acme-dns-key") {
		t.Errorf("the state is %s, %v", expires, problem)
	}

	*key = zoneKey
	time.Sleep(time.Until(old.NotBefore.Add(time.Second))) // a certificate's times are in seconds
	n.renew(t.Context(), pushName)
	n.expect("success")
	if _, problem := n.State(); problem != nil || old.Equal(n.leaf(pushName)) {
		t.Errorf("the old certificate or its problem is still there: %v", problem)
	}
}

// The command only takes notes, so the authority finds no record.
func TestDNSCommandIsToldWhatToChange(t *testing.T) {
	w, script := newWorld(t), filepath.Join(t.TempDir(), "change dns")
	must.Succeed(t, os.WriteFile(script, []byte("#!/bin/sh\necho \"$*\" >>\"$0.log\"\n"), 0o700))
	n := w.open(inFiles(t), func(c *config.Config) { c.ACME.DNSCommand = script })
	n.renew(t.Context(), pushName)
	n.expect("failure")
	calls := string(must.Get(os.ReadFile(script + ".log")))
	added := regexp.MustCompile(`^present( _acme-challenge\.push\.example\.org\. [-\w]{43}\n)`).FindStringSubmatch(calls)
	if added == nil || calls != added[0]+"cleanup"+added[1] {
		t.Errorf("the command was called with:\n%s", calls)
	}

	must.Succeed(t, os.WriteFile(script, []byte("#!/bin/sh\necho provider-token; exit 3\n"), 0o700))
	n.renew(t.Context(), pushName)
	if _, problem := n.State(); !strings.Contains(problem.Error(), "acme-dns-command present: exit status 3") || strings.Contains(problem.Error(), "provider-token") {
		t.Errorf("the problem is %v", problem)
	}
}

func TestNodesOrderOnceForAll(t *testing.T) {
	for name, way := range map[string]func(*world, *config.Config){"HTTP-01": (*world).byHTTP, "TLS-ALPN-01": (*world).byALPN} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			data := storage.Options{DatabaseURL: testpg.Database(t), KeyFile: t.TempDir() + "/tacet.key"}
			// certmagic also keeps challenges by name in a variable of the process.
			host := strings.ToLower(name) + ".example.org"
			open := func() *node {
				return w.open(data, func(c *config.Config) { way(w, c); c.BaseURL = must.Get(origin.Parse("https://" + host)) })
			}
			a, b, front := open(), open(), open()
			w.leadTo(front)
			background(t, a.Run)
			background(t, b.Run)
			await(t, "a certificate on every node", func() bool {
				return a.leaf(host) != nil && b.leaf(host) != nil && front.leaf(host) != nil && !front.store.leased() && len(a.results)+len(b.results) > 0
			})
			if orders := len(a.results) + len(b.results); orders != 1 || !a.leaf(host).Equal(b.leaf(host)) {
				t.Errorf("there were %d orders, want one for all nodes", orders)
			}

			must.Succeed(t, a.store.Store(t.Context(), "challenge", []byte("token")))
			release := must.Get(a.store.lease(time.Minute))
			if must.Get(b.store.lease(time.Minute)) != nil || string(must.Get(b.store.Load(t.Context(), "challenge"))) != "token" {
				t.Error("two nodes hold the lease, or one misses the other's challenge")
			}
			release()
			must.Get(a.store.lease(-time.Second)) // as a killed node leaves it
			if must.Get(b.store.lease(time.Minute)) == nil {
				t.Error("a lease that has run out still holds")
			}
		})
	}
}

func TestOnlyTheDirectorysOriginIsAsked(t *testing.T) {
	t.Parallel()
	var strays atomic.Int32
	stray := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) })
	elsewhere, routes := httptest.NewTLSServer(stray), http.NewServeMux()
	defer elsewhere.Close()
	routes.Handle("/target", stray)
	routes.Handle("/redirect", http.RedirectHandler("/target", http.StatusFound))
	routes.HandleFunc("/links", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, strings.ReplaceAll(`{"newNonce":"URL","newAccount":"URL","newOrder":"URL"}`, "URL", elsewhere.URL))
	})
	authority := httptest.NewTLSServer(routes)
	defer authority.Close()
	w := &world{t: t}
	w.ca.Identity.Trust = authority.Client().Transport.(*http.Transport).TLSClientConfig
	for _, path := range []string{"/redirect", "/links"} {
		n := w.open(inFiles(t), func(c *config.Config) { c.ACME.Directory = authority.URL + path })
		n.renew(t.Context(), pushName)
		if _, problem := n.State(); problem == nil || !strings.Contains(problem.Error(), "another host") || strays.Load() > 0 {
			t.Errorf("%s: %d stray requests, and the problem is %v", path, strays.Load(), problem)
		}
	}
}
