package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
	"github.com/tacet-push/tacet/server/site"
)

// serve runs the server on its own listeners, and returns the address of the first.
func (f *fixture) serve(capacity int) string {
	sites := &site.Set{Log: f.server.log, LobbySize: capacity}
	must.Succeed(f.t, f.server.Listen(sites))
	ctx, stop := context.WithCancel(f.t.Context())
	served := make(chan error)
	go func() { served <- sites.Serve(ctx) }()
	f.t.Cleanup(func() { stop(); must.Succeed(f.t, <-served) })
	return sites.Addresses()[0].String()
}

func TestCertificateIsReloadedOnceItsFilesMakeAPair(t *testing.T) {
	t.Parallel()
	old, err := testcert.Write(t.TempDir())
	must.Succeed(t, err)
	renewed, err := testcert.Write(t.TempDir())
	must.Succeed(t, err)
	f := newFixture(t, "listen-http=-", "listen-https=127.0.0.1:0", "cert-file="+old.Cert, "key-file="+old.Key)
	address := f.serve(0)
	expectServed := func(cert testcert.Files) {
		t.Helper()
		conn, err := tls.Dial("tcp", address, cert.Trust)
		must.Succeed(t, err)
		conn.Close()
	}

	expectServed(old)
	must.Succeed(t, os.Rename(renewed.Cert, old.Cert))
	expectServed(old)
	must.Succeed(t, os.Remove(old.Key))
	expectServed(old)
	equal(t, "warnings", len(f.logged("cert-file and key-file cannot be used")), 1)
	must.Succeed(t, os.Rename(renewed.Key, old.Key))
	expectServed(renewed)
}

func TestListenNamesTheSettingThatFailed(t *testing.T) {
	t.Parallel()
	taken := strings.TrimPrefix(newFixture(t).url, "http://")
	missing := filepath.Join(t.TempDir(), "missing")
	for setting, settings := range map[string][]string{
		"listen-http":  {"listen-http=" + taken},
		"listen-unix":  {"listen-unix=" + filepath.Join(missing, "socket")},
		"listen-https": {"listen-https=127.0.0.1:0", "cert-file=" + missing, "key-file=" + missing},
	} {
		server := newFixture(t, append([]string{"listen-http=127.0.0.1:0"}, settings...)...).server
		sites := &site.Set{Log: server.log}
		if err := server.Listen(sites); !strings.HasPrefix(fmt.Sprint(err), setting+": ") {
			t.Errorf("got the error %v, want one about %s", err, setting)
		}
		sites.Close()
	}
}

func TestOpenServerOnAPublicAddressWarns(t *testing.T) {
	t.Parallel()
	warns := func(f *fixture, ip string) bool {
		before := len(f.logged("OPEN"))
		f.server.warnIfOpen(&net.TCPAddr{IP: net.ParseIP(ip)}) // a test binds only loopback
		return len(f.logged("OPEN")) > before
	}
	open, readable, closed := newFixture(t), newAppliance(t, "auth-default-access=read-only"), newAppliance(t)
	for ip, public := range map[string]bool{
		"0.0.0.0": true, "::": true, "203.0.113.1": true, "2001:db8::1": true,
		"127.0.0.1": false, "::1": false, "10.8.0.1": false, "fd00::1": false,
	} {
		equal(t, "open on "+ip, warns(open, ip), public)
		equal(t, "readable on "+ip, warns(readable, ip), public)
		equal(t, "closed on "+ip, warns(closed, ip), false)
	}
}
