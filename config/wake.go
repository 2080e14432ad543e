package config

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
)

// Wake is the gateway for sealed capabilities, which runs if Listen is set, and
// the gateways whose capabilities the broker may trigger.
type Wake struct {
	Listen, Dir string
	Origin      origin.Origin

	Triggers                   ratelimit.Rate // of one capability
	Connections, Registrations ratelimit.Rate // of one address
	AllConnections             ratelimit.Rate
	Exempt                     ipaddr.Ranges

	Gateways []WakeGateway
}

// A WakeGateway is one that the broker may call: by its pin, or else through a relay.
type WakeGateway struct {
	Origin origin.Origin
	Pin    komms.Pin
	Relay  string
	Key    ohttp.Config
	Window time.Duration
}

func (d *draft) wakeSection() section {
	w := &d.Wake
	return section{"Sealed wakes", []key{
		{"wake-gateways", "", "", "The gateways whose capabilities devices may bind to topics, each with the fields in the next table", records(d.addWakeGateway)},
		{"wake-listen", "", "", "The address of this server's own gateway; unset turns it off", one(&w.Listen, parseListenAddress)},
		{"wake-origin", "", "", "The https:// URL under which clients reach that address; unset takes it from wake-listen, or its host from base-url", one(&w.Origin, ParseWakeOrigin)},
		{"wake-dir", "", "", "The folder for the gateway's keys, certificate and revocations; unset means wake beside storage-key-file", one(&w.Dir, parseFolder)},
		{"wake-trigger-limit-burst", "", "6", "Triggers of one capability at once; more are ignored", one(&w.Triggers.Burst, parseWakeBurst)},
		{"wake-trigger-limit-replenish", "", "10s", "Time to earn one more trigger; 0 for no limit", one(&w.Triggers.Replenish, parseWakeWait)},
		{"wake-registration-limit-burst", "", "1000", "Registrations from one address at once; more are refused", one(&w.Registrations.Burst, parseWakeBurst)},
		{"wake-registration-limit-replenish", "", "1m", "Time to earn one more registration; 0 for no limit", one(&w.Registrations.Replenish, parseWakeWait)},
		{"wake-address-limit-burst", "", "120", "Connections from one address at once; more are closed", one(&w.Connections.Burst, parseWakeBurst)},
		{"wake-address-limit-replenish", "", "500ms", "Time to earn one more such connection; 0 for no limit", one(&w.Connections.Replenish, parseWakeWait)},
		{"wake-connection-limit-burst", "", "10000", "Connections from all addresses at once; more are closed", one(&w.AllConnections.Burst, parseWakeBurst)},
		{"wake-connection-limit-replenish", "", "2ms", "Time to earn one more connection; 0 for no limit", one(&w.AllConnections.Replenish, parseWakeWait)},
		{"wake-exempt-hosts", "", "", "Relays and brokers, to which the limits for one address do not apply", d.hosts(&w.Exempt)},
	}}
}

func (g *WakeGateway) keys() []key {
	return []key{
		{"origin", "", required, "The gateway's https:// URL", one(&g.Origin, ParseWakeOrigin)},
		{"pin", "", "", "The SHA-256 of its certificate; needed unless there is a relay", one(&g.Pin, komms.ParsePin)},
		{"relay", "", "", "An Oblivious HTTP relay through which every trigger goes; with no path, /ohttp", one(&g.Relay, ParseWakeRelay)},
		{"ohttp-key", "", "", "The gateway's key for that", one(&g.Key, ohttp.ParseConfig)},
		{"window", "", "10s", "Triggers of one capability within this time become one, and one more at its end; 0 sends each", one(&g.Window, parseWakeWait)},
	}
}

func (d *draft) addWakeGateway(v value) {
	var g WakeGateway
	problems := len(d.problems)
	record(g.keys()).apply(v)
	switch hasKey := g.Key != (ohttp.Config{}); {
	case len(d.problems) > problems:
	case hasKey != (g.Relay != ""):
		v.fail(errors.New("relay and ohttp-key need each other; give both, or neither to let the gateway see this server's address"))
	case !hasKey && g.Pin == komms.Pin{}:
		v.fail(errors.New("it needs pin, or relay and ohttp-key; the gateway's operator gets them from tacet wake info"))
	case slices.ContainsFunc(d.Wake.Gateways, func(other WakeGateway) bool { return other.Origin == g.Origin }):
		v.fail(errors.New("an earlier gateway has the same origin; keep one"))
	}
	d.Wake.Gateways = append(d.Wake.Gateways, g)
}

var errNotHTTPS = errors.New("write an https:// URL, like https://wake.example.org:8443")

// ParseWakeOrigin reads the URL of a gateway.
func ParseWakeOrigin(text string) (origin.Origin, error) {
	o, err := origin.Parse(text)
	if err == nil && !o.Secure() {
		err = errNotHTTPS
	}
	return o, err
}

// ParseWakeRelay reads the URL of a relay, and gives it the usual path if it has none.
func ParseWakeRelay(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.User != nil || u.RawQuery != "" {
		return "", errNotHTTPS
	}
	o, err := origin.Of(u)
	if err != nil || !o.Secure() {
		return "", errNotHTTPS
	}
	if u.Path == "/" {
		u.Path = ""
	}
	return o.String() + cmp.Or(u.EscapedPath(), ohttp.RelayPath), nil
}

// deriveWake fills in the defaults that depend on other keys.
func (d *draft) deriveWake() {
	w := &d.Wake
	if w.Listen == "" {
		return
	}
	if w.Dir == "" && d.StorageKeyFile != "" {
		w.Dir = filepath.Join(filepath.Dir(d.StorageKeyFile), "wake")
	} else if d.valueOf("wake-dir").isEmpty() {
		d.valueOf("wake-listen").fail(errors.New("it needs wake-dir; set that too"))
	}
	if !d.valueOf("wake-origin").isEmpty() {
		return
	}
	host, port, _ := net.SplitHostPort(w.Listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = strings.Trim(d.BaseURL.Host(), "[]")
	}
	var err error
	if w.Origin, err = ParseWakeOrigin("https://" + net.JoinHostPort(host, port)); err != nil {
		d.valueOf("wake-listen").fail(errors.New("it names no host and port that a client could call; set wake-origin too"))
	}
}
