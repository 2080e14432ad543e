package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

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

func testConsole(t *testing.T, browser chromium) {
	in := newWebInstallation(t)
	withTunnel(in)
	in.setenv("NTFY_AUTH_ACCESS=*:up*:write-only", "TACET_MATRIX_PAYLOAD=full", "TACET_PUBLIC_ACCESS=all")
	service, console := in.startPushService(), in.withConsole()
	in.start()
	b := newTab(t, browser)
	b.open(console.baseURL)
	b.submit("User name", webAdmin.name, "Password", webAdmin.password)

	b.click("Devices")
	b.click("Invite")
	b.submit("Name", "bob-phone", "Shared topics", "family, alerts")
	link := b.read(`box('Link').textContent`)
	b.expect(`document.querySelector('.qr path').getAttribute('d').replaceAll('h1v1h-1z', '')`, darkCells(t, link))
	in.expectAnswer(http.MethodPost, "/v1/invite/status", http.Header{}, claimOf(link), http.StatusOK, `"accepted":false`)
	b.click("Done")
	b.click("Withdraw bob-phone")
	b.click("Withdraw")
	b.see("No devices yet")
	b.click("Add device")
	b.submit("Name", "pixel")
	pixel := account{"pixel", b.read(`box('Password').textContent`)}
	profile := b.read(`decodeURIComponent(control('Save as a file').href.split(',')[1])`)
	b.expect(`document.querySelector('.qr path').getAttribute('d').replaceAll('h1v1h-1z', '')`, darkCells(t, profile))
	b.click("Done")
	b.see("not connected")
	endpoint := newEndpointTopic()
	phone := in.connectPhoneVia(bringUp(t, profile), pixel, endpoint, "all")
	b.expect(`texts('.rows .badge')`, "connected")

	b.click("Diagnosis")
	b.submit("Endpoint or topic", in.endpoint(endpoint))
	b.see("Tracing an endpoint with 1 open streams")
	b.read(fmt.Sprintf(`document.querySelectorAll('[name=endpoint]')[1].value = %q`, endpoint))
	b.click("Send")
	phone.receiveUntil("A test from the console of tacet")
	b.expect(`/accepted a push.*sent \w+ to pixel/.test(texts('.trace div'))`, "true")
	b.click("Run checks")
	b.expect(`/server version .* is running/.test(texts('.findings li'))`, "true")

	b.click("Users and rules")
	b.click("Add user")
	b.submit("Name", webUser.name, "Password", webUser.password)
	b.click("Add rule: ann")
	b.submit("Topics", "news*")
	b.expectNoDialog()
	b.submit("User", "ann", "Topic", "newsletter")
	b.see("ann may read and write newsletter: the rule news* of ann decides.")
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

	b.click("Who learns what")
	b.see("which can be text, sender and room name")
	b.see("A browser's vendor")
	b.expect(`texts('.party h2').includes('ntfy relay')`, "false")

	b.click("Overview")
	b.expect(`/^Streams1 now\|Pushes1 in all\|Other messages1 in all\|Median≤ .* ms.*unauthorized \(40101\)1 in all\|sent1 in all$/.test(texts('.legend li'))`, "true")
	b.click("Devices")
	b.click("Remove pixel")
	b.click("Remove")
	b.expect(`texts('.rows .badge')`, "removed")
	b.read(`(real => window.fetch = (path, options) =>
		path.endsWith('list-devices') ? Promise.resolve(new Response('out of order', {status: 503})) : real(path, options))(fetch)`)
	b.see("Out of order. What is shown may be out of date.")
	b.click("Log out root")
	b.see("Log in as an admin")
	b.submit("User name", webUser.name, "Password", webUser.password)
	b.see("the console is for admins")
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
