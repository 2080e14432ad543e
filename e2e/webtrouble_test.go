package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

// skipUntil moves the page's clock in steps until a text is shown.
func (b tab) skipUntil(step time.Duration, text string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`document.body.innerText.includes(%q) || !skip(%d)`, text, step.Milliseconds()), "true")
}

func testInboxInTrouble(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	in.setenv("NTFY_AUTH_DEFAULT_ACCESS=read-write", "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=", "NTFY_VISITOR_REQUEST_LIMIT_REPLENISH=1h")
	in.start()
	b := newPhoneTab(t, browser)
	b.prepare(virtualTime)
	b.open(in.baseURL)
	b.subscribe("first")
	in.post("/first", "kept")
	b.expectTexts("kept")
	b.expect(`navigator.serviceWorker.controller.state`, "activated")

	resume := in.hang()
	b.skipUntil(20*time.Second, "Offline")
	b.open(in.baseURL + "/first")
	b.expectTexts("kept")
	resume()
	b.expectConnection("live")

	// The server's clock stands almost still, so these have only its burst of 60 requests.
	for i := range 25 {
		b.expect(fmt.Sprintf(`import('/static/inbox/topics.js').then(({subscribe}) => subscribe('topic%d')).then(() => skip(3000))`, i), "true")
	}
	in.post("/topic24", "the last one")
	b.goTo("All messages")
	b.skipUntil(5*time.Second, "the last one")
	b.expect(`texts('#connection')`, "")

	for in.client.answers(in.baseURL + "/first/auth") {
		continue // which uses up the rest
	}
	b.open(in.baseURL)
	b.see("The server asks for a pause")
	b.expect(`texts('#connection').includes('Offline')`, "false")
}

func testInboxLogins(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	in.setenv("NTFY_ENABLE_RESERVATIONS=true", "NTFY_ATTACHMENT_CACHE_DIR=files")
	in.start()
	in.addWebUser()
	ann, root := loginOf(webUser), loginOf(webAdmin)
	b := newPhoneTab(t, browser)
	b.prepare(virtualTime)
	b.open(in.baseURL)

	b.goTo("Subscribe")
	b.submit("Topic", "news")
	b.see("It takes a login to read this topic")
	b.click("Log in")
	b.logIn(webUser)
	b.expect(`texts('.filter button:not([hidden])') + texts('h1')`, "Subscribe|news")
	b.press(`document.querySelector('.filter button')`)
	b.click("Topic options")
	b.expect(`Boolean(control('Reserve…'))`, "false")
	b.click("Close")

	// A topic says when it is closed, and comes back by itself.
	b.goTo("All messages")
	in.post("/news", "before", ann)
	b.expectTexts("before")
	in.request(http.MethodDelete, "/v1/users/access", `{"username":"ann","topic":"news*"}`, root)
	b.see("No messages arrive from news: your account has no access")
	in.post("/news", "meanwhile", root)
	in.grantNews()
	b.skipUntil(31*time.Second, "meanwhile")
	b.expect(`texts('#connection')`, "")
	b.expectTexts("meanwhile", "before")

	in.request(http.MethodPost, "/v1/tiers", `{"code":"pro","limits":{"messages":100,"reservations":1,"attachment_total_size":9999,`+
		`"attachment_file_size":9999,"attachment_expiry_duration":999,"attachment_bandwidth":999999}}`, root)
	in.request(http.MethodPut, "/v1/users", `{"username":"ann","tier":"pro"}`, root)
	b.open(in.baseURL + "/mine")
	b.see("This topic is closed")
	b.option("Reserve…")
	b.choose("Access", "Everyone can read")
	b.click("Save")
	b.see("All quiet")
	in.expectAnswer(http.MethodGet, "/mine/auth", nil, "", http.StatusOK, "")

	in.request(http.MethodDelete, "/v1/account/token", "", "Authorization: Bearer "+b.read(`JSON.parse(localStorage['tacet.login']).token`))
	b.see("Your login has expired or was revoked")
	b.click("Go on without a login")
	b.expect(`location.pathname`, "/mine")

	// The message waits for the login, with its file.
	b.click("Publish")
	b.attach(in.write("plan.txt", []byte("a plan")))
	b.submit("Message", "a draft", "Title", "Kept")
	b.click("Log in")
	b.logIn(webUser)
	b.expect(`texts('dialog > h2')`, "Publish")
	b.click("Send")
	b.expect(`texts('.card :is(h2, .text, [download] span)')`, "Kept|a draft|plan.txt")

	b.goTo("Settings")
	b.click("Change: reservation of mine")
	b.choose("Access", "Give up the reservation")
	b.click("Save")
	b.see("mine is no longer reserved")
	in.expectAnswer(http.MethodGet, "/mine/auth", nil, "", http.StatusForbidden, "")

	b.expect(`navigator.serviceWorker.controller.state`, "activated")
	in.stop()
	b.see("Offline")
	b.click("Log out")
	b.see("the login stays valid until you revoke “Chrome on")
	b.click("Log out anyway")
	b.expect(`texts('nav a span')`, "All messages|Settings|Log in")
	b.expect(storedTexts, "")
}
