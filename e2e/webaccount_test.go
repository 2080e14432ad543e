package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func testInboxAccountAndPush(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	service := in.startPushService()
	in.start("--enable-signup")
	b := newTab(t, browser)
	app := service.newBrowser("/ann")
	b.standInForPushService(in.baseURL, app.subscription)

	b.open(in.baseURL + "/login")
	b.click("Sign up")
	b.submit("User name", webAdmin.name, "Password", webUser.password, "Password again", "mistyped")
	b.see("The two passwords differ")
	b.submit("Password again", webUser.password)
	b.see("That user already exists")
	b.submit("User name", webUser.name)
	b.openSettings()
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

	b.openSettings()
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
	worker := b.serviceWorker(in.baseURL)
	worker.deliver(service.receive(app))
	const shown = `navigator.serviceWorker.ready.then(r => r.getNotifications()).then(all => all.map(n => [n.title, n.body, n.data].join('|')))`
	b.expect(shown, "🔔 <b>Door</b>|Somebody rang|/news")
	in.request(http.MethodDelete, "/news/door", "", ann)
	b.expect(shown, "")

	// The page was loaded at /news, and has moved since.
	worker.deliver(`{"message":{"id":"a","time":1,"topic":"news","message":"here"}}`)
	worker.clickNotification("focus")
	b.expect(`location.pathname + ' ' + texts('h1')`, "/news news")
	b.expect(shown, "")
	worker.deliver(`{"message":{"id":"b","time":1,"topic":"news","message":"there","click":"https://example.org/a"}}`)
	worker.clickNotification("open https://example.org/a")

	// A muted topic is not pushed, so the next push is of the other one.
	b.click("news")
	b.read(`(fetch => window.fetch = (path, options) => fetch(path, options).finally(() => window.registered ||= path === '/v1/webpush'))(fetch)`)
	b.option("Mute")
	b.expect(`window.registered`, "true")
	in.post("/news", "muted", ann)
	in.post("/news2", "heard", ann)
	if pushed := service.receive(app); !strings.Contains(pushed, "heard") {
		t.Errorf("the next push is %s", pushed)
	}
	b.openSettings()

	in.post("/news", "kept in the browser", ann)
	b.expect(storedTexts+`.then(texts => texts.includes('kept in the browser'))`, "true")
	b.click("Log out")
	b.read(`control('Log in')`)
	in.expectBrowsers(0)
	b.expect(storedTexts, "")
	b.expect(`/news|tk_/.test(JSON.stringify(localStorage)) + ' ' + sessionStorage.subscribed`, "false undefined")
	if account := in.request(http.MethodGet, "/v1/account", "", ann); strings.Contains(string(account), "tk_") {
		t.Errorf("a token has outlived the logout: %s", account)
	}
}

// openSettings waits for the two parts that come late, and would move a button from under the mouse.
func (b tab) openSettings() {
	b.t.Helper()
	b.goTo("Settings")
	b.see("Background notifications")
	b.expect(`texts('.rows .badge')`, "this browser")
}
