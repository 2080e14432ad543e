package doctor

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/server/admin"
)

const (
	behind    = "--behind-proxy"
	secure    = "--base-url=https://" + host
	loopback  = " --private-networks=127.0.0.0/8"
	vpn       = " --private-networks=10.8.0.0/24"
	tunnel    = "--wireguard-listen=:51820 --wireguard-endpoint=vpn.example.com:51820 --wireguard-address=" + publicAddress
	reading   = "/" + admin.ProbeTopic + "/"
	elsewhere = "198.20.0.2"
)

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func clockAt(now time.Time) func() time.Time { return func() time.Time { return now } }

// mute is a connection that ends before it says anything.
type mute struct{ io.ReadWriteCloser }

func (mute) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func TestFindings(t *testing.T) {
	proxied := func(f *fixture) { f.proxy() }
	anonymous := func(p acl.Permission) func(*fixture) {
		return func(f *fixture) { must.Succeed(f.t, f.access.SetRule(acl.Everyone, "up*", p)) }
	}
	free := func(bytes int64) func(*fixture) {
		return func(f *fixture) { f.FreeSpace = func(string) (int64, error) { return bytes, nil } }
	}
	for _, c := range []struct {
		name, flags string
		arrange     func(*fixture)
		want        string // one finding a line
	}{
		{"healthy", "", nil, ""},
		{"healthy proxy", behind, proxied, ""},
		{"healthy TLS", secure, func(f *fixture) { f.serveTLS() }, ""},
		{"private reading", vpn + " --public-access=pushes", nil, ""},
		{"healthy tunnel", tunnel, func(f *fixture) { f.dns["vpn.example.com"] = []string{elsewhere} }, ""},

		{"stopped", "", func(f *fixture) { f.Socket += "x" }, "fault server: no server is running"},
		{"no socket", "", func(f *fixture) { f.Socket = "" }, "unchecked server: *set cache-file"},
		{"other settings", "", func(f *fixture) {
			changed := *f.Settings
			changed.BaseURL, _ = origin.Parse("http://" + host + ":81")
			f.Settings = &changed
		}, "fault server: it runs with base-url http://push.example.test, but *:81"},

		{"no base-url", "--base-url=", nil, "fault base-url: base-url is not set"},
		{"plain HTTP", "--base-url=http://example.org", func(f *fixture) { f.dns["example.org"] = f.dns[host] }, "warning base-url: Element refuses"},
		{"no certificate", secure + " --acme-email=ann@example.org", func(f *fixture) { f.serveTLS(); f.noCertificate = "timeout" },
			"fault certificate: *timeout => *port 80"},
		{"no DNS", "", func(f *fixture) { clear(f.dns) }, "fault base-url: push.example.test does not resolve"},
		{"unreachable", "", func(f *fixture) { f.front.Close() }, "fault base-url: *connection refused"},
		{"bad gateway", "", func(f *fixture) { f.serve(status(502)) }, "fault base-url: *502 Bad Gateway"},
		{"expired", secure, func(f *fixture) { f.Now = clockAt(f.serveTLS().Add(time.Hour)) },
			"fault certificate: *has expired"},
		{"wrong name", "--base-url=https://example.org", func(f *fixture) { f.serveTLS(); f.dns["example.org"] = f.dns[host] },
			"fault certificate: *not example.org"},
		{"expiring", secure, func(f *fixture) { f.Now = clockAt(f.serveTLS().Add(-time.Hour)) }, "warning certificate: it expires soon\nfault clock"},

		{"no discovery", behind, func(f *fixture) { f.divert("/_matrix/", status(404)) }, "fault discovery: *404 Not Found*public gateway"},
		{"empty discovery", behind, func(f *fixture) { f.divert("/_matrix/", status(200)) }, "fault discovery: *200 OK and no gateway"},
		{"redirect", "", func(f *fixture) { f.serve(http.RedirectHandler(f.origin.URL+gatewayPath, http.StatusFound)) },
			`fault discovery: *redirected to "http://127.0.0.1`},
		{"another server", "", func(f *fixture) { f.front = newFixture(f.t).origin }, "fault origin: *leads to another server"},
		{"foreign pushes", "", func(f *fixture) {
			const body = `{"notification":{"devices":[{"pushkey":"https://old.example.com/upAbCdEf123456?up=1"}]}}`
			f.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, gatewayPath, strings.NewReader(body)))
		}, "fault origin: *not under base-url: 1 => *base-url-aliases"},

		{"buffering", behind, func(f *fixture) {
			f.Patience = 2 * time.Second
			f.proxy().ModifyResponse = func(r *http.Response) error {
				if r.StatusCode != http.StatusOK {
					return nil
				}
				whole, err := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(whole))
				return err
			}
		}, "fault stream: a proxy buffers*proxy_buffering off"},
		{"no upgrades", behind, func(f *fixture) { f.strip("Upgrade") }, "fault websocket: a proxy drops WebSocket upgrades*400"},
		{"no WebSocket route", behind, func(f *fixture) { f.divert(reading+"ws", status(403)) }, "fault websocket: *does not reach*403"},
		{"VPN-only route", behind, func(f *fixture) { f.divert(reading, status(403)) }, "unchecked stream: *VPN-only*403"},
		{"route that hangs up", behind, func(f *fixture) {
			f.divert(reading, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		}, "unchecked stream: *no answer"},
		{"broken route", behind, func(f *fixture) { f.divert(reading, status(502)) }, "fault stream: *does not reach*502"},

		{"hidden clients", behind, func(f *fixture) { f.strip("X-Forwarded-For") }, "fault clients: a proxy hides client addresses"},
		{"all inside", loopback, func(f *fixture) { f.strip("X-Forwarded-For") }, "fault clients: *everyone counts as inside"},
		{"perhaps NAT", "", func(f *fixture) { f.strip("X-Forwarded-For") }, "warning clients: a proxy or NAT"},
		{"header ignored", "", proxied, "fault clients: * => set behind-proxy: true"},
		{"untrusted proxy", behind + vpn + " --proxy-trusted-hosts=10.0.0.9", proxied, "fault clients: *add 127.0.0.1 to proxy-trusted-hosts"},
		{"no proxy", behind, nil, "warning clients: *can claim any address"},

		{"slow keepalive", "--keepalive-interval=77s", nil, "fault keepalive: keepalive-interval is 1m17s"},
		{"slow for a proxy", behind + " --websocket-keepalive-interval=3m", proxied, "warning keepalive: *3m0s*proxy_read_timeout"},
		{"slow with no proxy", "--websocket-keepalive-interval=3m", nil, ""},

		{"homeserver blocked", "", anonymous(acl.Deny), "fault access: *may not push* => tacet access everyone 'up*' write-only"},
		{"open reading", "", anonymous(acl.ReadWrite), "fault access: anyone can read up"},
		{"open inside", vpn, anonymous(acl.ReadWrite), "warning access: anyone inside the private network"},
		{"no accounts", "--auth-file=", nil, "fault access: there is no access control"},
		{"no reader", "", func(f *fixture) { must.Succeed(f.t, f.access.RemoveUser("ann")) }, "warning access: no account may read"},

		{"private address", "", func(f *fixture) { f.dns[host] = []string{publicAddress, "::ffff:100.64.1.2", "fd00::1"} },
			"warning homeserver: *100.64.1.2/32 to ip_range_whitelist*100.64.0.0/10 in ip_range_denylist\nwarning homeserver: *fd00::1/128*fc00::/7"},
		{"one address", tunnel, func(f *fixture) { f.dns["vpn.example.com"] = f.dns[host] }, ""},
		{"a tunnel for laptops", tunnel + " --public-device-access", func(f *fixture) {
			f.dns[host], f.dns["vpn.example.com"] = []string{publicAddress, elsewhere}, []string{elsewhere}
		}, ""},
		{"forwarded ports", tunnel + " --wireguard-forward=8448:127.0.0.1:8448", func(f *fixture) { f.dns["vpn.example.com"] = f.dns[host] },
			"warning wireguard: *as a local client"},
		{"round the tunnel", tunnel, func(f *fixture) { f.dns[host] = []string{elsewhere} },
			"fault wireguard: base-url resolves to 198.20.0.2, not to\nfault wireguard: wireguard-endpoint does not resolve"},
		{"two ways", tunnel, func(f *fixture) {
			f.dns = map[string][]string{host: {publicAddress, elsewhere}, "vpn.example.com": {elsewhere}}
		}, "warning wireguard: base-url also resolves to 198.20.0.2"},

		{"file mode", "", func(f *fixture) { must.Succeed(f.t, os.Chmod(f.Secrets[0], 0o640)) }, "fault files: *auth.db has mode 0640* => chmod 600"},
		{"before the build", "", func(f *fixture) { f.Built = time.Now().Add(time.Hour) }, "fault clock: *before this program was built"},
		{"skew", "", func(f *fixture) { f.Now = clockAt(time.Now().Add(-time.Hour)) }, "fault clock: it is 1h0m0s away"},
		{"disk full", "", free(3 * mebibyte), "fault disk: only 3 MiB"},
		{"disk tight", "", free(500 * mebibyte), "warning disk: 500 MiB"},
		{"unreadable file", "", func(f *fixture) { f.Secrets[1] = f.Secrets[0] + "/below" }, "unchecked files: *not a directory"},
		{"unreadable folder", "", func(f *fixture) { f.FreeSpace = func(string) (int64, error) { return 0, fs.ErrPermission } }, "unchecked disk"},
		{"unusable socket", "", func(f *fixture) { f.Socket = f.Secrets[0] + "/below" }, "fault server: * => run tacet doctor as the server's user"},
		{"open by default", "--auth-default-access=read-only", nil, "warning access: anyone can read the topics that have no rule"},
		{"open by a rule", "", func(f *fixture) { must.Succeed(f.t, f.access.SetRule(acl.Everyone, "*", acl.Read)) },
			"warning access: a rule lets anyone read the topics that match"},
		{"default closed by a rule", "--auth-default-access=read-only", func(f *fixture) { must.Succeed(f.t, f.access.SetRule(acl.Everyone, "*", acl.Deny)) }, ""},
		{"one public topic", "", func(f *fixture) { must.Succeed(f.t, f.access.SetRule(acl.Everyone, "news", acl.Read)) }, ""},
		{"no probe left", "", func(f *fixture) {
			for _, err := f.StartProbe(); err == nil; {
				_, err = f.StartProbe()
			}
		}, "unchecked stream: the server gave no probe"},
		{"events swallowed", behind, func(f *fixture) {
			f.proxy().ModifyResponse = func(r *http.Response) error {
				switch {
				case r.StatusCode == http.StatusSwitchingProtocols:
					r.Body = mute{r.Body.(io.ReadWriteCloser)}
				case strings.HasPrefix(r.Request.URL.Path, reading):
					r.Body = http.NoBody
				}
				return nil
			}
		}, "fault stream: *and no event\nfault websocket: *passes no event"},
		{"cache filling", "--cache-size-limit=100M", func(f *fixture) { f.stored = 91 * mebibyte }, "warning cache: messages take 91%"},
		{"cache full", "--cache-size-limit=100M", func(f *fixture) { f.stored = 100 * mebibyte }, "fault cache: messages take 100%"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, strings.Fields(c.flags)...)
			if c.arrange != nil {
				c.arrange(f)
			}
			f.expect(strings.FieldsFunc(c.want, func(r rune) bool { return r == '\n' })...)
		})
	}
}
