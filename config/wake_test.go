package config

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
)

var wakeDefaults = Wake{
	Triggers: ratelimit.Rate{Burst: 6, Replenish: 10 * time.Second}, Registrations: ratelimit.Rate{Burst: 1000, Replenish: time.Minute},
	Connections: ratelimit.Rate{Burst: 120, Replenish: 500 * time.Millisecond}, AllConnections: ratelimit.Rate{Burst: 10000, Replenish: 2 * time.Millisecond},
}

var (
	testPin      = strings.Repeat("12", 32)
	testOHTTPKey = "010020" + strings.Repeat("34", 32) + "000400010003"
)

const testGateway = "wake-dir: wake\npush-apps: [{id: a, fcm: {key-file: a.json}}]\n"

func TestWakeKeysReachTheirFields(t *testing.T) {
	got := mustLoad(t, invocation{file: testGateway + `
auth-file: auth.db
wake-listen: :8443
wake-origin: HTTPS://Wake.example.org:443/
wake-trigger-limit-burst: 1
wake-trigger-limit-replenish: 1s
wake-registration-limit-burst: 2
wake-registration-limit-replenish: 2s
wake-address-limit-burst: 3
wake-address-limit-replenish: 3s
wake-connection-limit-burst: 4
wake-connection-limit-replenish: 4s
wake-exempt-hosts: 192.0.2.1
wake-gateways:
  - {origin: "https://a.example.org", pin: ` + testPin + `}
  - {origin: "https://b.example.org", relay: "https://relay.example.org/", ohttp-key: ` + testOHTTPKey + `, window: 0}
`}.command(t)).Wake
	rate := func(n int) ratelimit.Rate { return ratelimit.Rate{Burst: n, Replenish: time.Duration(n) * time.Second} }
	want := Wake{
		Listen: ":8443", Dir: "wake", Origin: must.Get(origin.Parse("https://wake.example.org")), Exempt: networks("192.0.2.1/32"),
		Triggers: rate(1), Registrations: rate(2), Connections: rate(3), AllConnections: rate(4),
		Gateways: []WakeGateway{
			{Origin: must.Get(origin.Parse("https://a.example.org")), Pin: must.Get(komms.ParsePin(testPin)), Window: 10 * time.Second},
			{Origin: must.Get(origin.Parse("https://b.example.org")), Relay: "https://relay.example.org/ohttp", Key: must.Get(ohttp.ParseConfig(testOHTTPKey))},
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func TestGatewayAloneOpensNoOtherPort(t *testing.T) {
	for more, want := range map[string]bool{"": false, "listen-http: '-'\ncache-file: c": false, "listen-http: :8080": true, "cache-file: c": true} {
		got, err := LoadForServing(invocation{file: testGateway + "wake-listen: 127.0.0.1:8443\n" + more}.command(t))
		if err != nil || got.HasBroker() != want || got.Wake.Origin.String() != "https://127.0.0.1:8443" {
			t.Errorf("with %q: %+v, %v", more, got, err)
		}
	}
}

func TestWakeMistakes(t *testing.T) {
	gateways := func(items string) string {
		return "auth-file: a\nwake-gateways: [" + strings.NewReplacer("HERE", "origin: 'https://a.example.org'", "PIN", testPin, "KEY", testOHTTPKey).Replace(items) + "]"
	}
	for file, want := range map[string]string{
		testGateway + "wake-listen: :8443":                                   "set wake-origin too",
		testGateway + "wake-listen: 0.0.0.0:8443":                            "set wake-origin too",
		"wake-listen: 127.0.0.1:8443":                                        "it needs wake-dir",
		"wake-listen: 127.0.0.1:8443\nwake-dir: w":                           "it needs push-apps",
		gateways("{HERE, pin: PIN}")[len("auth-file: a\n"):]:                 "it needs auth-file",
		gateways("{HERE}"):                                                   "it needs pin, or relay",
		gateways("{HERE, pin: PIN, ohttp-key: KEY}"):                         "need each other",
		gateways("{HERE, pin: PIN0}"):                                        "64 hexadecimal digits",
		gateways("{HERE, relay: 'http://r.example.org', ohttp-key: KEY}"):    "https:// URL",
		gateways("{HERE, relay: 'https://r.example.org', ohttp-key: KEY00}"): "key configuration",
		gateways("{origin: 'http://a.example.org', pin: PIN}"):               "https:// URL",
		gateways("{HERE, pin: PIN}, {HERE, pin: PIN}"):                       "the same origin",
	} {
		if _, err := Load(invocation{file: file}.command(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", file, err, want)
		}
	}
}

func TestAGatewayBesideABrokerTakesItsFolderAndHost(t *testing.T) {
	c := mustLoad(t, invocation{file: "base-url: https://push.example.org\ncache-file: /data/cache.db\nwake-listen: :8443\npush-apps: {id: a, fcm: {key-file: k}}"}.command(t))
	if c.Wake.Dir != "/data/wake" || c.Wake.Origin.String() != "https://push.example.org:8443" || !c.HasBroker() {
		t.Errorf("got %+v", c.Wake)
	}
}
