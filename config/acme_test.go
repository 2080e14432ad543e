package config

import (
	"slices"
	"strings"
	"testing"
	"time"
)

var acmeDefaults = ACME{Directory: "https://acme-v02.api.letsencrypt.org/directory", DNSDelay: time.Minute}

const withACME = "base-url: https://push.example.org\nauth-file: a.db\nlisten-https: :443\nacme-email: ann@example.org\n"

func TestACMEKeysReachTheirFields(t *testing.T) {
	got := mustLoad(t, invocation{file: withACME + `acme-directory: HTTPS://ca.example.org/Directory
acme-dns-server: 2001:db8::1
acme-dns-key: tacet:c2VjcmV0
acme-dns-delay: 5s
base-url-aliases: [https://push.example.org:8443, https://old.example.org, http://plain.example.org, https://192.0.2.1]
`}.command(t))
	want := ACME{
		Email: "ann@example.org", Directory: "https://ca.example.org/Directory",
		DNSServer: "[2001:db8::1]:53", DNSKey: TSIGKey{"hmac-sha256", "tacet", "c2VjcmV0"}, DNSDelay: 5 * time.Second,
	}
	if got.ACME != want {
		t.Errorf("got %+v, want %+v", got.ACME, want)
	}
	if names := got.CertifiedNames(); !slices.Equal(names, []string{"push.example.org", "old.example.org"}) {
		t.Errorf("certificates would be ordered for %q", names)
	}
}

func TestACMESettingsThatCannotWork(t *testing.T) {
	for _, c := range []struct{ flags, want string }{
		{"--acme-email=nobody", "not a mail address"},
		{"--acme-directory=http://ca.example.org/", "an https:// URL"},
		{"--base-url=https://192.0.2.1", "a DNS name"},
		{"--base-url=http://push.example.org", "a base-url with https://"},
		{"--cert-file=cert.pem", "takes the place of cert-file"},
		{"--auth-file=", "it needs auth-file"},
		{"--acme-dns-server=ns1.example.org", "it needs acme-dns-key"},
		{"--acme-dns-server=ns1.example.org --acme-dns-key=hmac-md5:a:c2VjcmV0", "the algorithms are"},
		{"--acme-dns-server=ns1.example.org --acme-dns-key=a:c2VjcmV0!", "in base64"},
		{"--acme-dns-server=ns1.example.org --acme-dns-command=sh", "takes the place of acme-dns-server"},
		{"--acme-dns-command=./missing", "it cannot be run"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			_, err := LoadForServing(invocation{file: withACME, args: strings.Fields(c.flags)}.command(t))
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "c2VjcmV0") {
				t.Errorf("got %v, want %q and no secret", err, c.want)
			}
		})
	}
}

func TestPlainHTTPThatElementRefuses(t *testing.T) {
	for url, refused := range map[string]bool{
		"http://push.example.org": true, "http://10.8.0.1:2586": true, "http://[fd00::1]": true, "http://nas": true, "http://push.plan": true,
		"https://push.example.org": false, "http://127.0.0.1:2586": false, "http://[::1]": false, "http://localhost": false,
		"http://push.lan": false, "http://Push.LOCAL.": false, "http://a.home": false, "http://a.home.arpa": false,
		"http://a.localdomain": false, "http://a.test": false, "http://a.onion": false,
	} {
		t.Run(url, func(t *testing.T) {
			warnings := mustLoad(t, invocation{args: []string{"--base-url=" + url}}.command(t)).Warnings
			if warned := strings.Contains(strings.Join(warnings, "\n"), "Element"); warned != refused {
				t.Errorf("got the warnings %q", warnings)
			}
		})
	}
}
