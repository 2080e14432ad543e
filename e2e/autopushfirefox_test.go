package e2e

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// newFirefoxHost returns an installation with a device, and the prefs of a Firefox that is that
// device. Senders use HTTPS. Firefox does not know the test's authority, so it uses the plain port.
func newFirefoxHost(t *testing.T) (in *installation, plainURL string, prefs map[string]any) {
	t.Helper()
	in = newAppliance(t)
	plainURL = in.baseURL
	in.enableHTTPS()
	return in, plainURL, map[string]any{
		"dom.push.serverURL": "ws" + strings.TrimPrefix(plainURL, "http") + "/v1/autopush/" + in.deviceToken("laptop"),

		"dom.push.testing.allowInsecureServerURL":  true,
		"remote.prefs.recommended":                 false, // they switch push off
		"dom.push.retryBaseInterval":               200,   // milliseconds
		"permissions.default.desktop-notification": 1, "dom.push.testing.ignorePermission": true, "alerts.useSystemBackend": false,
		"network.manage-offline-status": false, "datareporting.policy.dataSubmissionEnabled": false, "termsofuse.bypassNotification": true,
		"browser.aboutwelcome.enabled": false, "browser.preonboarding.enabled": false, "browser.shell.checkDefaultBrowser": false,
	}
}

// A pushSite is a web site whose service worker reports the text of each push.
type pushSite struct {
	t         *testing.T
	url       string
	decrypted chan string
}

func startPushSite(t *testing.T) pushSite {
	site := pushSite{t: t, decrypted: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/worker.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, `onpush = e => e.waitUntil(fetch('/decrypted', {method: 'POST', body: e.data?.text() ?? '(empty)'}));`)
		case "/decrypted":
			text, _ := io.ReadAll(r.Body)
			site.decrypted <- string(text)
		default:
			_, _ = io.WriteString(w, "<!doctype html><title>A site</title>")
		}
	}))
	t.Cleanup(server.Close)
	site.url = server.URL
	return site
}

// expect takes the texts in any order, since Firefox decrypts pushes side by side.
func (s pushSite) expect(texts ...string) {
	s.t.Helper()
	awaited := make(map[string]bool)
	for _, text := range texts {
		awaited[text] = true
	}
	for len(awaited) > 0 {
		select {
		case got := <-s.decrypted:
			if !awaited[got] {
				s.t.Fatalf("the service worker got %q, want one of %v", got, awaited)
			}
			delete(awaited, got)
		case <-time.After(patience):
			s.t.Fatalf("the service worker did not get %v", awaited)
		}
	}
}

func newVAPIDKeys() vapidKeys {
	key := must.Get(ecdh.P256().GenerateKey(rand.Reader))
	return vapidKeys{base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes()), base64.RawURLEncoding.EncodeToString(key.Bytes())}
}

func TestAutopushFirefoxDecryptsPushes(t *testing.T) {
	t.Parallel()
	in, _, prefs := newFirefoxHost(t)
	app, site, home, keys := newWebPushApp(t), startPushSite(t), newSandbox(t), newVAPIDKeys()
	app.setenv("NODE_EXTRA_CA_CERTS=" + in.certificate.CA)
	send := func(signer vapidKeys, coding, text string, status int) {
		t.Helper()
		if got := app.send(webPushMessage{Text: text, TTL: 600, Coding: coding, Keys: signer}); got.Status != status {
			t.Fatalf("the push %q got %d, want %d", text, got.Status, status)
		}
	}
	in.start()
	f := startFirefox(t, home, prefs)
	f.open(site.url)
	subscription, err := f.evaluate(`navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready)
		.then(r => r.pushManager.subscribe({userVisibleOnly: true, applicationServerKey: '` + keys.Public + `'})).then(JSON.stringify)`)
	must.Succeed(t, err)
	must.Succeed(t, json.Unmarshal([]byte(subscription), &app.subscription))
	if !strings.HasPrefix(app.subscription.Endpoint, in.baseURL+"/v1/push/") {
		t.Fatalf("Firefox has the subscription %s", subscription)
	}

	send(newVAPIDKeys(), "aes128gcm", "under another key", http.StatusUnauthorized)
	send(keys, "aes128gcm", "the standard's coding", http.StatusCreated)
	send(keys, "aesgcm", "the draft's coding", http.StatusCreated)
	send(keys, "aes128gcm", "", http.StatusCreated)
	site.expect("the standard's coding", "the draft's coding", "(empty)")
	in.awaitStored(0)

	f.quit()
	send(keys, "aes128gcm", "while it was closed", http.StatusCreated)
	send(keys, "aesgcm", "before the kill", http.StatusCreated)
	in.kill()
	in.start()
	f = startFirefox(t, home, prefs)
	f.open(site.url)
	site.expect("while it was closed", "before the kill")
	in.awaitStored(0)

	in.kill()
	in.start()
	send(keys, "aes128gcm", "it came back by itself", http.StatusCreated)
	site.expect("it came back by itself")

	f.expect(`navigator.serviceWorker.ready.then(r => r.pushManager.getSubscription()).then(s => s.unsubscribe())`, "true")
	in.server.await("the endpoint to be gone", func() bool { return in.pushTo(app.subscription.Endpoint, "") == http.StatusGone })
}

func TestAutopushServesTheInboxInFirefox(t *testing.T) {
	t.Parallel()
	in, plainURL, prefs := newFirefoxHost(t)
	in.setenv("NTFY_WEB_ROOT=/", "NTFY_WEB_PUSH_FILE=push.db", "NTFY_WEB_PUSH_EMAIL_ADDRESS=admin@example.org",
		"NTFY_WEB_PUSH_PUBLIC_KEY="+vapidPublicKey, "NTFY_WEB_PUSH_PRIVATE_KEY="+vapidPrivateKey,
		"TACET_WEB_PUSH_HOSTS="+strings.TrimPrefix(in.baseURL, "https://"), "SSL_CERT_FILE="+in.certificate.CA, "NTFY_AUTH_ACCESS=*:news:rw")
	in.start()
	f := startFirefox(t, newSandbox(t), prefs)
	press := func(label string) {
		t.Helper()
		f.expect(`[...document.querySelectorAll('button:not(.item)')].find(e => e.textContent === '`+label+`').click()`, "")
	}
	in.post("/news", "earlier")
	f.open(plainURL + "/news")
	f.expect(`document.querySelector('.card .text').textContent`, "earlier")
	press("Subscribe")
	f.expect(`localStorage['tacet.topics']`, `["news"]`)
	f.expect(`document.querySelector('a[href="/settings"]').click()`, "")
	press("Turn on…")
	press("Turn on")
	f.expect(`document.body.textContent.includes('On. This browser is notified')`, "true")

	f.open(plainURL + "/v1/invite/") // another page of the site, so that the inbox is closed
	in.post("/news", "Somebody rang", "Title: Door")
	f.expect(`navigator.serviceWorker.getRegistration().then(r => r.getNotifications()).then(all => all.map(n => n.title + ': ' + n.body))`, "Door: Somebody rang")
}
