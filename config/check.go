package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// AndroidReadTimeout is the silence after which the ntfy app gives up on a JSON stream.
const AndroidReadTimeout = 77 * time.Second

const (
	phoneMessageSize   = 4 << 10
	largestMessageSize = 5 << 20
)

// deriveDefaults fills in the defaults that depend on other keys.
func (d *draft) deriveDefaults() {
	d.WebSocketKeepaliveInterval = cmp.Or(d.WebSocketKeepaliveInterval, d.KeepaliveInterval)
	d.Limits.MessageExpiry = d.CacheDuration
	d.locateStorageKey()
	// A gateway with no sign of a broker does not open port 80.
	if d.hasGateway() && !slices.ContainsFunc([]string{"listen-http", "base-url", "cache-file", "auth-file", "database-url"}, d.isSet) {
		d.Listen.HTTP = nil
	}
}

// isSet reports whether the operator gave a key a value, even an empty one.
func (d *draft) isSet(name string) bool { return d.valueOf(name).source != "default" }

func (d *draft) hasGateway() bool {
	return d.Wake.Listen != "" || len(d.Marmot.Keys) > 0
}

// checkAccess catches settings that look like protection while there is none.
func (d *draft) checkAccess() {
	if d.has("auth-file") {
		return
	}
	errNoAuthFile := errors.New("there is no access control without auth-file; set that too")
	for _, name := range []string{"auth-users", "auth-access", "auth-tokens", "auth-bootstrap-user"} {
		if v := d.valueOf(name); !v.isEmpty() {
			v.fail(errNoAuthFile)
		}
	}
	if d.UnifiedPush.Ownership {
		d.valueOf("unifiedpush-ownership").fail(errNoAuthFile)
	}
	if d.Auth.DefaultAccess != acl.ReadWrite {
		d.valueOf("auth-default-access").warn("does nothing without auth-file: THE SERVER IS OPEN, and anyone may read and write every topic; set auth-file")
	}
}

func (d *draft) checkFilesDiffer() {
	files := []struct{ key, path string }{
		{"auth-file", d.Auth.File},
		{"cache-file", d.CacheFile},
		{"web-push-file", d.WebPush.File},
		{"storage-key-file", d.StorageKeyFile},
		{"log-file", d.Log.File},
		{"ban-file", d.Ban.File},
	}
	for i, file := range files {
		for _, earlier := range files[:i] {
			if sameFile(file.path, earlier.path) {
				d.valueOf(file.key).fail(fmt.Errorf("it is the same file as %s; give each its own", earlier.key))
			}
		}
	}
}

// sameFile sees through links where both files exist already.
func sameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// checkMessages only warns, since most ntfy releases start with such values.
func (d *draft) checkMessages() {
	if d.KeepaliveInterval >= AndroidReadTimeout {
		d.valueOf("keepalive-interval").warn("is 77s or more, so Android's JSON stream will time out and reconnect; lower it, and raise websocket-keepalive-interval instead")
	}
	switch size := d.valueOf("message-size-limit"); {
	case d.MessageSizeLimit > largestMessageSize:
		d.MessageSizeLimit = largestMessageSize
		size.warn("is above the largest, 5M, which is used instead; messages above 4K may not reach phones")
	case d.MessageSizeLimit > phoneMessageSize:
		size.warn("is above 4K; messages that large may not reach phones")
	}
	if d.CacheDuration > 0 && d.CacheDuration < d.ManagerInterval {
		d.valueOf("cache-duration").warn("is below manager-interval, so expired messages wait longer than that to be erased; lower manager-interval")
	}
}

// checkCutShort warns of a setting that the operator chose, and that another keeps from being reached.
func (d *draft) checkCutShort() {
	limits, files, uploads := &d.Limits, &d.Limits.Attachments, d.Attachments.On()
	requests := limits.Requests
	for _, c := range []struct {
		cut     bool
		key, by string
	}{
		{uploads && d.CacheDuration > 0 && files.Expiry > d.CacheDuration, "attachment-expiry-duration", "cache-duration"},
		{uploads && files.FileSize > files.TotalSize, "attachment-file-size-limit", "visitor-attachment-total-size-limit"},
		{uploads && files.FileSize > files.Bandwidth, "attachment-file-size-limit", "visitor-attachment-daily-bandwidth-limit"},
		{uploads && files.FileSize > d.Attachments.TotalSize, "attachment-file-size-limit", "attachment-total-size-limit"},
		{uploads && files.TotalSize > d.Attachments.TotalSize, "visitor-attachment-total-size-limit", "attachment-total-size-limit"},
		{d.MessageSizeLimit > d.CacheSizeLimit/10, "message-size-limit", "cache-size-limit"},
		{requests.Replenish > 0 && limits.DailyMessages-requests.Burst > int(24*time.Hour/requests.Replenish), "visitor-message-daily-limit", "visitor-request-limit-replenish"},
		{limits.NewTopics.Burst > limits.Topics, "visitor-topic-creation-limit-burst", "global-topic-limit"},
		{exceeds(d.Upstream.PerDestination, d.Upstream.Overall), "upstream-destination-limit-burst", "upstream-limit-burst"},
		{exceeds(d.Wake.Connections, d.Wake.AllConnections), "wake-address-limit-burst", "wake-connection-limit-burst"},
	} {
		if c.cut && d.isSet(c.key) {
			d.valueOf(c.key).warn("is cut short by " + c.by + "; change that too")
		}
	}
}

// exceeds reports whether a part's burst is more than the whole allows.
func exceeds(part, whole ratelimit.Rate) bool { return whole.Replenish > 0 && part.Burst > whole.Burst }

// checkNeeds reports keys that cannot work without another. Where ntfy starts
// regardless, it only warns.
func (d *draft) checkNeeds() {
	for _, n := range []struct {
		on         bool
		key, needs string
		fatal      bool
	}{
		{d.Attachments.On(), "attachment-cache-dir", "base-url", true},
		{d.Web.AdminListen != "", "admin-listen", "auth-file", true},
		{d.ACME.Email != "", "acme-email", "auth-file", true},
		{!d.valueOf("web-push-public-key").isEmpty(), "web-push-public-key", "web-push-private-key", true},
		{d.NotifiesBrowsers(), "web-push-private-key", "web-push-file", true},
		{d.NotifiesBrowsers(), "web-push-private-key", "web-push-email-address", true},
		{d.NotifiesBrowsers(), "web-push-private-key", "base-url", true},
		{d.Mail.SenderAddr != "", "smtp-sender-addr", "base-url", true},
		{d.Mail.SenderAddr != "", "smtp-sender-addr", "smtp-sender-from", true},
		{d.Mail.Listen != "", "smtp-server-listen", "smtp-server-domain", true},
		{d.Private.Devices, "public-device-access", "auth-file", true},
		{d.Tunnel.Listen != "", "wireguard-listen", "base-url", true},
		{d.Tunnel.Listen != "", "wireguard-listen", "auth-file", true},
		{d.Tunnel.Listen != "", "wireguard-listen", "wireguard-endpoint", true},
		{!d.Upstream.Relay.URL.IsZero(), "upstream-base-url", "base-url", true},
		{d.Wake.Listen != "", "wake-listen", "push-apps", true},
		{len(d.Wake.Gateways) > 0, "wake-gateways", "auth-file", true},
		{d.Upstream.Relay.AccessToken != "", "upstream-access-token", "upstream-base-url", false},
		{len(d.Upstream.Relay.Topics) > 0, "upstream-topics", "upstream-base-url", false},
		{len(d.Tunnel.Forwards) > 0, "wireguard-forward", "wireguard-listen", false},
		{d.Accounts.Signup, "enable-signup", "auth-file", false},
		{d.Accounts.Login, "enable-login", "auth-file", false},
		{d.Accounts.Reservations, "enable-reservations", "auth-file", false},
	} {
		switch {
		case !n.on || d.has(n.needs):
		case n.fatal:
			d.valueOf(n.key).fail(fmt.Errorf("it needs %s; set that too", n.needs))
		default:
			d.valueOf(n.key).warn("does nothing without " + n.needs)
		}
	}
}

func (d *draft) checkListeners() {
	switch {
	case !d.UsesTLS():
	case d.has("acme-email"):
		d.checkDNSCommand()
	case len(d.Listen.HTTPS) > 0, d.Listen.CertFile != "" && d.Listen.KeyFile != "": // checkTunnel reports a key that is not set
		d.checkCertificate()
	}
	// An address that was refused must not be reported again as missing.
	if len(d.problems) == 0 && !d.HasBroker() && !d.hasGateway() {
		d.valueOf("listen-http").fail(errors.New("the server would listen nowhere; give an address here, or set listen-https or listen-unix"))
	}
}

func (d *draft) checkCertificate() {
	cert, haveCert := d.readPEM("cert-file", d.Listen.CertFile)
	key, haveKey := d.readPEM("key-file", d.Listen.KeyFile)
	if !haveCert || !haveKey {
		return
	}
	if _, err := tls.X509KeyPair(cert, key); err != nil {
		d.valueOf("cert-file").fail(fmt.Errorf("it makes no pair with key-file (%w); give a PEM certificate and its own private key", err))
	}
}

func (d *draft) readPEM(name, path string) ([]byte, bool) {
	if path == "" {
		d.valueOf("listen-https").fail(fmt.Errorf("HTTPS needs %s; set that too, or acme-email", name))
		return nil, false
	}
	pem, err := smallfile.ReadKey(path)
	if err != nil {
		d.valueOf(name).fail(err)
	}
	return pem, err == nil
}
