package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func (b tab) expectTexts(want ...string) {
	b.t.Helper()
	b.expect(`texts('.card .text')`, strings.Join(want, "|"))
}

func (b tab) expectConnection(want string) {
	b.t.Helper()
	b.expect(`document.body.dataset.connection`, want)
}

func testInbox(t *testing.T, browser chromium) {
	in := newInstallation(t)
	in.setenv("NTFY_CACHE_FILE=cache.db", "NTFY_ATTACHMENT_CACHE_DIR=files", "NTFY_WEB_ROOT=/my/inbox", "NTFY_ENABLE_METRICS=true")
	in.start()
	in.post("/alerts", "earlier")
	in.post("/backups", "before the subscription")
	b := newTab(t, browser)
	b.open(in.baseURL + "/backups")
	b.expectTexts("before the subscription")
	b.press(`document.querySelector('.filter button')`)
	b.expect(`texts('nav a span:not(.unseen)')`, "All messages|backups|Settings")

	in.post("/backups/job", "running", "Title: Nightly", "Priority: 5", "Tags: warning,db")
	b.expect(`texts('.card h2, .card .badge')`, "Urgent priority|⚠️Nightly|db")
	in.post("/backups/job", "finished")
	b.expectTexts("finished", "before the subscription")
	in.request(http.MethodDelete, "/backups/job", "")
	b.expectTexts("before the subscription")

	b.click("Subscribe")
	b.click("Random name")
	b.expect(`/^\w{20}$/.test(box('Topic').value)`, "true")
	b.submit("Topic", " alerts ")
	b.expectTexts("earlier")
	b.click("Publish")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{in.write("größe.png", in.request(http.MethodGet, "/static/inbox/icon.png", ""))}))
	b.submit("Message", "Grüße\nzwei", "Title", "Maß")
	b.expect(`texts('.card h2, .card [download] span') + document.querySelector('img.preview').naturalWidth`, "Maß|größe.png512")
	b.click("Publish")
	b.submit("Message", "typed", "Tags", "tada")
	b.expectTexts("🎉typed", "Grüße\nzwei", "earlier")

	b.do(chromedp.KeyEvent("/"))
	b.expect(`document.activeElement.type`, "search")
	b.fill("Search the messages", "ZWEI gru")
	b.expectTexts("Grüße\nzwei")
	b.click("backups")

	// A sleep shows only as a jump of the clock, and the stream is resumed from its place.
	b.read(`(([fetch, now]) => {
		window.fetch = (path, options) => (window.resumed = path, fetch(path, options));
		return Date.now = () => now() + 3600e3;
	})([fetch, Date.now])`)
	b.expect(`/^.alerts,backups.json.since=\w{12}$/.test(window.resumed)`, "true")

	// What is published while the page cannot reach the server arrives once, in order.
	b.read(`navigator.serviceWorker.ready`)
	if problems := devTools(b, page.GetInstallabilityErrors, cdp.Empty{}).InstallabilityErrors; len(problems) > 0 {
		t.Errorf("the inbox cannot be installed: %s", problems[0].ErrorID)
	}
	in.kill()
	b.see("Offline")
	unseen := *in
	unseen.baseURL = "http://" + freeAddress(t)
	unseen.start("--listen-http", strings.TrimPrefix(unseen.baseURL, "http://"))
	unseen.post("/backups", "missed 1")
	unseen.post("/backups", "missed 2")
	unseen.stop()
	in.start()
	b.expectTexts("missed 2", "missed 1", "before the subscription")
	b.expect(`texts('#connection')`, "")

	// With no server the page still opens, and resumes from what it kept.
	b.press(`document.querySelector('.card > button')`)
	in.stop()
	b.open(in.baseURL + "/my/inbox")
	b.see("All messages")
	b.open(in.baseURL + "/backups")
	b.expectConnection("offline")
	b.expectTexts("missed 1", "before the subscription")
	in.start()
	in.post("/alerts/state", "unread")
	b.expect(`document.title`, "(1) tacet")
	in.request(http.MethodPut, "/alerts/state/clear", "")
	b.expect(`document.title`, "tacet")
	b.expectTexts("missed 1", "before the subscription")

	b.click("Unsubscribe")
	b.click("Unsubscribe")
	b.expect(`location.pathname + ' ' + [...new Set(texts('.card header a').split('|'))]`, "/my/inbox alerts")

	expectTabsToShareAStream(in, b, newTab(t, browser))
}

// expectTabsToShareAStream needs the first tab to show all messages, and to have read those of its one topic, alerts.
func expectTabsToShareAStream(in *installation, first, second tab) {
	expectStreams := func(n int) {
		in.t.Helper()
		in.server.await(fmt.Sprint(n, " streams"), func() bool { return in.wakeSeries("ntfy_subscribers_total") == n })
	}
	const newest = `document.querySelector('.card .text').textContent + ', ' + document.querySelectorAll('.unread').length + ' unread'`
	second.open(in.baseURL + "/my/inbox")
	expectStreams(2) // side by side

	first.setVisible(false)
	first.expectConnection("resting")
	expectStreams(1)
	in.post("/alerts", "read in the second")
	second.see("read in the second")
	second.click("Mark all read")
	second.setVisible(false)
	in.post("/alerts", "while both are hidden")
	second.expect(`document.title`, "(1) tacet")
	first.expectConnection("resting")

	first.setVisible(true)
	second.expectConnection("resting")
	first.expect(newest, "while both are hidden, 1 unread")
	first.see("read in the second")
	expectStreams(1)

	first.open("about:blank")
	in.post("/alerts", "after the first has gone")
	second.expect(newest, "after the first has gone, 2 unread")
	expectStreams(1)
}
