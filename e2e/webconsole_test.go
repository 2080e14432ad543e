package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/skip2/go-qrcode"

	"github.com/tacet-push/tacet/internal/must"
)

// withConsole returns the installation as it looks on admin-listen.
func (in *installation) withConsole() *installation {
	address, console := freeAddress(in.t), *in
	in.setenv("TACET_ADMIN_LISTEN=" + address)
	console.baseURL = "http://" + address
	return &console
}

func (b tab) logInToConsole(url string) {
	b.t.Helper()
	b.open(url)
	b.submit("User name", webAdmin.name, "Password", webAdmin.password)
}

// expectWholeWords waits until the page fits the window, with no ordinary word split over two lines.
func (b tab) expectWholeWords() {
	b.t.Helper()
	b.expect(`(() => {
		const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), split = [];
		for (let text; text = walker.nextNode();) for (const word of text.data.matchAll(/\b[a-z]{2,14}\b/gi)) {
			range.setStart(text, word.index);
			range.setEnd(text, word.index + word[0].length);
			if (range.getClientRects().length > 1) split.push(word[0]);
		}
		return document.documentElement.scrollWidth > document.documentElement.clientWidth ? 'too wide' : split.join();
	})()`, "")
}

func testConsole(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	withTunnel(in)
	in.setenv("NTFY_AUTH_ACCESS=*:up*:write-only", "TACET_MATRIX_PAYLOAD=full", "TACET_PUBLIC_ACCESS=all")
	service, console := in.startPushService(), in.withConsole()
	in.start()
	b := newTab(t, browser)
	b.logInToConsole(console.baseURL)

	b.click("Invite a phone")
	b.submit("Name", "bob-phone", "Shared topics", "family, alerts")
	link := b.read(`box('Link').textContent`)
	b.expect(`document.querySelector('.qr path').getAttribute('d').replaceAll('h1v1h-1z', '')`, darkCells(t, link))
	in.expectAnswer(http.MethodPost, "/v1/invite/status", http.Header{}, claimOf(link), http.StatusOK, `"accepted":false`)
	b.click("Done")
	b.click("Devices")
	b.click("Withdraw bob-phone")
	b.click("Withdraw")
	b.see("No devices yet")
	b.click("Add device")
	b.submit("Name", "pixel")
	pixel := account{"pixel", b.read(`box('Password').textContent`)}
	file := b.read(`decodeURIComponent(control('Save as a file').href.split(',')[1])`)
	_, profile, hasLogin := strings.Cut(file, "# User: pixel\n# Password: "+pixel.password+"\n")
	if !hasLogin {
		t.Fatalf("the saved file lacks the login:\n%s", file)
	}
	b.expect(`document.querySelector('.qr path').getAttribute('d').replaceAll('h1v1h-1z', '')`, darkCells(t, profile))
	b.do(chromedp.KeyEvent(kb.Escape))
	b.see("This cannot be shown again")
	b.click("Done")
	b.see("It has never connected")
	endpoint := newEndpointTopic()
	phone := in.connectPhoneVia(bringUp(t, file), pixel, endpoint, "all")
	b.expect(`texts('.rows .badge')`, "connected")

	b.click("Diagnosis")
	b.submit("Endpoint or topic", in.endpoint(endpoint))
	b.see("Tracing an endpoint with 1 open stream")
	b.read(fmt.Sprintf(`document.querySelectorAll('[name=endpoint]')[1].value = %q`, endpoint))
	b.click("Send")
	phone.receiveUntil("A test from the console of tacet")
	b.expect(`/accepted a push.*sent \w+ to pixel/.test(texts('.trace div'))`, "true")
	b.read(fmt.Sprintf(`document.querySelectorAll('[name=endpoint]')[1].value = %q`, "https://old.example.org/"+endpoint))
	b.click("Send")
	b.see("a real push to it is dropped")
	b.click("Run checks")
	b.see("As found on")

	b.click("Users and rules")
	b.click("Add user")
	b.submit("Name", webUser.name, "Password", webUser.password)
	b.click("Add rule: ann")
	b.submit("Topics", "news*")
	b.expectNoDialog()
	b.submit("User", "ann", "Topic", "newsletter")
	b.see("ann may read and write newsletter: the rule news* of ann decides.")
	b.click("Edit: ann")
	b.submit("New password", webUser.password)
	b.see("The password of ann is changed. Its tokens stay valid")
	b.click("Add token: ann")
	b.submit("Label", "<i>job</i>")
	token := http.Header{"Authorization": {"Bearer " + b.read(`box('Token').textContent`)}}
	b.click("Done")
	in.expectAnswer(http.MethodPost, "/v1/webpush", token, service.newBrowser("/ann").order("news"), http.StatusOK, "")
	in.expectAnswer(http.MethodPost, "/news", token, "text", http.StatusOK, "")
	in.server.await("the wake", func() bool { return in.wakes("browser", "sent") == 1 })
	b.click("Revoke: token <i>job</i>")
	b.click("Revoke")
	b.expectNoDialog()
	in.expectAnswer(http.MethodPost, "/news", token, "text", http.StatusUnauthorized, "")
	in.expectBrowsers(0)
	b.click("Remove: rule news* of ann")
	b.click("Remove")
	b.see("ann may not use newsletter")

	b.click("Diagnosis")
	b.expect(`/server version .* is running/.test(texts('.findings li')) && /accepted a push/.test(texts('.trace div'))`, "true")
	b.click("Audit trail")
	b.expect(`/device pixel added.*root · console/.test(texts('.rows li'))`, "true")

	b.click("Who learns what")
	b.see("which can be text, sender and room name")
	b.see("A browser's vendor")
	b.expect(`texts('.party h2').includes('ntfy relay')`, "false")

	b.click("Overview")
	b.expect(`/^Streams1 open\|Pushes1 in all\|Other messages1 in all\|Median≤ .* ms.*unauthorized \(40101\)1 in all\|sent1 in all$/.test(texts('.legend li'))`, "true")
	b.click("Devices")
	b.press(`document.querySelector('[data-name=pixel] summary')`)
	b.click("Remove: pixel")
	b.see("the homeserver deletes its pushers")
	b.click("Remove")
	b.expect(`texts('.panel:not([hidden]) h2') + ': ' + texts('.phone button')`, "1 removed device: Release")
	b.click("Users and rules")
	b.expect(`texts('.user h2').includes('ann') && !texts('.user h2').includes('pixel')`, "true")
	b.read(`(real => window.fetch = (path, options) =>
		path.endsWith('list-devices') ? Promise.resolve(new Response('out of order', {status: 503})) : real(path, options))(fetch)`)
	b.see("Out of order. What is shown may be out of date.")
	b.click("Log out root")
	b.see("tacet user add --role=admin")
	b.submit("User name", webUser.name, "Password", webUser.password)
	b.see("the console is for admins")
}

// testConsoleInTrouble changes the rules, and hangs and restarts the server, behind the page's back.
func testConsoleInTrouble(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	console := in.withConsole()
	in.start()
	ann := in.addHealthPhone("ann")
	in.connectPhone(ann.account, ann.endpoint+","+ann.topic, "none").listen()
	in.run("token", "add", "--label=backups", "--expires=1h", "root")
	b := newTab(t, browser)
	b.prepare(virtualTime)
	b.do(chromedp.EmulateViewport(320, 700))
	b.logInToConsole(console.baseURL)
	// soon hurries the page's timers until an expression holds.
	soon := func(expression string) { t.Helper(); b.expect(`(`+expression+`) || !skip(1000)`, "true") }
	goTo := func(view string) { t.Helper(); b.read(fmt.Sprintf(`location.hash = %q`, view)) }

	b.see("a homeserver has no login, and so may not push")
	in.run("access", "everyone", "up*", "write-only")
	b.skip(30 * time.Second)
	soon(`texts('.verdict h2') === 'No fault found'`)

	const strokes = `document.querySelector('.chart').querySelectorAll('.line').length`
	b.expect(strokes+` > 0`, "true")
	in.server.signal(syscall.SIGSTOP)
	defer in.server.signal(syscall.SIGCONT)
	soon(`texts('.stale .banner').startsWith('The server does not answer')`)
	b.skip(5 * time.Second)
	in.server.signal(syscall.SIGCONT)
	b.expect(strokes+` > 1 && !texts('.banner')`, "true")

	goTo("#devices/ann")
	b.click("Trace: ann")
	b.see("Tracing all the endpoints of ann")
	b.click("Test: ann")
	b.see("the phone has confirmed it")
	in.run("device", "add", "aaron")
	in.stop()
	b.see("Trying again")
	b.expect(`document.activeElement.ariaLabel`, "Test: ann")
	goTo("#access")
	in.start()
	soon(`texts('.user h2').includes('aaron')`)
	b.read(`(control('Add token: root').focus(), skip(2 * 3600e3))`)
	soon(`texts('.user .badge').includes('expired')`)
	b.expect(`document.activeElement.ariaLabel`, "Add token: root")
	b.expectWholeWords()

	goTo("#diagnosis")
	soon(`texts('.tracing output').startsWith('Tracing') && texts('.trace div').includes('the trace has begun again')`)
	in.push(ann.endpoint, "hello")
	b.see("a push of 5 bytes from someone with no login")
	b.click("Stop")
	b.see("The trace was stopped")
	b.expectWholeWords()
}

// darkCells lists those of a text's QR code, as the console draws them.
func darkCells(t *testing.T, text string) string {
	t.Helper()
	code, err := qrcode.New(text, qrcode.Low)
	must.Succeed(t, err)
	var cells strings.Builder
	for y, row := range code.Bitmap() {
		for x, dark := range row {
			if dark {
				fmt.Fprintf(&cells, "M%d %d", x, y)
			}
		}
	}
	return cells.String()
}

func TestWebConsoleIsOnlyForAdminsInside(t *testing.T) {
	t.Parallel()
	in := newWebInstallation(t)
	withTunnel(in)
	in.setenv("TACET_PUBLIC_ACCESS=all")
	console := in.withConsole()
	in.start()
	in.addWebUser()
	device, file := in.addDevice("laptop")
	inside := *in
	inside.baseURL, inside.client.http = in.baseURL+"/v1/console", &http.Client{Transport: &http.Transport{DialContext: bringUp(t, contentOf(t, file))}}

	const operation = "/v1/admin/list-users"
	for _, door := range []*installation{console, &inside} {
		door.expectAnswer(http.MethodGet, "", nil, "", http.StatusOK, "tacet console")
		door.expectAnswer(http.MethodGet, "/static/console/main.js", nil, "", http.StatusOK, "import")
		door.expectAnswer(http.MethodPost, operation, webAdmin.header(), "{}", http.StatusOK, `"Name":"ann"`)
		door.expectAnswer(http.MethodPost, operation, nil, "{}", http.StatusUnauthorized, "")
		door.expectAnswer(http.MethodPost, operation, webUser.header(), "{}", http.StatusForbidden, "for admins")
		door.expectAnswer(http.MethodPost, operation, device.header(), "{}", http.StatusForbidden, "for admins")
		for name, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://example.org"} {
			header := webAdmin.header()
			header.Set(name, value)
			door.expectAnswer(http.MethodPost, operation, header, "{}", http.StatusForbidden, "cross-origin")
		}
		for _, method := range []string{http.MethodOptions, http.MethodPost} {
			reply, err := door.client.do(method, door.baseURL+operation, webAdmin.header(), strings.NewReader("{}"))
			if must.Succeed(t, err); reply.header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s on the console is open to other sites", method)
			}
		}
	}
	for _, path := range []string{"/v1/console/", "/static/console/main.js"} {
		in.expectAnswer(http.MethodGet, path, webAdmin.header(), "", http.StatusNotFound, "")
	}
	for _, path := range []string{operation, "/v1/console" + operation} {
		in.expectAnswer(http.MethodPost, path, webAdmin.header(), "{}", http.StatusNotFound, "")
	}
}
