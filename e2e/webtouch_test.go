package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func testInboxByTouch(t *testing.T, browser chromium) {
	in := newInstallation(t)
	in.start()
	var requests atomic.Int64
	failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "PUT")
		if r.Method != http.MethodOptions {
			requests.Add(1)
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(failing.Close)
	b := newPhoneTab(t, browser)
	b.prepare(virtualTime)
	b.open(in.baseURL)
	b.subscribe("home")
	b.goTo("All messages")
	in.post("/home", "one")
	in.post("/home", "two")
	const wide = "Open the garage door and the gate for me"
	in.post("/home", "door", fmt.Sprintf("Actions: http, %s, %s, clear=true; http, Put, %[2]s, method=PUT; http, Echo, %s/echo", wide, failing.URL, in.baseURL))
	b.expectTexts("door", "two", "one")

	// The tap that closes the menu presses nothing else.
	const firstCross = `document.querySelector('.card > button')`
	for _, under := range []string{firstCross, fmt.Sprintf("control(%q)", wide)} {
		_, y := b.locate(under)
		var x float64
		_, _ = fmt.Sscan(b.read(under+`.getBoundingClientRect().right - 10`), &x)
		b.click("Menu, 3 unread")
		b.expect(`document.querySelector('nav').getBoundingClientRect().right < `+fmt.Sprint(x)+` && texts(':popover-open .brand')`, "tacet")
		b.pressAt(x, y)
		b.expect(`texts(':popover-open')`, "")
	}
	b.click(wide)
	b.see("hides its answer, so it may have failed")
	b.click("Put")
	b.see("answered 500")
	b.click("Echo")
	b.see("answered 200")
	b.expectUnread("door", "two", "one")
	if n := requests.Load(); n != 2 {
		t.Errorf("two actions were pressed, and made %d requests", n)
	}

	// Both taps carry a time, so that a busy machine cannot part them.
	x, y := b.locate(firstCross)
	now := time.Now()
	b.tapAt(x, y, now)
	b.expectTexts("two", "one")
	b.tapAt(x, y, now.Add(150*time.Millisecond))
	b.click("Undo")
	b.expectUnread("door", "two", "one")
	b.press(firstCross)
	b.press(firstCross)
	b.see("2 messages removed")
	b.click("Undo")
	b.expectUnread("door", "two", "one")

	expectSounds(in, b)
	expectFocusToStayInSight(in, b)
}

func expectSounds(in *installation, b tab) {
	b.read(`(start => OscillatorNode.prototype.start = function (at) { window.tones++; start.call(this, at); })(OscillatorNode.prototype.start, window.tones = 0)`)
	expectChimes := func(text, priority string, want int) {
		b.t.Helper()
		b.skip(3 * time.Second)
		in.post("/home", text, "Priority: "+priority)
		b.see(text)
		b.expect(`tones / 2`, fmt.Sprint(want))
	}
	expectChimes("before any choice", "5", 0)
	b.goTo("Settings")
	b.choose("Play a sound for", "High priority and above")
	b.goTo("home")
	expectChimes("too low", "3", 0)
	expectChimes("high enough", "4", 1)
	b.option("Mute")
	b.goTo("All messages")
	expectChimes("while muted", "5", 1)
	b.expect(`document.title + texts('#menu b') + ', ' + texts('.muted b')`, "tacet, 1 unread")
	b.goTo("home")
	b.option("Unmute")
	expectChimes("heard again", "5", 2)
}

// expectFocusToStayInSight goes back up a long page by keyboard, under the header and a banner.
func expectFocusToStayInSight(in *installation, b tab) {
	for i := range 12 {
		in.post("/home", fmt.Sprint("filler ", i))
	}
	b.see("filler 11")
	in.kill()
	b.see("Offline")
	b.read(`(document.querySelector('.card:last-child > button').focus(), true)`)
	for range 20 {
		b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
		b.expect(`document.activeElement.getBoundingClientRect().top >= document.querySelector('.banner').getBoundingClientRect().bottom`, "true")
	}
}
