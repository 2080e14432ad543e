package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// storedTexts are those of the messages in the page's database.
const storedTexts = `new Promise(resolve => indexedDB.open('tacet').onsuccess = ({target: {result: db}}) =>
	db.transaction('records').objectStore('records').getAll().onsuccess = ({target: {result}}) => (db.close(), resolve(result.flatMap(m => m.message ?? []))))`

// goTo presses an item of the navigation, which on a phone is in the menu.
func (b tab) goTo(name string) {
	b.t.Helper()
	if b.touch {
		b.press(`document.querySelector('#menu')`)
	}
	b.press(fmt.Sprintf(`[...document.querySelectorAll('nav .item')].find(e => e.querySelector('span')?.textContent === %q || e.textContent === %[1]q)`, name))
}

func (b tab) subscribe(topic string) {
	b.t.Helper()
	b.goTo("Subscribe")
	b.submit("Topic", topic)
	b.expect(`location.pathname`, "/"+topic)
}

func (b tab) option(name string) { b.t.Helper(); b.click("Topic options"); b.click(name) }

func (b tab) expectUnread(want ...string) {
	b.t.Helper()
	b.expect(`texts('.unread .text')`, strings.Join(want, "|"))
}

func (b tab) logIn(user account) {
	b.t.Helper()
	b.submit("User name", user.name, "Password", user.password)
}

func testInboxKeeping(t *testing.T, browser chromium) {
	in := newInstallation(t)
	in.setenv("NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1")
	in.start()
	b := newPhoneTab(t, browser)

	// This is what the first release kept.
	b.open(in.baseURL + "/v1/health")
	b.read(`Object.assign(localStorage, {'tacet.topics': '["pager"]', 'tacet.inbox': JSON.stringify({cursor: null, caughtUp: [], emojis: [], messages: [
		{id: 'old1', time: 1, event: 'message', topic: 'pager', message: 'old', read: true}, {id: 'old2', time: 2, event: 'message', topic: 'pager', message: 'missed'}]})})`)
	b.open(in.baseURL)
	b.expectTexts("missed", "old")
	in.post("/pager", "urgent", "Priority: 5")
	b.expectUnread("urgent", "missed")
	b.expect(`localStorage['tacet.inbox'] + texts('#menu b')`, "undefined2")

	for i := range 1000 {
		in.post("/chatty", fmt.Sprint("line ", i))
	}
	b.open(in.baseURL + "/chatty")
	b.see("line 999")
	b.press(`document.querySelector('.filter button')`)
	b.click("Show older")
	b.expect(`document.querySelectorAll('.card').length`, "200")

	// Ten times as many would take long to publish. They push out only their own topic's oldest.
	b.expect(storedTexts+`.then(texts => texts.length)`, "1003")
	b.read(`import('/static/inbox/messages.js').then(({apply}) => Array.from({length: 9005}, (_, i) =>
		apply({id: 'made' + i, time: 2e9, event: 'message', topic: 'chatty', message: 'made ' + i})).length)`)
	b.see("made 9004")
	b.expect(storedTexts+`.then(texts => texts.length)`, "10003")
	b.open(in.baseURL + "/chatty")
	b.fill("Search the messages", "line 0")
	b.see("line 990")
	const oldest = `import('/static/inbox/messages.js').then(({messagesOf}) => messagesOf('chatty').at(-1).message)`
	b.expect(oldest, "line 5")
	b.option("Fetch again")
	b.see("5 messages fetched again")
	b.expect(oldest, "line 0")
	b.click("Unsubscribe")
	b.click("Unsubscribe")
	b.expectUnread("urgent", "missed")
	b.expect(storedTexts+`.then(texts => texts.sort())`, "missed,old,urgent")

	expectWindowsToShare(in, b, newTab(t, browser))
}

// expectWindowsToShare needs the first to show all messages, which are three of pager.
func expectWindowsToShare(in *installation, first, second tab) {
	second.open(in.baseURL)
	in.post("/pager/door", "shut")
	in.request(http.MethodDelete, "/pager/door", "")
	in.post("/pager/door", "open")
	second.expectUnread("open", "urgent", "missed")

	first.fill("Search the messages", "urg")
	first.click("Mark these read")
	second.expectUnread("open", "missed")
	first.open(in.baseURL)
	first.click("Mark all read")
	first.press(`document.querySelectorAll('.card > button')[1]`)
	first.open(in.baseURL)
	for _, b := range []tab{first, second} {
		b.expectTexts("open", "missed", "old")
		b.expectUnread()
	}

	first.goTo("pager")
	first.option("Clear")
	second.expectTexts()
	first.click("Undo")
	second.expectTexts("open", "missed", "old")
	first.option("Clear")
	first.option("Fetch again")
	second.expectTexts("open", "urgent")

	first.option("Rename…")
	first.submit("Name", "<b>On call</b>")
	second.expect(`texts('.card header a')`, "<b>On call</b>|<b>On call</b>")
	first.expect(`texts('h1')`, "<b>On call</b>")
}

func testInboxFollowsTheAccount(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	in.setenv("NTFY_AUTH_DEFAULT_ACCESS=read-write")
	in.start("--enable-signup")
	phone := newPhoneTab(t, browser)
	phone.open(in.baseURL)
	phone.subscribe("x7random")
	in.post("/x7random", "never stored", "Cache: no")
	phone.expectTexts("never stored")
	phone.option("Rename…")
	phone.submit("Name", "Garden")
	phone.goTo("Log in")
	phone.click("Sign up")
	phone.see("move into the account")
	phone.submit("User name", webUser.name, "Password", webUser.password, "Password again", webUser.password)
	phone.expect(`location.pathname + ' ' + texts('h1')`, "/x7random Garden")
	phone.expectTexts("never stored")
	phone.goTo("All messages")
	for _, text := range []string{"one", "two", "three"} {
		in.post("/x7random", text)
	}
	phone.expectUnread("three", "two", "one")
	phone.fill("Search the messages", "two")
	phone.click("Mark these read")

	laptop := newTab(t, browser.apart(t))
	laptop.open(in.baseURL + "/login")
	laptop.logIn(webUser)
	laptop.expectTexts("three", "two", "one")
	laptop.expectUnread("three", "one")
	laptop.goTo("Garden")
	phone.expect(`document.title`, "tacet")
	laptop.option("Rename…")
	laptop.submit("Name", "Shed")
	phone.expect(`texts('.card header a')`, "Shed")
	in.expectAnswer(http.MethodGet, "/v1/account", webUser.header(), "", http.StatusOK, `"topic":"x7random","display_name":"Shed"`)

	laptop.openSettings()
	laptop.expect(`texts('.rows > li').match(/Chrome on \w+, [^|]*\d:\d\d[^|]*last used/g).length`, "2")
	laptop.choose("Play a sound for", "Urgent ones")
	phone.goTo("Settings")
	phone.expect(`box('Play a sound for').value`, "5")
}
