package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var webUser, webAdmin = account{"ann", "pässword"}, account{"root", "secret"}

// TestWebPages shares one browser. Each installation has an origin, and so storage, of its own.
func TestWebPages(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	for name, test := range map[string]func(*testing.T, chromium){
		"inbox": testInbox, "markup": testInboxMarkup, "account": testInboxAccountAndPush, "console": testConsole,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, browser)
		})
	}
}

// newWebInstallation has the two accounts, of which the user may use news*.
func newWebInstallation(t *testing.T) *installation {
	t.Helper()
	in := newInstallation(t)
	in.setenv("NTFY_AUTH_FILE=auth.db", "NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_ENABLE_LOGIN=true", "NTFY_ENABLE_METRICS=true",
		"NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1", "NTFY_AUTH_USERS=root:"+passwordHash(t, webAdmin)+":admin")
	return in
}

func (in *installation) addWebUser() {
	in.t.Helper()
	in.request(http.MethodPost, "/v1/users", fmt.Sprintf(`{"username":"ann","hash":%q}`, passwordHash(in.t, webUser)), loginOf(webAdmin))
	in.request(http.MethodPost, "/v1/users/access", `{"username":"ann","topic":"news*","permission":"rw"}`, loginOf(webAdmin))
}

func loginOf(user account) string { return basicLogin(user.name + ":" + user.password) }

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
	in.setenv("NTFY_CACHE_FILE=cache.db", "NTFY_ATTACHMENT_CACHE_DIR=files", "NTFY_WEB_ROOT=home")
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
	b.expect(`location.pathname + ' ' + [...new Set(texts('.card header a').split('|'))]`, "/app alerts")
}

// markdownFuzz is the first of some seeded texts that makes anything but harmless nodes.
const markdownFuzz = `import('/static/inbox/markdown.js').then(({markdown}) => {
	const pieces = ['*', '**', '_', '~~', '~~~', '\x60', '[', '![', '](', ')', '(', '<', '>', '\\', '\n', '\r', '\n> ', '\n- ', '\n1. ', '\n# ', '  ',
		'a', 'http://127.0.0.1/', 'JavaScript:a', '<b>', '\u2028'];
	let seed = 1;
	const piece = () => pieces[(seed = seed * 48271 % 2147483647) % pieces.length];
	const harmless = 'p, h3, hr, pre, code, em, strong, del, ul, ol, li, blockquote, a[href^="http:"], button, button *';
	return [...pieces.map(p => p.repeat(1000)), ...Array.from({length: 500}, () => Array.from({length: 30}, piece).join(''))].find(text => {
		const parent = document.createElement('div');
		parent.append(...markdown(text));
		return parent.querySelector(':not(' + harmless + ')');
	});
})`

func testInboxMarkup(t *testing.T, browser chromium) {
	in := newInstallation(t)
	in.start()
	picture := in.request(http.MethodGet, "/static/inbox/icon.png", "")
	var requests atomic.Int64
	var last atomic.Value
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		last.Store(fmt.Sprint(r.Method, " ", r.URL.Path, " referrer=", r.Referer(), " login=", r.Header.Get("Authorization")))
		requests.Add(1)
		_, _ = w.Write(picture)
	}))
	t.Cleanup(other.Close)
	expectRequest := func(n int64, want string) {
		t.Helper()
		if requests.Load() != n || last.Load() != want+" referrer= login=" {
			t.Errorf("request %d to the other host was %v, want %d to be %s", requests.Load(), last.Load(), n, want)
		}
	}

	markup := `<img src=` + other.URL + `/x onerror=window.ran=1><script>window.ran=1</script>`
	quoted, _ := json.Marshal(markup)
	fill := strings.NewReplacer("MARKUP", string(quoted), "INNER", markup, "OTHER", other.URL).Replace
	in.post("/", fill(`{"topic":"news","title":MARKUP,"message":MARKUP,"tags":[MARKUP,"constructor"],"click":"javascript:window.ran=1",
		"icon":"OTHER/icon.png","attach":"OTHER/photo.png?\"><b>","filename":MARKUP,"actions":[
		{"action":"view","label":MARKUP,"url":"javascript:window.ran=1"},{"action":"copy","label":MARKUP,"value":MARKUP},
		{"action":"http","label":"Open the door","url":"OTHER/door","body":MARKUP}]}`))
	b := newTab(t, browser)
	b.open(in.baseURL + "/news")
	// Once each as title, text, tag and file name, and on two buttons.
	b.expect(fmt.Sprintf(`texts('.card').split(%s).length - 1`, quoted), "6")
	b.see("constructor")

	in.post("/", fill(`{"topic":"news","markdown":true,"message":"# Head\n**bold *both*** a_b_c `+"`<i>`"+` INNER\n\n`+
		`- [good](OTHER/a_(b))\n  1. nested\n- [bad](javascript:window.ran=1) [data](data:text/html,x)\n\n> ![chart](OTHER/chart.png)\n\n~~~\n**<b>**\n~~~"}`))
	const first = `document.querySelector('.card .text')`
	b.expect(`[...`+first+`.querySelectorAll(':not(button *, .emoji)')].map(e => e.localName).join(' ')`,
		"h3 p strong em code a ul li p a ol li p li p blockquote p button pre")
	b.expect(`control('good').href + ' ' + texts('.text pre')`, other.URL+"/a_(b) **<b>**")
	b.see("[bad](javascript:window.ran=1)")
	b.expect(`document.querySelectorAll('.card :is(img, script, b, i, iframe, a:not([href^="http://"]))').length + ' ' + window.ran`, "0 undefined")
	b.expect(markdownFuzz, "")
	if requests.Load() != 0 {
		t.Errorf("the other host got %v before any click", last.Load())
	}

	b.click("Load chart")
	b.expect(`document.querySelector('iframe:not([hidden])').offsetHeight`, "320")
	expectRequest(1, "GET /chart.png")
	b.click("Open the door")
	b.see("Sent to 127.0.0.1")
	expectRequest(2, "POST /door")
}

func testInboxAccountAndPush(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	service := in.startPushService()
	in.start()
	in.addWebUser()
	b := newTab(t, browser)
	app := service.newBrowser("/ann")
	deliver := b.standInForPushService(in.baseURL, app.subscription)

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
	b.click("Revoke <b>script</b>")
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
