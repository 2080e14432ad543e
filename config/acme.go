package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// ACME says how the server gets its own certificates, which it does if Email is set.
type ACME struct {
	Email, Directory      string
	DNSServer, DNSCommand string
	DNSKey                TSIGKey
	DNSDelay              time.Duration
}

// A TSIGKey signs changes to a DNS zone. Its secret is in base64.
type TSIGKey struct{ Algorithm, Name, Secret string }

// UsesDNS reports whether challenges are answered in the DNS, and not on a port.
func (a *ACME) UsesDNS() bool { return a.DNSServer != "" || a.DNSCommand != "" }

func (d *draft) acmeSection() section {
	a := &d.ACME
	return section{"Certificates", []key{
		{"acme-email", "", "", "Your address for the certificate authority; setting it accepts the authority's terms, and makes the server get its own certificates", one(&a.Email, parseEmail)},
		{"acme-directory", "", "https://acme-v02.api.letsencrypt.org/directory", "The authority's ACME directory", one(&a.Directory, parseDirectory)},
		{"acme-dns-server", "", "", "The zone's primary name server, to answer challenges in the DNS by RFC 2136", one(&a.DNSServer, parseNameServer)},
		{"acme-dns-key", "", "", "Its TSIG key, as ALGORITHM:NAME:SECRET; without the first part it is hmac-sha256", one(&a.DNSKey, parseTSIGKey)},
		{"acme-dns-command", "", "", "Or a program that changes the DNS; it is given present or cleanup, the TXT record's name, and its value", one(&a.DNSCommand, parseFilePath)},
		{"acme-dns-delay", "", "1m", "How long such a record takes to reach all of the zone's servers", one(&a.DNSDelay, lenient.Duration)},
	}}
}

func parseEmail(text string) (string, error) {
	return parseMailAddress(strings.TrimPrefix(text, "mailto:"))
}

func parseDirectory(text string) (string, error) {
	u, err := url.Parse(text)
	if err == nil {
		_, err = origin.Of(u)
	}
	if err != nil || u.Scheme != "https" || u.User != nil {
		return "", errors.New("write an https:// URL with no login, like https://ca.example.org/directory")
	}
	return u.String(), nil
}

func parseNameServer(text string) (string, error) {
	if _, _, err := net.SplitHostPort(text); err != nil {
		text = net.JoinHostPort(strings.Trim(text, "[]"), "53")
	}
	if _, err := parseRemoteAddress(text); err != nil {
		return "", errors.New(`write a host, and a port unless it is 53, like "ns1.example.org"`)
	}
	return text, nil
}

var tsigAlgorithms = []string{"hmac-sha1", "hmac-sha224", "hmac-sha256", "hmac-sha384", "hmac-sha512"}

// parseTSIGKey reads what nsupdate takes after -y. No error quotes the text.
func parseTSIGKey(text string) (TSIGKey, error) {
	parts := strings.Split(text, ":")
	if len(parts) == 2 {
		parts = slices.Insert(parts, 0, "hmac-sha256")
	}
	if len(parts) != 3 || slices.Contains(parts, "") {
		return TSIGKey{}, errors.New("write it like hmac-sha256:NAME:SECRET")
	}
	k := TSIGKey{strings.TrimSuffix(strings.ToLower(parts[0]), "."), parts[1], parts[2]}
	if !slices.Contains(tsigAlgorithms, k.Algorithm) {
		return TSIGKey{}, errors.New("the algorithms are " + strings.Join(tsigAlgorithms, ", "))
	}
	if _, err := base64.StdEncoding.DecodeString(k.Secret); err != nil {
		return TSIGKey{}, errors.New("its last part, the secret, must be in base64")
	}
	return k, nil
}

// CertifiedNames lists the DNS names of base-url and its aliases that are reached by HTTPS.
func (c *Config) CertifiedNames() (names []string) {
	for _, o := range slices.Concat([]origin.Origin{c.BaseURL}, c.BaseURLAliases) {
		if certifiable(o) && !slices.Contains(names, o.Host()) {
			names = append(names, o.Host())
		}
	}
	return names
}

var dnsName = regexp.MustCompile(`^([a-z0-9-]+\.)+[a-z][a-z0-9-]*$`)

func certifiable(o origin.Origin) bool { return o.Secure() && dnsName.MatchString(o.Host()) }

// UsesTLS reports whether the server needs a certificate: for listen-https, or inside the tunnel.
func (c *Config) UsesTLS() bool {
	return len(c.Listen.HTTPS) > 0 || c.Tunnel.Listen != "" && c.BaseURL.Secure()
}

func (d *draft) checkACME() {
	a, email := &d.ACME, d.valueOf("acme-email")
	switch {
	case a.Email == "":
		for _, name := range []string{"acme-dns-server", "acme-dns-key", "acme-dns-command"} {
			if v := d.valueOf(name); !v.isEmpty() {
				v.warn("does nothing without acme-email")
			}
		}
	case d.Listen.CertFile != "" || d.Listen.KeyFile != "":
		email.fail(errors.New("it takes the place of cert-file and key-file; remove it, or them"))
	case !certifiable(d.BaseURL):
		email.fail(errors.New("it needs a base-url with https:// and a DNS name in ASCII, like https://push.example.org"))
	case a.DNSServer != "" && a.DNSCommand != "":
		d.valueOf("acme-dns-command").fail(errors.New("it takes the place of acme-dns-server; remove one of the two"))
	case a.DNSServer != "" && d.valueOf("acme-dns-key").isEmpty():
		d.valueOf("acme-dns-server").fail(errors.New("it needs acme-dns-key; set that too"))
	case !d.UsesTLS():
		email.warn("does nothing without listen-https or wireguard-listen")
	case !a.UsesDNS() && len(d.Listen.HTTP)+len(d.Listen.HTTPS) == 0:
		email.fail(errors.New("the authority must reach listen-http or listen-https; set one, or acme-dns-server or acme-dns-command"))
	}
}

func (d *draft) checkDNSCommand() {
	if d.ACME.DNSCommand == "" {
		return
	}
	if _, err := exec.LookPath(d.ACME.DNSCommand); err != nil {
		d.valueOf("acme-dns-command").fail(fmt.Errorf("it cannot be run (%w); give a program's path, with no arguments", errors.Unwrap(err)))
	}
}

// localSuffixes end the names under which Element for Android allows plain HTTP.
var localSuffixes = []string{".lan", ".local", ".home", ".home.arpa", ".localdomain", ".test", ".onion"}

// ElementRefusesBaseURL reports whether base-url is plain HTTP under a name for which
// Element does not allow that. The app then takes a public gateway, and does not say so.
func (c *Config) ElementRefusesBaseURL() bool {
	host := c.BaseURL.Host()
	addr, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	isLocal := host == "localhost" || addr.IsLoopback() ||
		slices.ContainsFunc(localSuffixes, func(suffix string) bool { return strings.HasSuffix(host, suffix) })
	return !c.BaseURL.IsZero() && !c.BaseURL.Secure() && !isLocal
}

func (d *draft) checkPlainHTTP() {
	if d.ElementRefusesBaseURL() {
		d.valueOf("base-url").warn("is plain HTTP, which Element refuses: it will silently send its pushes through a public gateway; " +
			"use https://, or a name that ends in one of " + strings.Join(localSuffixes, " "))
	}
}
