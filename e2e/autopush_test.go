package e2e

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/sunup"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// deviceToken adds a device that has no tunnel.
func (in *installation) deviceToken(name string) string {
	in.t.Helper()
	return regexp.MustCompile(`tk_\w+`).FindString(outputOf(in.t, in.tacet("device", "add", name)))
}

func (in *installation) connectSunup(token, uaid string) *sunup.Client {
	in.t.Helper()
	var trust *tls.Config
	if in.certificate.Trust != nil {
		trust = &tls.Config{RootCAs: in.certificate.Trust.RootCAs}
	}
	return sunup.Dial(in.t, in.baseURL+"/v1/autopush/"+token, trust).Hello(uaid)
}

// pushTo sends a Web Push to this node, whichever the endpoint's URL names, and returns the status.
func (in *installation) pushTo(endpoint, text string) int {
	in.t.Helper()
	reply, err := in.client.do(http.MethodPost, in.baseURL+must.Get(url.Parse(endpoint)).Path, http.Header{"Ttl": {"600"}}, strings.NewReader(text))
	must.Succeed(in.t, err)
	return reply.status
}

func (in *installation) expectPush(endpoint, text string, status int) {
	in.t.Helper()
	if got := in.pushTo(endpoint, text); got != status {
		in.t.Fatalf("the push %q got %d, want %d", text, got, status)
	}
}

func (in *installation) awaitStored(messages int) {
	in.t.Helper()
	line := regexp.MustCompile(fmt.Sprintf(`messages stored +%d\b`, messages))
	in.server.await(line.String(), func() bool { return line.MatchString(outputOf(in.t, in.tacet("status"))) })
}

func TestAutopushCarriesMatrixToSunup(t *testing.T) {
	t.Parallel()
	homeserver, in := newDendrite(t), newAppliance(t)
	in.enableHTTPS()
	in.start()
	homeserver.start(in.certificate)
	c := &chat{t: t, in: in, alice: homeserver.register("alice"), bob: homeserver.register("bob")}
	phone := in.connectSunup(in.deviceToken("bob"), "")
	endpoint := phone.Register(1, "").PushEndpoint
	// Element X looks for the gateway on the endpoint's origin.
	origin, _, _ := strings.Cut(endpoint, "/v1/")
	in.client.expectGet(t, origin+"/_matrix/push/v1/notify", http.StatusOK)
	c.addPusher("org.example.chat", endpoint, idsOnlyFormat)
	c.room = c.alice.createRoom("Surprise party", c.bob)
	awaitEvent := func(id string) (push matrixPush) {
		for push.Notification.EventID != id {
			m := phone.Next("notification")
			phone.Ack(m)
			push = matrixPush{raw: []byte(m.Body())}
			must.Succeed(t, json.Unmarshal(push.raw, &push))
			c.received = append(c.received, push)
		}
		return push
	}
	awaitEvent(c.alice.membership(c.room, c.bob))
	c.bob.join(c.room)
	c.expectUnreadInRoom(awaitEvent(c.alice.say(c.room, "Saturday at eight")))
	c.expectOnlyIDsAndCounts()

	in.run("device", "remove", "bob")
	c.alice.say(c.room, "Are you there?")
	in.server.await("the homeserver to delete the pusher", func() bool { return len(c.bob.pushers()) == 0 })
}

func TestAutopushShowsByDevice(t *testing.T) {
	t.Parallel()
	in := startAppliance(t)
	token := in.deviceToken("ann")
	trace := launch(t, in.tacet("trace", "--device", "ann"))
	trace.await("its start", func() bool { return trace.output() != "" })
	phone := in.connectSunup(token, "")
	in.awaitHealth("ann", "no_endpoint", 1, 0)
	chat, keyed := phone.Register(1, "").PushEndpoint, phone.Register(2, vapidPublicKey).PushEndpoint
	in.expectPush(keyed, "unsigned", http.StatusUnauthorized)
	in.awaitHealth("ann", "push_unsigned", 1, 0)
	phone.Unregister(2)
	in.expectPush(in.connectSunup(in.deviceToken("ben"), "").Register(1, "").PushEndpoint, "for another device", http.StatusCreated)
	in.expectPush(chat, "one", http.StatusCreated)
	in.expectPush(chat, "two", http.StatusCreated)
	phone.Expect("one")
	phone.Ack(phone.Expect("two"))
	in.awaitHealth("ann", "ok", 1, 1)
	facts := regexp.MustCompile(`(?s)streams +1 \(autopush\).*endpoints +1\n.*arrived +\d\S* ago\npushes waiting +1\n`)
	in.server.await(facts.String(), func() bool { return facts.MatchString(outputOf(t, in.tacet("device", "show", "ann"))) })
	phone.Leave()
	in.awaitHealth("ann", "away", 0, 1)
	in.connectSunup(token, phone.UAID).Expect("one")

	for _, line := range []string{
		"a channel was registered by ann", "valid VAPID signature", "a channel is being given up by ann", "a push of 3 bytes",
		"was acknowledged by ann", "a stream ended (client), of ann", "a read began, by ann",
	} {
		trace.await(line, func() bool { return strings.Contains(trace.output(), line) })
	}
	if strings.Count(trace.output(), "a push of") != 2 || findMarkers(trace.output(), chat[strings.LastIndex(chat, "/")+1:], phone.UAID) != nil {
		t.Errorf("the trace is\n%s", trace.output())
	}
	byURL := launch(t, in.tacet("trace", chat))
	byURL.await("its start", func() bool { return strings.Contains(byURL.output(), "an endpoint with 1 open stream") })
	in.run("access", "--reset", "ann")
	in.connectSunup(token, phone.UAID)
	in.awaitHealth("ann", "read_forbidden", 0, 1)
}

func TestAutopushAcrossNodes(t *testing.T) {
	t.Parallel()
	nodes := newCluster(t, testpg.Database(t), 2, "NTFY_AUTH_DEFAULT_ACCESS=deny-all")
	startTogether(nodes)
	a, b := nodes[0], nodes[1]
	token := a.deviceToken("ann")
	phone := b.connectSunup(token, "")
	chat, mail := phone.Register(1, "").PushEndpoint, phone.Register(2, "").PushEndpoint
	for i, node := range []*installation{a, b, a} {
		node.expectPush(chat, fmt.Sprint(i), http.StatusCreated)
	}
	phone.Expect("0")
	phone.Ack(phone.Expect("1"))
	phone.Expect("2")
	a.awaitHealth("ann", "ok", 1, 2)
	phone.Leave()
	b.kill()

	a.expectPush(mail, "while away", http.StatusCreated)
	phone = a.connectSunup(token, phone.UAID)
	for _, text := range []string{"0", "2", "while away"} {
		phone.Ack(phone.Expect(text))
	}
	b.start()
	phone.Register(2, vapidPublicKey)
	phone.Unregister(1)
	b.server.await("the other node to know of both", func() bool {
		return b.pushTo(chat, "") == http.StatusGone && b.pushTo(mail, "") == http.StatusUnauthorized
	})
	a.run("device", "remove", "ann")
	b.server.await("the other node to know of the removal", func() bool { return b.pushTo(mail, "") == http.StatusGone })
}

func TestAutopushDamagedDeviceKeepsItsChannels(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	in.start()
	endpoint := in.connectSunup(in.deviceToken("ann"), "").Register(1, "").PushEndpoint
	in.stop()
	db := in.openAsOutsider("auth.db")
	must.Get(db.Exec(`UPDATE users SET sealed = x'00' WHERE name = 'ann'`))
	must.Succeed(t, db.Close())
	in.start()
	in.awaitLog("A stored record is damaged")
	in.expectPush(endpoint, "until it is mended", http.StatusCreated)
}

// No client would notice that a restore had undone what it did.
func TestAutopushRestoreKeepsLaterChannels(t *testing.T) {
	t.Parallel()
	in := newAppliance(t)
	in.start()
	token := in.deviceToken("ann")
	phone := in.connectSunup(token, "")
	givenUp, pinned := phone.Register(1, "").PushEndpoint, phone.Register(2, "").PushEndpoint
	in.run("backup", "copy")
	phone.Unregister(1)
	phone.Register(2, vapidPublicKey)
	added := phone.Register(3, "").PushEndpoint
	in.stop()
	in.run("restore", "--replace", "copy")
	in.start()
	in.expectPush(givenUp, "", http.StatusGone)
	in.expectPush(pinned, "", http.StatusUnauthorized)
	in.expectPush(added, "after the restore", http.StatusCreated)
	in.connectSunup(token, phone.UAID).Expect("after the restore")
}

// Each move carries a channel, its sender's key, and the push that waits in it.
func TestAutopushChannelsOutlastEveryMove(t *testing.T) {
	t.Parallel()
	for name, accounts := range map[string]bool{"with a device": true, "without accounts": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in, database, token := newInstallation(t), testpg.Database(t), ""
			in.setenv("TACET_STORAGE_KEY_FILE=tacet.key", "TACET_DRAIN_DELAY=0", "TACET_DRAIN_DURATION=0", "NTFY_CACHE_FILE=cache.db")
			if accounts {
				in.setenv("NTFY_AUTH_FILE=auth.db")
				token = in.deviceToken("ann")
			}
			in.start()
			phone := in.connectSunup(token, "")
			uaid, open, keyed := phone.UAID, phone.Register(1, "").PushEndpoint, phone.Register(2, vapidPublicKey).PushEndpoint
			phone.Leave()
			move := func(name string, do func()) {
				t.Helper()
				in.expectPush(open, name, http.StatusCreated)
				in.stop()
				do()
				in.start()
				in.expectPush(keyed, "unsigned", http.StatusUnauthorized)
				phone := in.connectSunup(token, uaid)
				if phone.UAID != uaid {
					t.Fatalf("%s cost the phone its uaid", name)
				}
				phone.Ack(phone.Expect(name))
				phone.Leave()
			}
			move("a rotation", func() { in.rotateAgain() })
			move("a restore", func() {
				in.run("backup", "copy")
				for _, name := range []string{"cache.db", "auth.db"} { // so that only the backup has them
					must.Succeed(t, os.RemoveAll(in.path(name)))
				}
				in.run("restore", "--replace", "copy")
			})
			move("the way to PostgreSQL", func() {
				in.run("migrate", "to-postgresql", "--database-url="+database)
				in.setenv("NTFY_DATABASE_URL="+database, "NTFY_CACHE_FILE=", "NTFY_AUTH_FILE=")
			})
			move("a rotation on PostgreSQL", func() { in.rotateAgain() })
			move("the way back", func() {
				in.setenv("NTFY_DATABASE_URL=", "NTFY_CACHE_FILE=new-cache.db", "NTFY_AUTH_FILE=new-auth.db")
				in.migrateAgain("migrate", "to-sqlite", "--database-url="+database)
			})
		})
	}
}
