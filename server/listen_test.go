package server

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// selfSigned returns a certificate for 127.0.0.1 and its key, in PEM form.
func selfSigned(t *testing.T) (cert, key []byte) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err = x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func TestCertificateIsReloadedOnceItsFilesMakeAPair(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	install := func(name string, content []byte) string {
		must(t, os.WriteFile(filepath.Join(dir, "new"), content, 0o600))
		must(t, os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, name)))
		return filepath.Join(dir, name)
	}
	oldCert, oldKey := selfSigned(t)
	newCert, newKey := selfSigned(t)
	f := newFixture(t, "listen-http=-", "listen-https=127.0.0.1:0", "cert-file="+install("cert", oldCert), "key-file="+install("key", oldKey))
	sites, err := f.server.Listen()
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- f.server.Serve(ctx, sites) }()
	defer func() { stop(); must(t, <-served) }()
	expectServed := func(cert []byte) {
		t.Helper()
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(cert)
		conn, err := tls.Dial("tcp", sites[0].Listener.Addr().String(), &tls.Config{RootCAs: roots})
		must(t, err)
		conn.Close()
	}

	expectServed(oldCert)
	install("cert", newCert)
	expectServed(oldCert)
	must(t, os.Remove(filepath.Join(dir, "key")))
	expectServed(oldCert)
	equal(t, "warnings", len(f.logged("cert-file and key-file cannot be used")), 1)
	install("key", newKey)
	expectServed(newCert)
}

func TestListenNamesTheSettingThatFailed(t *testing.T) {
	t.Parallel()
	taken := strings.TrimPrefix(newFixture(t).url, "http://")
	missing := filepath.Join(t.TempDir(), "missing")
	for setting, settings := range map[string][]string{
		"metrics-listen-http": {"metrics-listen-http=" + taken},
		"listen-unix":         {"listen-unix=" + filepath.Join(missing, "socket")},
		"listen-https":        {"listen-https=127.0.0.1:0", "cert-file=" + missing, "key-file=" + missing},
	} {
		sites, err := newFixture(t, append(settings, "listen-http=127.0.0.1:0")...).server.Listen()
		if sites != nil || !strings.HasPrefix(fmt.Sprint(err), setting+": ") {
			t.Errorf("got %d sites and error %v, want none and an error about %s", len(sites), err, setting)
		}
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
