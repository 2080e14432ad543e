package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// The sender's pair in RFC 8291.
const (
	vapidPublicKey  = "BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8"
	vapidPrivateKey = "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"
)

// A pushService is a browser vendor's, on loopback. The paths /gone, /busy and
// /moved answer as they say, and all others accept.
type pushService struct {
	t        *testing.T
	url      string
	accepted chan browserPush
}

type browserPush struct {
	path   string
	header http.Header
	body   []byte
}

func (in *installation) startPushService() *pushService {
	in.t.Helper()
	in.setenv("NTFY_WEB_PUSH_FILE=push.db")
	return startPushServiceFor(in.t, in)
}

// startPushServiceFor makes it the only one that these installations may call.
func startPushServiceFor(t *testing.T, callers ...*installation) *pushService {
	t.Helper()
	s := &pushService{t: t, accepted: make(chan browserPush, 100)}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, refuses := map[string]int{"/gone": http.StatusGone, "/busy": http.StatusBadGateway, "/moved": http.StatusTemporaryRedirect}[r.URL.Path]
		if body, _ := io.ReadAll(r.Body); !refuses {
			s.accepted <- browserPush{r.URL.Path, r.Header, body}
			status = http.StatusCreated
		}
		w.Header().Set("Location", "/followed")
		w.WriteHeader(status)
	}))
	files, err := testcert.Write(t.TempDir())
	must.Succeed(t, err)
	pair, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	must.Succeed(t, err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	t.Cleanup(server.Close)
	s.url = server.URL
	for _, in := range callers {
		in.setenv("SSL_CERT_FILE="+files.CA, "TACET_WEB_PUSH_HOSTS="+server.Listener.Addr().String(),
			"NTFY_WEB_PUSH_PUBLIC_KEY="+vapidPublicKey, "NTFY_WEB_PUSH_PRIVATE_KEY="+vapidPrivateKey, "NTFY_WEB_PUSH_EMAIL_ADDRESS=admin@example.org")
	}
	return s
}

func (s *pushService) newBrowser(path string) *webPushApp {
	app := newWebPushApp(s.t)
	app.subscription.Endpoint = s.url + path
	return app
}

// receive checks all that the service sees of the next push, which must be for
// this browser, and has the npm library decrypt it.
func (s *pushService) receive(app *webPushApp) string {
	s.t.Helper()
	var push browserPush
	select {
	case push = <-s.accepted:
	case <-time.After(patience):
		s.t.Fatal("no push came")
	}
	seen := fmt.Sprint(s.url+push.path, len(push.body), slices.Sorted(maps.Keys(push.header)), push.header["Ttl"], push.header["Urgency"])
	if want := app.subscription.Endpoint + "2816 [Authorization Content-Encoding Content-Length Content-Type Ttl Urgency] [43200] [high]"; seen != want {
		s.t.Fatalf("the service saw %s, want %s", seen, want)
	}
	token, key, _ := strings.Cut(strings.TrimPrefix(push.header.Get("Authorization"), "vapid t="), ", k=")
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) {
		point, _ := base64.RawURLEncoding.DecodeString(vapidPublicKey)
		return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	})
	if must.Succeed(s.t, err); key != vapidPublicKey || !claims.VerifyAudience(s.url, true) || claims.Subject != "mailto:admin@example.org" || time.Until(claims.ExpiresAt.Time) > 24*time.Hour {
		s.t.Errorf("VAPID has the key %s and the claims %+v", key, claims)
	}
	return app.runScript("decrypt.js", decryptScript, scriptInput{Subscription: app.subscription, PrivateKey: app.key.Bytes(), Ciphertext: push.body})
}

func (app *webPushApp) order(topics ...string) string {
	list, _ := json.Marshal(topics)
	keys := app.subscription.Keys
	return fmt.Sprintf(`{"endpoint":%q,"auth":%q,"p256dh":%q,"topics":%s}`, app.subscription.Endpoint, keys.Auth, keys.P256DH, list)
}

func (in *installation) expectBrowsers(n int) {
	in.t.Helper()
	line := fmt.Sprintf("\ntacet_browser_subscriptions %d\n", n)
	in.server.await(line, func() bool { return strings.Contains(string(in.request(http.MethodGet, "/metrics", "")), line) })
}

func TestWebBrowsersAreNotified(t *testing.T) {
	t.Parallel()
	in := newWebInstallation(t)
	service := in.startPushService()
	in.setenv("NTFY_LOG_LEVEL=trace")
	in.start()
	in.addWebUser()
	const name, text = "newsOfTheMarkedKind", "AMarkedMessageText"
	ann, root := loginOf(webUser), loginOf(webAdmin)
	app := service.newBrowser("/AMarkedEndpointPath")
	for _, app := range []*webPushApp{app, service.newBrowser("/gone"), service.newBrowser("/busy"), service.newBrowser("/moved")} {
		in.request(http.MethodPost, "/v1/webpush", app.order(name), ann)
	}
	in.stop()
	in.start()

	published := strings.TrimSpace(string(in.request(http.MethodPost, "/"+name, text, ann)))
	if got, want := service.receive(app), fmt.Sprintf(`{"event":"message","subscription_id":"%s/%s","message":%s}`, in.baseURL, name, published); got != want {
		t.Errorf("decrypted %s, want %s", got, want)
	}
	in.server.await("every outcome", func() bool { return in.wakes("browser", "later") > 0 && in.wakes("browser", "config") > 0 })
	in.expectBrowsers(3) // only the one that is gone has been erased

	in.request(http.MethodDelete, "/v1/users/access", `{"username":"ann"}`, root)
	in.post("/"+name, "while she may not read", root)
	in.server.await("three wakes to be withheld", func() bool { return in.wakes("browser", "suppressed") >= 3 })
	in.grantNews()
	in.post("/"+name+"?up=1", "for an app", root)
	in.post("/"+name, strings.Repeat("long", 1000), root)
	if got := service.receive(app); !strings.Contains(got, `longlong…"`) {
		t.Errorf("the next push is %s", got)
	}

	stored, err := os.ReadFile(in.path("push.db"))
	must.Succeed(t, err)
	if found := findMarkers(string(stored)+in.server.output(), name, text, "AMarkedEndpointPath", app.subscription.Keys.Auth); found != nil {
		t.Errorf("the file or the log holds %q", found)
	}
	in.request(http.MethodDelete, "/v1/users", `{"username":"ann"}`, root)
	in.expectBrowsers(0)
}

func TestWebBrowsersAreNotifiedByAnyNode(t *testing.T) {
	t.Parallel()
	nodes := newCluster(t, testpg.Database(t), 2, "NTFY_ENABLE_METRICS=true")
	service := startPushServiceFor(t, nodes...)
	startTogether(nodes)
	app := service.newBrowser("/app")
	nodes[0].request(http.MethodPost, "/v1/webpush", app.order("news"))
	nodes[0].request(http.MethodPost, "/v1/webpush", service.newBrowser("/gone").order("news"))
	nodes[1].expectBrowsers(2)

	for _, node := range []*installation{nodes[1], nodes[0]} {
		published := strings.TrimSpace(string(node.request(http.MethodPost, "/news", "through "+node.baseURL)))
		if got := service.receive(app); !strings.HasSuffix(got, `"message":`+published+"}") {
			t.Errorf("decrypted %s, want %s", got, published)
		}
		nodes[0].expectBrowsers(1) // the other node has learnt that one is gone
	}
	nodes[1].request(http.MethodDelete, "/v1/webpush", app.order())
	nodes[0].expectBrowsers(0)
	for _, node := range nodes {
		node.stop() // which sends whatever waits
	}
	if extra := len(service.accepted); extra > 0 {
		t.Errorf("%d pushes came twice", extra)
	}
}

func TestWebPushRoutesFollowNtfy(t *testing.T) {
	// Nothing is published, so neither server calls a push service.
	d := newDuet(t, 10, "NTFY_WEB_ROOT=/app", "NTFY_WEB_PUSH_FILE=push.db", "NTFY_WEB_PUSH_EMAIL_ADDRESS=admin@example.org",
		"NTFY_WEB_PUSH_PUBLIC_KEY="+vapidPublicKey, "NTFY_WEB_PUSH_PRIVATE_KEY="+vapidPrivateKey)
	const endpoint = "https://updates.push.services.mozilla.com/wpush/v2/a"
	order := func(endpoint, topics string) string {
		return fmt.Sprintf(`{"endpoint":%q,"auth":"BTBZMqHH6r4Tts7J_aSIgg","p256dh":%q,"topics":[%s]}`, endpoint, vapidPublicKey, topics)
	}
	d.same("GET /v1/config", "")
	d.same("GET /", "")
	d.same("GET /news?up=1", "")
	d.same("POST /v1/webpush", order(endpoint, `"news"`))
	d.refused(40038, "POST /v1/webpush", "text")
	d.refused(40038, "POST /v1/webpush", `{"endpoint":"`+endpoint+`"}`)
	d.refused(40039, "POST /v1/webpush", order("https://example.org/a", `"news"`))
	d.refused(40040, "POST /v1/webpush", order(endpoint, strings.Repeat(`"a",`, 50)+`"b"`))
	d.refused(40038, "DELETE /v1/webpush", "{}")
	d.differs("status 200", "40301", "DELETE /v1/webpush", `{"endpoint":"`+endpoint+`"}`)
}
