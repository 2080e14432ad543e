package e2e

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

var invitationLink = regexp.MustCompile(`https?://\S+/v1/invite/#\S+`)

// invite runs "tacet device invite", and returns the first link.
func (in *installation) invite(args ...string) string {
	in.t.Helper()
	return invitationLink.FindString(outputOf(in.t, in.tacet(append([]string{"device", "invite"}, args...)...)))
}

// claimOf returns the body with which a link's page asks the server.
func claimOf(link string) string {
	_, fragment, _ := strings.Cut(link, "#")
	device, secret, _ := strings.Cut(fragment, "/")
	return `{"device":"` + device + `","secret":"` + secret + `"}`
}

// An invitationPage is a link that is open in a window of a phone's size.
type invitationPage struct {
	tab
	downloads string
}

// openInvitation opens a link and chooses Android, iPhone or Computer. It spends nothing.
func openInvitation(t *testing.T, in chromium, link, kind string) invitationPage {
	t.Helper()
	p := invitationPage{newTab(t, in), t.TempDir()}
	p.do(chromedp.EmulateViewport(390, 800))
	p.open(link)
	p.press(`[...document.querySelectorAll('.kinds label')].find(e => e.textContent === '` + kind + `')`)
	return p
}

// acceptInvitation is openInvitation and a press of its button.
func acceptInvitation(t *testing.T, in chromium, link, kind string) invitationPage {
	t.Helper()
	p := openInvitation(t, in, link, kind)
	p.click("Start")
	p.see("Follow these steps")
	return p
}

// download presses a button, and returns the path of the file that the browser saves.
// The folder is a setting of the whole browser, so its tabs must take turns.
func (p invitationPage) download(label, name string) string {
	p.t.Helper()
	devTools(p.tab, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: p.downloads})
	p.click(label)
	path := filepath.Join(p.downloads, name)
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return path
		} else if time.Now().After(deadline) {
			p.t.Fatalf("%s was not downloaded: %v", name, err)
		}
	}
}

// restoreFile downloads the file for the ntfy app, and returns its text.
func (p invitationPage) restoreFile() string {
	p.t.Helper()
	return contentOf(p.t, p.download("Download the settings", "ntfy-settings.json"))
}

// tunnelFile downloads the zip for the WireGuard app, and returns the text of the file in it.
func (p invitationPage) tunnelFile() string {
	p.t.Helper()
	archive, err := zip.OpenReader(p.download("Download the WireGuard file", "push-tunnel.zip"))
	must.Succeed(p.t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "push.conf")
	must.Succeed(p.t, err)
	return string(content)
}

// expectTicks waits for exactly these of connected, arrived and registered.
func (p invitationPage) expectTicks(names ...string) {
	p.t.Helper()
	p.expect(`[...document.querySelectorAll('.tick.done')].filter(e => e.checkVisibility()).map(e => e.dataset.tick).join()`, strings.Join(names, ","))
}

// A restoredApp is the ntfy Android app with nothing but a restore file.
type restoredApp struct {
	*phone    // its one connection
	t         *testing.T
	transport *http.Transport
	server    string
	login     account
	topics    []string // the first is the device's own
	cursor    string
}

// restoreApp reads a restore file as strictly as the app does, and connects. The
// transport stands for the phone's network and the certificates that it trusts.
func restoreApp(t *testing.T, file string, transport *http.Transport) *restoredApp {
	t.Helper()
	var backup struct {
		Magic    string
		Settings struct{ DefaultBaseURL, ConnectionProtocol string }
		Users    []struct{ BaseURL, Username, Password string }

		Subscriptions []struct {
			ID             int64
			BaseURL, Topic string
			Instant        bool
		}
	}
	must.Succeed(t, json.Unmarshal([]byte(file), &backup))
	app := &restoredApp{t: t, transport: transport, server: backup.Settings.DefaultBaseURL, cursor: "none"}
	if backup.Magic != "ntfy2586" || backup.Settings.ConnectionProtocol != "ws" || len(backup.Users) != 1 || backup.Users[0].BaseURL != app.server {
		t.Fatalf("the app would find no login for its default server in %s", file)
	}
	app.login = account{backup.Users[0].Username, backup.Users[0].Password}
	taken := make(map[int64]bool)
	for _, s := range backup.Subscriptions {
		if s.Instant && s.BaseURL == app.server && !taken[s.ID] {
			app.topics, taken[s.ID] = append(app.topics, s.Topic), true
		}
	}
	app.connect()
	return app
}

func (app *restoredApp) connect() {
	app.t.Helper()
	dialer := websocket.Dialer{NetDialContext: app.transport.DialContext, HandshakeTimeout: patience}
	if app.transport.TLSClientConfig != nil {
		dialer.TLSClientConfig = app.transport.TLSClientConfig.Clone()
		dialer.TLSClientConfig.NextProtos = nil // the transport adds HTTP/2
	}
	address := "ws" + strings.TrimPrefix(app.server, "http") + "/" + strings.Join(app.topics, ",") + "/ws?since=" + app.cursor
	app.phone = dialPhone(app.t, dialer, address, app.login)
}

// receiveWelcome takes the next message, and fetches its icon as the app does unasked.
func (app *restoredApp) receiveWelcome() {
	app.t.Helper()
	welcome := app.receive()
	app.cursor = welcome.ID
	request := &http.Request{URL: must.Get(url.Parse(welcome.Icon)), Header: app.login.header()}
	response, err := (&http.Client{Transport: app.transport, Timeout: patience}).Do(request)
	must.Succeed(app.t, err)
	defer response.Body.Close()
	if kind := response.Header.Get("Content-Type"); kind != "image/png" {
		app.t.Fatalf("the welcome's icon is %s: %s", kind, response.Status)
	}
}

// register does what the app does for a chat app: it makes up an endpoint on
// its default server, connects again with it, and returns its URL.
func (app *restoredApp) register() string {
	app.t.Helper()
	name := newEndpointTopic()
	app.topics = append(app.topics, name)
	app.disconnect()
	app.connect()
	return app.server + "/" + name + "?up=1"
}
