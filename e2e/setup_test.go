package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// expectChat registers a chat app on the phone, and has a message sent to it through the homeserver.
func (b *bareServer) expectChat(homeserver *dendrite, page invitationPage, app *restoredApp) {
	b.t.Helper()
	app.receiveWelcome()
	page.expectTicks("connected", "arrived")
	endpoint := app.register()
	page.expectTicks("connected", "arrived", "registered")

	// Element asks for the gateway itself, outside any tunnel.
	if got := b.client(b.outside()).expectGet(b.t, guideURL+"/_matrix/push/v1/notify", http.StatusOK); !strings.Contains(got, `"gateway":"matrix"`) {
		b.t.Errorf("discovery gave %s", got)
	}
	c := &chat{t: b.t, in: &installation{baseURL: guideURL}, alice: homeserver.register("alice"), bob: homeserver.register("bob"), phone: app.phone}
	c.addPusher("org.example.chat", endpoint, idsOnlyFormat)
	c.room = c.alice.createRoom("Surprise party", c.bob)
	c.acceptInvite()
	c.expectUnreadInRoom(c.say("Are you coming?"))
}

func (b *bareServer) expectStatus(dial dialFunc, login account, path string, want int) {
	b.t.Helper()
	got, err := b.client(dial).do(http.MethodGet, guideURL+path, login.header(), nil)
	if err != nil || got.status != want {
		b.t.Errorf("%s as %s: got %d %.200s and error %v, want %d", path, login.name, got.status, got.body, err, want)
	}
}

func TestSetupBesideAHomeserver(t *testing.T) {
	b := newBareServer(t, 90*24*time.Hour)
	printed := b.initialise("yes", "no")
	homeserver := b.startHomeserver(printed)
	b.start()
	b.run(b.next("tacet doctor"))
	page := b.acceptInvitation()
	b.expectChat(homeserver, page, restoreApp(t, page.restoreFile(), b.transport(b.outside())))

	// All namespaces share the interfaces' control sockets, so the file gets another name than the guide's.
	laptop := newMachine(b.attach(2))
	file := b.write(laptop.name+".conf", []byte(b.find(`(?s)(\[Interface].*)\n +Add this line`, printed)))
	laptop.wgQuick(strings.ReplaceAll(b.next("wg-quick up ./tacet.conf"), "./tacet.conf", file), file)
	inside := laptop.dialer("", strings.Fields(laptop.run(`getent hosts "$1"`, guideName))[0])
	admin := account{b.find(`user +(\S+)`, printed), b.find(`password  (\S+)`, printed)}
	for _, path := range []string{b.find(`console +`+guideURL+`(\S+)`, printed), "/v1/users"} {
		b.expectStatus(inside, admin, path, http.StatusOK)
		b.expectStatus(b.outside(), admin, path, http.StatusForbidden)
	}
	b.client(laptop.dialer("", guideAddress)).expectGet(t, homeserver.url+"/_matrix/client/versions", http.StatusOK)
	if len(b.commands) > 0 {
		t.Errorf("the guide has commands that were not run: %q", b.commands)
	}
}

func TestSetupAloneRenewsItsCertificate(t *testing.T) {
	b := newBareServer(t, 9*time.Second)
	// A busy machine may let so short a certificate run out, so the phone checks all but its dates.
	roots := b.trust.RootCAs
	b.trust = &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		leaf, issuers := state.PeerCertificates[0], x509.NewCertPool()
		issuers.AddCert(state.PeerCertificates[1])
		_, err := leaf.Verify(x509.VerifyOptions{DNSName: guideName, Roots: roots, Intermediates: issuers, CurrentTime: leaf.NotBefore})
		return err
	}}
	phone := b.client(b.outside())
	// push returns the end of the certificate that its connection got.
	push := func(endpoint, text string) time.Time {
		response, err := phone.http.Post(endpoint, "text/plain", strings.NewReader(text))
		must.Succeed(t, err)
		defer response.Body.Close()
		return response.TLS.PeerCertificates[0].NotAfter
	}
	b.initialise("no", "no")
	b.start()
	doctor := b.next("tacet doctor")
	app := restoreApp(t, b.acceptInvitation().restoreFile(), b.transport(b.outside()))
	app.receiveWelcome()
	endpoint := app.register()

	first := push(endpoint, "before")
	b.awaitLog("Got a certificate", strings.Count(b.tacet.output(), "Got a certificate")+1)
	b.pebble.signal(os.Kill)
	b.awaitLog("could not be renewed", 1)
	renewed := push(endpoint, "after")
	if got := app.receiveUntil("after"); !slices.Equal(got, []string{"before"}) || !renewed.After(first) {
		t.Errorf("the one stream received %q, and the certificate's end went from %s to %s", got, first, renewed)
	}
	scrape := b.local().expectGet(t, "http://127.0.0.1:9586/metrics", http.StatusOK)
	expiry := must.Get(strconv.ParseFloat(b.find(`(?m)^tacet_certificate_expiry_timestamp_seconds (\S+)`, scrape), 64))
	if int64(expiry) != renewed.Unix() || !strings.Contains(scrape, `tacet_certificate_orders_total{result="failure"} 1`) {
		t.Errorf("the metrics have the expiry %.0f, want %d and one failure", expiry, renewed.Unix())
	}
	b.find(`(cannot get a new one)`, b.run(doctor+" || true"))
	b.tacet.signal(syscall.SIGTERM)
	b.tacet.expectSuccess()
	if found := findMarkers(b.tacet.output(), "10.200.1.2", "PRIVATE KEY", app.login.password); len(found) > 0 {
		t.Errorf("the log holds %q", found)
	}
	// The account's record has the mail address, and the certificate's has the name.
	stored := b.run("cat /var/lib/tacet/auth.db*")
	if found := findMarkers(stored, "PRIVATE KEY", "BEGIN CERTIFICATE", "ann@example.org", guideName); len(found) > 0 || !strings.Contains(stored, "acme") {
		t.Errorf("auth-file holds %q, or nothing from the authority", found)
	}
}

func TestSetupReadingThroughTheTunnel(t *testing.T) {
	b := newBareServer(t, 90*24*time.Hour)
	homeserver := b.startHomeserver(b.initialise("yes", "yes"))
	b.start()
	b.run(b.next("tacet doctor"))
	page := b.acceptInvitation()
	tunnel := b.joinAsDistributor(page.tunnelFile())
	app := restoreApp(t, page.restoreFile(), b.transport(tunnel))
	b.expectChat(homeserver, page, app)
	poll := "/" + app.topics[0] + "/json?poll=1"
	b.expectStatus(tunnel, app.login, poll, http.StatusOK)
	b.expectStatus(b.outside(), app.login, poll, http.StatusForbidden)
}
