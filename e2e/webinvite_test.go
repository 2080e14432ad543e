package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/sunup"
)

// testInvitations runs its parts in turn, since they share the browser's folder for downloads.
func testInvitations(t *testing.T, browser chromium) {
	t.Run("direct", func(t *testing.T) { testInvitationDirect(t, browser) })
	t.Run("autopush", func(t *testing.T) { testInvitationForAutopush(t, browser) })
	t.Run("tunnel", func(t *testing.T) { testInvitationInTunnel(t, browser) })
}

func newClosedAppliance(t *testing.T) *installation {
	in := newAppliance(t)
	in.setenv("NTFY_AUTH_ACCESS=*:up*:write-only", "TACET_PUBLIC_ACCESS=pushes", "TACET_UNIFIEDPUSH_OWNERSHIP=true")
	return in
}

func testInvitationDirect(t *testing.T, browser chromium) {
	in := newClosedAppliance(t)
	in.setenv("TACET_PUBLIC_DEVICE_ACCESS=true")
	link := in.invite("--topics", "family,uptime", "ann-phone") // before the first start
	in.start()

	preview := openInvitation(t, browser, link, "Android")
	page := acceptInvitation(t, browser, link, "Android")
	preview.click("Start")
	preview.see("used already")
	page.expect(`box('Sunup') ? 'shown' : 'folded'`, "folded")
	page.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	app := restoreApp(t, page.restoreFile(), &http.Transport{})
	if !slices.Equal(app.topics[1:], []string{"family", "uptime"}) {
		t.Errorf("the app subscribes to %q", app.topics)
	}
	page.expectTicks("connected")
	app.receiveWelcome()
	page.expectTicks("connected", "arrived")
	page.open("about:blank") // as when the phone unloads the tab
	page.open(link)
	app.register()
	page.expectTicks("connected", "arrived", "registered")
	endpoint := app.topics[3]
	in.push(endpoint, "a chat message")
	if got := app.receiveUntil("a chat message"); len(got) > 0 {
		t.Errorf("after the welcome came %q", got)
	}
	page.click("I am done")
	page.expect(`sessionStorage.length`, "0")

	again := in.invite("ann-phone")
	preview.open("about:blank")
	preview.open(link)
	preview.see("no longer works")
	page = acceptInvitation(t, browser, again, "iPhone")
	app.expectEnd()
	page.see("Remove the old login")
	copied := func(label string) string { return page.read(`box('` + label + `').textContent`) }
	login := account{copied("User"), copied("Password")}
	in.expectAnswer("GET", "/"+copied("Topic")+"/auth", login.header(), "", 200, "")
	in.expectAnswer("GET", "/"+copied("Topic")+"/json?poll=1&since="+app.cursor, login.header(), "", 200, "Notifications work")
	page.expectTicks("connected", "arrived")
	in.expectAnswer("GET", "/"+endpoint+"/json?poll=1", login.header(), "", 200, "a chat message")
	page.press(`document.querySelector('.kinds label:last-child')`)
	if want := "/v1/autopush/" + login.password; copied("KDE") != in.baseURL+want || copied("Firefox") != "ws"+strings.TrimPrefix(in.baseURL, "http")+want {
		t.Errorf("the page offers %s and %s", copied("KDE"), copied("Firefox"))
	}
}

func testInvitationForAutopush(t *testing.T, browser chromium) {
	in := newClosedAppliance(t)
	in.setenv("TACET_PUBLIC_DEVICE_ACCESS=true")
	in.start()
	page := acceptInvitation(t, browser, in.invite("ann-phone"), "Android")
	page.press(`document.querySelector('summary')`)
	page.see("Waiting for it to connect")
	phone := sunup.Dial(t, page.read(`box('Sunup').textContent`), nil).Hello("")
	page.see("It is connected")
	page.press(`document.querySelector('.kinds label:last-child')`) // a computer has the same ticks
	page.expectTicks("connected")
	in.expectPush(phone.Register(1, "").PushEndpoint, "a chat message", http.StatusCreated)
	page.expectTicks("connected", "registered")
	phone.Ack(phone.Expect("a chat message"))
	page.expectTicks("connected", "registered", "arrived")
}

func testInvitationInTunnel(t *testing.T, browser chromium) {
	in := newClosedAppliance(t)
	withTunnel(in)
	in.start()
	link := in.invite("ann-phone")
	openInvitation(t, browser, link, "iPhone").see("only Android phones")

	page := openInvitation(t, browser, link, "Android")
	page.read(`(real => window.fetch = (path, options) => (window.sent = (window.sent ?? '') + options.body, real(path, options)))(fetch)`)
	page.click("Start")
	page.see("Block connections without VPN")
	profile := page.tunnelFile()
	_, rest, _ := strings.Cut(profile, "PrivateKey = ")
	if sent := page.read(`sent`); strings.Contains(sent, rest[:43]) || !strings.Contains(sent, "publicKey") || !strings.Contains(profile, "IncludedApplications") {
		t.Errorf("the page sent %s, and made\n%s", sent, profile)
	}
	app := restoreApp(t, page.restoreFile(), &http.Transport{DialContext: bringUp(t, profile)})
	app.receiveWelcome()
	reply := must.Get(in.client.do(http.MethodPost, app.register(), http.Header{}, strings.NewReader("a chat message")))
	if reply.status != http.StatusOK {
		t.Fatalf("the push got %s", reply.body)
	}
	app.receiveUntil("a chat message")
	page.expectTicks("connected", "arrived", "registered")
	in.expectAnswer("GET", "/"+app.topics[0]+"/auth", app.login.header(), "", 403, "40390")
}

func TestInvitationCommands(t *testing.T) {
	t.Parallel()
	in := startAppliance(t)
	said := outputOf(t, in.tacet("device", "invite", "ann", "bob", "ann"))
	if links := invitationLink.FindAllString(said, -1); len(links) != 2 || !strings.Contains(links[1], "#bob/") || !strings.Contains(said, "▀") {
		t.Errorf("two links and their codes were expected in\n%s", said)
	}
	in.run("device", "withdraw", "ann")
	for _, list := range []string{"invitations", "list"} {
		if said := outputOf(t, in.tacet("device", list)); strings.Contains(said, "ann") || !strings.Contains(said, "bob") {
			t.Errorf("device %s printed\n%s", list, said)
		}
	}
	for line, want := range map[string]string{
		"invite " + pushUser.name: "has that name already", "invite cy/d": "a user name is", "withdraw ann": "no such device",
		"invite --topics news* cy": "not patterns", "invite --topics docs cy": "reserved",
	} {
		if said, err := in.tacet(strings.Fields("device " + line)...).CombinedOutput(); err == nil || !strings.Contains(string(said), want) {
			t.Errorf("device %s: %v: %s", line, err, said)
		}
	}

	// The ntfy app's login prompt asks whether the topic that is being added may be read.
	said = outputOf(t, in.tacet("device", "add", "dee"))
	after := func(label string) string {
		return regexp.MustCompile(`\n  ` + label + `\s+(\S+)`).FindStringSubmatch(said)[1]
	}
	in.expectAnswer("GET", "/"+after("topic")+"/auth", account{after("user"), after("password")}.header(), "", 200, "")
}
