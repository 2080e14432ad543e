package config

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
)

// browserServices are the push services of Chrome, Firefox, Safari and Edge.
const browserServices = "fcm.googleapis.com, jmt17.google.com, updates.push.services.mozilla.com, web.push.apple.com, *.notify.windows.com"

// Web says where the two pages are. Empty means nowhere.
type Web struct {
	Root        string // the inbox's path
	AdminListen string
}

// WebPush is for notifications to browsers.
type WebPush struct {
	File            string
	Identity        webpush.Identity
	Contact         string // a mailto: or https: URL
	Expiry, Warning time.Duration
	Services        []webpush.Service
}

// NotifiesBrowsers reports whether the inbox offers Web Push.
func (c *Config) NotifiesBrowsers() bool {
	return c.Web.Root != "" && c.WebPush.Identity.PublicKey() != ""
}

func (d *draft) webSection() section {
	push := &d.WebPush
	return section{"Inbox and console", []key{
		{"web-root", "", "/", "The path of the inbox, or disable; the old words app and home mean / and /app", one(&d.Web.Root, parseWebRoot)},
		{"admin-listen", "", "", "An address that serves the admins' console, in plain HTTP; needs auth-file", one(&d.Web.AdminListen, parseListenAddress)},
		{"web-push-private-key", "", "", "The VAPID key from tacet webpush keys; unset turns notifications to browsers off", one(&push.Identity, webpush.ParseIdentity)},
		{"web-push-public-key", "", "", "The other half of that pair", binding{flagText, func(v value) { v.read(d.checkPublicKey) }}},
		{"web-push-file", "", "", "The SQLite file for browsers' subscriptions", one(&push.File, parseDatabaseFile)},
		{"web-push-email-address", "", "", "Where push services can reach the operator; they get it with every push", one(&push.Contact, parseContact)},
		{"web-push-expiry-duration", "", "60d", "How long a subscription lasts after its browser last opened the inbox", one(&push.Expiry, parseInterval)},
		{"web-push-expiry-warning-duration", "", "55d", "After how long that browser is warned", one(&push.Warning, parseInterval)},
		{"web-push-hosts", "", browserServices, "The only push services that are called, each as host, host:port or *.domain", list(&push.Services, webpush.ParseService)},
	}}
}

func parseWebRoot(text string) (string, error) {
	switch strings.ToLower(text) {
	case "disable":
		return "", nil
	case "app", "/":
		return "/", nil
	case "home":
		return "/app", nil
	}
	path := strings.Trim(text, "/")
	for segment := range strings.SplitSeq(path, "/") {
		if _, err := topic.Parse(segment); err != nil {
			return "", errors.New("write /, a path of letters, digits, _ and - such as /app, or disable")
		}
	}
	if !strings.HasPrefix(text, "/") {
		return "", errors.New("a path begins with /, and the word for no inbox is disable")
	}
	return "/" + path, nil
}

func parseContact(text string) (string, error) {
	if webpush.OriginOf(text).Secure() {
		return text, nil
	}
	address, err := parseMailAddress(strings.TrimPrefix(text, "mailto:"))
	return "mailto:" + address, err
}

func (d *draft) checkPublicKey(text string) error {
	if id := d.WebPush.Identity; id.PublicKey() != "" && !id.HasPublicKey(text) {
		return errors.New("it makes no pair with web-push-private-key, so every push would be refused")
	}
	return nil
}

func (d *draft) checkWeb() {
	if d.WebPush.Warning > d.WebPush.Expiry && d.WebPush.Expiry > 0 {
		d.valueOf("web-push-expiry-duration").fail(errors.New("it comes before web-push-expiry-warning-duration; lower that too"))
	}
	if key := d.valueOf("web-push-private-key"); !key.isEmpty() && d.Web.Root == "" {
		key.warn("does nothing with web-root: disable")
	}
	if host, _, err := net.SplitHostPort(d.Web.AdminListen); err == nil && host != "localhost" {
		if addr, _ := netip.ParseAddr(host); !addr.IsLoopback() {
			d.valueOf("admin-listen").warn("is not on loopback, and admins' passwords reach it in plain HTTP; keep it behind a VPN or a proxy with HTTPS")
		}
	}
}
