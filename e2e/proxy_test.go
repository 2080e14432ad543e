package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
	"go.yaml.in/yaml/v3"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/sunup"
)

// Proxies connect from 127.0.0.1. Other loopback addresses play the rest of the world.
const vpnNetwork, vpnHost, strangerHost = "127.0.8.0/24", "127.0.8.2", "127.0.9.2"

// A proxyStarter runs a real proxy with the shipped settings, changing only
// addresses and leaving out TLS.
type proxyStarter func(s *sandbox, front, back string) *process

func TestProxyTraefik(t *testing.T) { testProxy(t, startTraefik) }
func TestProxyNginx(t *testing.T)   { testProxy(t, startNginx) }
func TestProxyCaddy(t *testing.T)   { testProxy(t, startCaddy) }

func testProxy(t *testing.T, start proxyStarter) {
	t.Parallel()
	const refusal = `{"code":40390`
	front := freeAddress(t)
	in := startAppliance(t, func(in *installation) {
		in.setenv("TACET_BASE_URL=http://"+front, "TACET_BEHIND_PROXY=true", "TACET_PROXY_TRUSTED_HOSTS=127.0.0.1",
			"TACET_PRIVATE_NETWORKS="+vpnNetwork, "TACET_PUBLIC_ACCESS=pushes")
	})
	direct, topic := in.baseURL, newEndpointTopic()
	proxy := start(newSandbox(t), front, strings.TrimPrefix(direct, "http://"))
	in.baseURL, in.client = "http://"+front, clientAt(strangerHost)
	proxy.await("a route to tacet", func() bool { return in.client.answers(in.baseURL + "/v1/health") })

	ask := func(method, url string, header http.Header, body string, status int, beginning string) {
		t.Helper()
		got, err := in.client.do(method, url, header, strings.NewReader(body))
		must.Succeed(t, err)
		if got.status != status || !strings.HasPrefix(string(got.body), beginning) {
			t.Errorf("%s %s: got %d %s, want %d %s", method, url, got.status, got.body, status, beginning)
		}
	}
	gateway := in.baseURL + "/_matrix/push/v1/notify"
	ask("GET", gateway, http.Header{}, "", 200, `{"unifiedpush":{"gateway":"matrix"}}`)
	ask("GET", in.endpoint(topic), http.Header{}, "", 200, `{"unifiedpush":{"version":1}}`)

	// Each push must be read before the next is sent, so a buffer would stall this.
	streams := subscribeFromVPN(in, topic)
	expect := func(text string) {
		t.Helper()
		for form, receive := range streams {
			if got := receive().Message; !strings.Contains(got, text) {
				t.Errorf("the %s stream gave %q, want %q", form, got, text)
			}
		}
	}
	in.push(topic, "plain")
	expect("plain")
	ask("POST", in.baseURL+"/"+topic, http.Header{"Ttl": {"60"}}, "web push", 201, "")
	expect("web push")
	notification := fmt.Sprintf(`{"notification":{"event_id":"$e","room_id":"!r:x","devices":[{"pushkey":%q}]}}`, in.endpoint(topic))
	ask("POST", gateway, http.Header{}, notification, 200, `{"rejected":[]}`)
	expect(`"event_id":"$e"`)

	// An autopush channel takes pushes from anywhere, and its socket is inside.
	token := in.deviceToken("sunup")
	distributor := sunup.DialWith(t, &websocket.Dialer{NetDialContext: dialerAt(vpnHost).DialContext}, in.baseURL+"/v1/autopush/"+token).Hello("")
	channel := distributor.Register(1, "").PushEndpoint
	ask("POST", channel, http.Header{}, "to a channel", 201, "")
	ask("DELETE", channel+"/"+distributor.Expect("to a channel").Version, http.Header{}, "", 204, "")
	ask("GET", in.baseURL+"/v1/autopush/"+token, http.Header{}, "", 403, refusal)

	// The right password does not help outside, nor does naming an address inside.
	for _, claim := range []string{"", vpnHost, vpnHost + ", 127.0.0.1"} {
		header := pushUser.header()
		if claim != "" {
			header.Set("X-Forwarded-For", claim)
			header.Set("X-Real-Ip", vpnHost)
			header.Set("Forwarded", "for="+vpnHost)
		}
		for _, path := range []string{"/json?poll=1", "/json?poll=1&up=1", "/ws", "/auth"} {
			ask("GET", in.baseURL+"/"+topic+path, header, "", 403, refusal)
			ask("GET", direct+"/"+topic+path, header, "", 403, refusal)
		}
		ask("POST", in.baseURL+"/alerts", header, "not a push", 403, refusal)
	}

	// A lost backend is what makes a proxy write to its error log.
	in.stop()
	ask("POST", in.endpoint(topic), http.Header{}, "lost", 502, "")
	ask("POST", channel, http.Header{}, "lost", 502, "")
	proxy.signal(syscall.SIGTERM)
	proxy.wait()
	if found := findMarkers(proxy.output(), topic, token, channel[strings.LastIndex(channel, "/")+1:], vpnHost, strangerHost); len(found) > 0 {
		t.Errorf("the proxy logged %q", found)
	}
}

func dialerAt(host string) *net.Dialer {
	return &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(host)}}
}

func clientAt(host string) client {
	c := newClient(nil)
	c.http.Transport.(*http.Transport).DialContext = dialerAt(host).DialContext
	return c
}

// subscribeFromVPN opens both of Android's streams, and returns a reader for each.
func subscribeFromVPN(in *installation, topic string) map[string]func() event {
	t, url := in.t, in.baseURL+"/"+topic
	t.Helper()
	dialer := websocket.Dialer{NetDialContext: dialerAt(vpnHost).DialContext, HandshakeTimeout: patience}
	socket, upgrade, err := dialer.Dial("ws"+strings.TrimPrefix(url, "http")+"/ws", pushUser.header())
	must.Succeed(t, err)
	defer upgrade.Body.Close()
	p := &phone{t: t, socket: socket}
	t.Cleanup(p.disconnect)
	_, err = p.read() // the open event
	must.Succeed(t, err)

	request, err := http.NewRequest(http.MethodGet, url+"/json", nil)
	must.Succeed(t, err)
	request.Header = pushUser.header()
	response, err := clientAt(vpnHost).http.Do(request)
	must.Succeed(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := json.NewDecoder(response.Body)
	return map[string]func() event{"WebSocket": p.receive, "JSON": func() (next event) {
		for next.Kind != "message" {
			must.Succeed(t, lines.Decode(&next))
		}
		return next
	}}
}

func startTraefik(s *sandbox, front, back string) *process {
	program := peerProgram(s.t, "traefik")
	routes := s.write("routes.yml", shipped(s.t, "compose/routes.yml", "tacet:2586", back, "tuwunel:6167", freeAddress(s.t)))
	var stack struct {
		Services map[string]struct{ Command []string }
	}
	must.Succeed(s.t, yaml.Unmarshal(shipped(s.t, "compose/compose.yml", "/etc/traefik/routes.yml", routes, "address=:443", "address="+front), &stack))
	// Without these it asks for no certificate.
	flags := slices.DeleteFunc(stack.Services["traefik"].Command, func(flag string) bool { return strings.Contains(flag, "acme") })
	s.setenv("PUSH_HOST=127.0.0.1", "MATRIX_HOST=matrix.example.org")
	// At a stop it would wait ten seconds for the phone to hang up.
	return launch(s.t, s.command(program, append(flags, "--entryPoints.https.transport.lifeCycle.graceTimeOut=100ms")...))
}

func startNginx(s *sandbox, front, back string) *process {
	program := peerProgram(s.t, "nginx")
	s.write("tacet.conf", shipped(s.t, "proxy/nginx.conf", "127.0.0.1:2586", back))
	// Both logs are on around the snippet, as they are in a distribution's settings.
	settings := s.write("nginx.conf", fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; error_log stderr warn; events {}
		http {
			access_log /dev/stdout;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			server { listen %s; include tacet.conf; }
		}`, front))
	args := []string{"-e", "stderr", "-p", s.dir, "-c", settings}
	outputOf(s.t, s.command(program, append(args, "-t")...))
	return launch(s.t, s.command(program, args...))
}

func startCaddy(s *sandbox, front, back string) *process {
	program := peerProgram(s.t, "caddy")
	s.write("Caddyfile", shipped(s.t, "proxy/Caddyfile",
		"\tlog {", "\tadmin off\n\tauto_https off\n\tlog {",
		"push.example.org {", "http://"+front+" {\n\tbind 127.0.0.1",
		"127.0.0.1:2586", back))
	outputOf(s.t, s.command(program, "validate", "--config", "Caddyfile"))
	return launch(s.t, s.command(program, "run", "--config", "Caddyfile"))
}
