package config

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/topic"
)

const longestWakeWait = 5 * time.Minute

// Upstream is whom the server may ask to wake a phone, and how often.
type Upstream struct {
	Relay    Relay
	Firebase FCM
	Apps     []PushApp

	Proxy                   *url.URL // nil for direct connections
	Delay                   time.Duration
	PerDestination, Overall ratelimit.Rate
}

// Relay is an ntfy server that wakes the iOS app, if URL is set.
type Relay struct {
	URL         origin.Origin
	AccessToken string
	Topics      topic.Patterns // empty for all messages but those of UnifiedPush
	Window      time.Duration
	BaseURLs    []string // base-url and its aliases as they were written, since the app hashes what its user typed
}

// KeyFiles lists the providers' keys.
func (u *Upstream) KeyFiles() []string {
	paths := []string{u.Firebase.KeyFile}
	for _, app := range u.Apps {
		paths = append(paths, app.APNs.KeyFile, app.FCM.KeyFile)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// parseBaseURL also notes the spelling.
func (d *draft) parseBaseURL(text string) (origin.Origin, error) {
	if spelling, relay := strings.TrimRight(text, "/"), &d.Upstream.Relay; !slices.Contains(relay.BaseURLs, spelling) {
		relay.BaseURLs = append(relay.BaseURLs, spelling)
	}
	return origin.Parse(text)
}

// ParseProxy reads the address of a SOCKS5 proxy.
func ParseProxy(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "socks5" && u.Scheme != "socks5h" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.Port() != "" && !isPort(u.Port()) {
		return nil, errors.New("write a SOCKS5 address, like socks5://127.0.0.1:9050")
	}
	return u, nil
}

func parseWakeWait(text string) (time.Duration, error) {
	wait, err := lenient.Duration(text)
	if err == nil && wait > longestWakeWait {
		err = errors.New("the most is 5m")
	}
	return wait, err
}

func parseWakeBurst(text string) (int, error) {
	n, err := parseCount(text)
	if err == nil && (n < 1 || n > 1_000_000) {
		err = errors.New("write a number from 1 to 1000000; for no limit, set the time to replenish to 0")
	}
	return n, err
}

func parseAccessToken(text string) (string, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("it holds a space or a character that is not ASCII; give the token alone, without the word Bearer")
	}
	return text, nil
}

func (d *draft) checkUpstream() {
	if relay := d.Upstream.Relay.URL; !relay.IsZero() && (relay == d.BaseURL || slices.Contains(d.BaseURLAliases, relay)) {
		d.valueOf("upstream-base-url").fail(errors.New("it is this server's own URL; the app from the App Store needs https://ntfy.sh here"))
	}
}
