package webpush

import (
	"bytes"
	"crypto/ecdh"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/test/vectors"
)

func TestEncryptionMatchesTheRFC(t *testing.T) {
	var example struct {
		Plaintext, Salt, Body string
		Sender                string `json:"as_private"`
		Recipient             string `json:"ua_public"`
		Auth                  string `json:"auth_secret"`
	}
	vectors.Read(t, "ietf/rfc8291-appendix-a.json", &example)
	recipient, recipientErr := ParseRecipient(example.Recipient, example.Auth)
	sender, senderErr := ecdh.P256().NewPrivateKey(lenient.Base64(example.Sender))
	if err := errors.Join(recipientErr, senderErr); err != nil {
		t.Fatal(err)
	}
	body, err := recipient.seal(append(lenient.Base64(example.Plaintext), lastRecord), sender, lenient.Base64(example.Salt))
	if err != nil || !bytes.Equal(body, lenient.Base64(example.Body)) {
		t.Errorf("got %x, %v", body, err)
	}
}

func FuzzOnlyListedServicesAreCovered(f *testing.F) {
	exact, _ := ParseService("push.example.org")
	below, _ := ParseService("*.example.net")
	covered := func(endpoint string) bool {
		return exact.Covers(OriginOf(endpoint)) || below.Covers(OriginOf(endpoint))
	}
	for endpoint, want := range map[string]bool{
		"https://push.example.org/a": true, "https://PUSH.example.org:443/a?b": true, "https://a.b.example.net/c": true,
		"http://push.example.org/a": false, "http://a.example.net:443/": false, "https://push.example.org:8443/": false,
		"https://push.example.org.example.com/": false, "https://push.example.org@example.com/": false, "https://a@push.example.org/": false,
		"https://example.com/.example.net/": false, "https://example.com#.example.net": false, "https://example.com\\.example.net/": false,
		"https://example.net/": false, "https://anexample.net/": false, "https://[::1%25.example.net]/": false, "": false,
		"https://push.example.org/" + strings.Repeat("a", maxEndpoint): false,
	} {
		if f.Add(endpoint); covered(endpoint) != want {
			f.Errorf("%.80s is covered: %t", endpoint, !want)
		}
	}
	f.Fuzz(func(t *testing.T, endpoint string) {
		_, _ = ParseService(endpoint) // must not panic
		if !covered(endpoint) {
			return
		}
		u, _ := url.Parse(endpoint)
		if host := strings.TrimSuffix(strings.ToLower(u.Hostname()), "."); u.Scheme != "https" || host != "push.example.org" && !strings.HasSuffix(host, ".example.net") {
			t.Errorf("%q leads to %s", endpoint, host)
		}
	})
}
