package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"
)

func testInboxAccountAndPush(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	service := in.startPushService()
	in.start("--enable-signup")
	b := newTab(t, browser)
	app := service.newBrowser("/ann")
	deliver := b.standInForPushService(in.baseURL, app.subscription)

	b.open(in.baseURL + "/login")
	b.click("Sign up")
	b.submit("User name", webAdmin.name, "Password", webUser.password, "Password again", "mistyped")
	b.see("The two passwords differ")
	b.submit("Password again", webUser.password)
	b.see("That user already exists")
	b.submit("User name", webUser.name)
	b.click("Settings")
	b.see("Logged in as ann")
	b.click("Log out")
	b.read(`control('Subscribe to a topic')`)
	in.grantNews()

	b.open(in.baseURL + "/news")
	b.see("This topic is closed")
	b.press(`document.querySelector('.empty button')`)
	b.submit("User name", webUser.name, "Password", "wrong")
	b.see("The user name or password is wrong")
	b.submit("Password", webUser.password)
	b.see("All quiet")
	b.click("Subscribe")
	b.submit("Topic", "secret")
	b.see("Your account may not read this topic")
	b.submit("Topic", "news")
	b.expectNoDialog()
	in.request(http.MethodPost, "/v1/account/subscription", fmt.Sprintf(`{"base_url":%q,"topic":"news2"}`, in.baseURL), loginOf(webUser))
	b.read(`control('news2')`)

	b.click("Settings")
	b.click("New token")
	b.submit("Label", "<b>script</b>", "Topics", "news")
	token := http.Header{"Authorization": {"Bearer " + b.read(`box('Token').textContent`)}}
	in.expectAnswer(http.MethodGet, "/news/auth", token, "", http.StatusOK, "")
	in.expectAnswer(http.MethodGet, "/news2/auth", token, "", http.StatusForbidden, "")
	b.click("Done")
	b.click("Revoke: token <b>script</b>")
	b.click("Revoke")
	b.expectNoDialog()
	in.expectAnswer(http.MethodGet, "/news/auth", token, "", http.StatusUnauthorized, "")
	b.click("Change…")
	b.submit("Current password", webUser.password, "New password", "another", "New password again", "another")
	b.see("The password is changed")
	ann := loginOf(account{"ann", "another"})

	b.click("Turn on…")
	b.see("The vendor will learn")
	in.expectBrowsers(0)
	b.click("Turn on")
	b.see("On. This browser is notified")
	in.post("/news/door", "Somebody rang", "Title: <b>Door</b>", "Tags: bell", ann)
	deliver(service.receive(app))
	const shown = `navigator.serviceWorker.ready.then(r => r.getNotifications()).then(all => all.map(n => [n.title, n.body, n.data].join('|')))`
	b.expect(shown, "🔔 <b>Door</b>|Somebody rang|/news")
	in.request(http.MethodDelete, "/news/door", "", ann)
	b.expect(shown, "")

	// The page was loaded at /news, and has moved since.
	deliver(`{"message":{"id":"a","time":1,"topic":"news","message":"here"}}`)
	b.expect(shown, "news|here|/news")
	worker := b.serviceWorker(in.baseURL)
	worker.clickNotification("focus")
	b.expect(`location.pathname + ' ' + texts('h1')`, "/news news")
	b.expect(shown, "")
	deliver(`{"message":{"id":"b","time":1,"topic":"news","message":"there","click":"https://example.org/a"}}`)
	worker.clickNotification("open https://example.org/a")
	b.click("Settings")

	in.post("/news", "kept in the browser", ann)
	b.expect(`localStorage['tacet.inbox'].includes('kept in the browser')`, "true")
	b.click("Log out")
	b.read(`control('Log in')`)
	in.expectBrowsers(0)
	b.expect(`/news|tk_/.test(JSON.stringify(localStorage)) + ' ' + sessionStorage.subscribed`, "false undefined")
	if account := in.request(http.MethodGet, "/v1/account", "", ann); strings.Contains(string(account), "tk_") {
		t.Errorf("a token has outlived the logout: %s", account)
	}
}

// standInForPushService replaces the one part that needs a browser's vendor: the
// page is given this subscription, and deliver hands a push to the real worker.
func (b tab) standInForPushService(origin string, subscription webPushSubscription) (deliver func(text string)) {
	b.t.Helper()
	described, _ := json.Marshal(subscription)
	b.prepare(`if (window.PushManager) {
		PushManager.prototype.getSubscription = async () => sessionStorage.subscribed && {
			options: {applicationServerKey: Uint8Array.from(sessionStorage.subscribed.split(',')).buffer},
			toJSON: () => (` + string(described) + `),
			unsubscribe: async () => delete sessionStorage.subscribed,
		};
		PushManager.prototype.subscribe = function ({applicationServerKey}) {
			sessionStorage.subscribed = applicationServerKey.join();
			return this.getSubscription();
		};
	}`)
	_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: "granted", Origin: origin,
	})
	must(b.t, err)
	registration := sync.OnceValue(func() serviceworker.RegistrationID { return b.findRegistration(origin) })
	return func(text string) {
		b.t.Helper()
		devTools(b, serviceworker.DeliverPushMessage, serviceworker.DeliverPushMessageParams{Origin: origin, RegistrationID: registration(), Data: text})
	}
}

// findRegistration works once for a tab, which is told of the existing ones only when it first asks.
func (b tab) findRegistration(origin string) serviceworker.RegistrationID {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	updates := chromedp.Events(ctx, serviceworker.WorkerRegistrationUpdated)
	devTools(b, serviceworker.Enable, cdp.Empty{})
	for update, err := range updates {
		must(b.t, err)
		for _, r := range update.Registrations {
			if r.ScopeURL == origin+"/" {
				return r.RegistrationID
			}
		}
	}
	b.t.Fatal("no service worker is registered")
	return ""
}

// clickNotification clicks the one that is shown, in a worker. DevTools cannot do that, so the event is made
// here. Only a real one may raise or open a window, so the worker's wish to is recorded in their place.
func (b tab) clickNotification(want string) {
	b.t.Helper()
	b.expect(`registration.getNotifications().then(([notification]) => new Promise(resolve => {
		WindowClient.prototype.focus = () => 'focus';
		clients.openWindow = url => 'open ' + url;
		dispatchEvent(Object.assign(new NotificationEvent('notificationclick', {notification}), {waitUntil: resolve}));
	}))`, want)
}
