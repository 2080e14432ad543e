package config

import (
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/webpush"
)

// The sender's pair in RFC 8291.
const (
	testPushPublic = "BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8"
	testPushKey    = "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"
	testPushFile   = "base-url: https://push.example.org\nweb-push-file: data/push.db\nweb-push-email-address: ann@example.org\n" +
		"web-push-private-key: " + testPushKey + "\n"
)

func defaultWebPush(file string) WebPush {
	push := WebPush{File: file, Expiry: 60 * 24 * time.Hour, Warning: 55 * 24 * time.Hour}
	for host := range strings.SplitSeq(browserServices, ", ") {
		push.Services = append(push.Services, must.Get(webpush.ParseService(host)))
	}
	return push
}

func TestWebRootHasNtfysMeaning(t *testing.T) {
	for text, want := range map[string]string{"/": "/", "app": "/", "home": "/app", "/app/": "/app", "/a/b": "/a/b", "disable": "", "Disable": ""} {
		if got := mustLoad(t, invocation{file: "web-root: " + text}.command(t)).Web.Root; got != want {
			t.Errorf("web-root %s is %q, want %q", text, got, want)
		}
	}
}

func TestWebPushKeysReachTheirFields(t *testing.T) {
	c := mustLoad(t, invocation{file: testPushFile + "web-push-public-key: " + testPushPublic + "=\nweb-push-hosts: ['*.Example.org:8443']\n" +
		"web-push-expiry-duration: 2d\nweb-push-expiry-warning-duration: 1d"}.command(t))
	push := c.WebPush
	if !c.NotifiesBrowsers() || push.Identity.PublicKey() != testPushPublic || push.Contact != "mailto:ann@example.org" ||
		push.Expiry != 48*time.Hour || push.Warning != 24*time.Hour || len(push.Services) != 1 || push.Services[0].String() != "*.example.org:8443" {
		t.Errorf("got %+v", push)
	}
	if c.StorageKeyFile != "data/tacet.key" {
		t.Errorf("the key is at %q, so the file would not open after a restart", c.StorageKeyFile)
	}
}

func TestBadWebSettingsAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		"web-root: off":                                   "the word for no inbox is disable",
		"web-root: '/{topic}'":                            "such as /app",
		"admin-listen: 127.0.0.1:2587":                    "it needs auth-file",
		"web-push-private-key: abc":                       "no P-256 private key",
		"web-push-private-key: " + testPushKey:            "it needs web-push-file",
		"web-push-public-key: " + testPushPublic:          "it needs web-push-private-key",
		testPushFile + "web-push-public-key: BP4z":        "makes no pair",
		testPushFile + "web-push-expiry-duration: 30d":    "before web-push-expiry-warning-duration",
		testPushFile + "web-push-hosts: http://a.example": "speaks HTTPS",
		testPushFile + "web-push-hosts: '*'":              "speaks HTTPS",
	} {
		_, err := Load(invocation{file: file}.command(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testPushKey) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
