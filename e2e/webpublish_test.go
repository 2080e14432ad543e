package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
)

// hang stops the server without closing its sockets, until resume is called.
func (in *installation) hang() (resume func()) {
	server := in.server
	server.signal(syscall.SIGSTOP)
	resume = func() { server.signal(syscall.SIGCONT) }
	in.t.Cleanup(resume)
	return resume
}

func (b tab) attach(path string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
}

func testInboxPublishing(t *testing.T, browser chromium) {
	in := newInstallation(t)
	in.setenv("NTFY_ATTACHMENT_CACHE_DIR=files", "NTFY_ENABLE_METRICS=true", "NTFY_MESSAGE_SIZE_LIMIT=2K")
	in.start()
	b := newPhoneTab(t, browser)
	b.prepare(virtualTime)
	b.open(in.baseURL + "/notes")

	// Neither an escape, an encoded word nor a file's type changes what was typed.
	const typed, title = "see C:\\new\\notes.txt\n\\\\nas\\n *now*", "=?UTF-8?Q?a?="
	b.click("Publish")
	b.attach(in.write("notes.md", []byte("# Notes")))
	b.submit("Message", typed, "Title", title)
	b.expectTexts(typed)
	b.click("Publish")
	b.submit("Message", typed, "Title", title)
	b.expectTexts(typed, typed)
	b.expect(`texts('.card h2')`, title+"|"+title)

	b.click("Publish")
	b.submit("Message", " \n", "Title", "Only a title")
	b.see("Write a message, or choose a file")
	b.submit("Message", strings.Repeat("ä", 1024), "Title", "Long")
	b.see("and a message at most 2,047")
	for _, leave := range []func(){func() { b.do(chromedp.KeyEvent(kb.Escape)) }, func() { b.click("Close") }} {
		leave()
		b.see("Discard this message?")
		b.do(chromedp.KeyEvent(kb.Escape))
		b.expect(`texts('dialog > h2')`, "Publish")
	}
	b.click("Attach the text as a file")
	b.click("Send")
	b.expect(`texts('.card:first-child [download]')`, "message.txt2 KiB")

	b.click("Publish")
	b.attach(in.write("icon.png", in.request(http.MethodGet, "/static/inbox/icon.png", "")))
	b.click("Send")
	b.click("Enlarge icon.png")
	b.expect(`document.querySelector('dialog img').offsetHeight > 600`, "true")
	b.click("Close")

	expectDelayLinkAndButtons(in, b)
	expectSendingToStop(in, b)
}

func expectDelayLinkAndButtons(in *installation, b tab) {
	b.click("Publish")
	b.press(`document.querySelector('summary')`)
	b.click("Add a button")
	b.choose("What it does", "Sends a request")
	b.choose("Method", "PUT")
	b.fill("Label", `Shut, "now"`, "URL", "https://example.org/door", "Body", "a;b", "Topic", "later", "Message", "in an hour", "Link", "https://example.org/a")
	b.submit("Delay", "soon")
	b.see("Invalid delay")
	b.submit("Delay", "1h")
	b.see("Scheduled for")
	var m struct {
		Time    int64
		Click   string
		Actions []broker.Action
	}
	raw := in.request(http.MethodGet, "/later/json?poll=1&sched=1", "")
	must.Succeed(b.t, json.Unmarshal(raw, &m))
	if time.Until(time.Unix(m.Time, 0)) < 50*time.Minute || m.Click != "https://example.org/a" || len(m.Actions) != 1 {
		b.t.Fatalf("the scheduled message is %s", raw)
	}
	if a := m.Actions[0]; strings.Join([]string{a.Action, a.Label, a.Method, a.URL, a.Body}, " ") != `http Shut, "now" PUT https://example.org/door a;b` {
		b.t.Errorf("its action is %+v", a)
	}
}

// expectSendingToStop has a file that is larger than the sockets' buffers.
func expectSendingToStop(in *installation, b tab) {
	const failures = "ntfy_messages_published_failure"
	failed := in.wakeSeries(failures)
	b.click("Publish")
	b.attach(in.write("large.bin", make([]byte, 14<<20)))
	resume := in.hang()
	b.submit("Topic", "cancelled")
	b.see("of 14 MiB")
	b.click("Cancel")
	b.see("Cancelled. Nothing was sent")
	resume()
	in.server.await("the upload to fail", func() bool { return in.wakeSeries(failures) > failed })
	if stored := in.request(http.MethodGet, "/cancelled/json?poll=1", ""); len(stored) > 0 {
		b.t.Errorf("a cancelled upload was published: %s", stored)
	}
	b.click("Cancel")
	b.click("Discard")
	b.expectNoDialog()

	b.click("Publish")
	in.hang()
	b.submit("Message", "into the void", "Title", "Hello")
	b.skipUntil(20*time.Second, "The server did not answer, but may still")
	b.expect(`box('Message').value`, "into the void")
	b.click("Cancel")
	b.click("Discard")
}
