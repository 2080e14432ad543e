package bridge

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/upstream"
)

// secretHash is the hash of "secret".
const secretHash = "$2a$10$w0vsittr7DRWpP7SAd.r3ub76hWrA2AknAlXIjaNLd8Sf3Lzuc1nq"

var listed = must.Get(origin.Parse("https://wake.example.org"))

// A fixture is a bridge in virtual time. Its gateway has no pin, so each trigger fails before it connects.
type fixture struct {
	*Bridge
	t       *testing.T
	metrics *metrics.Metrics
	queue   *upstream.Queue
	seq     broker.Seq
	bound   byte
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func withBridge(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		accounts := must.Get(storage.OpenAccounts(filepath.Join(t.TempDir(), "auth.db"), storage.NewKey()))
		settings := &Options{Ownership: true, Gateways: []config.WakeGateway{{Origin: listed}}}
		log := slog.New(slog.DiscardHandler)
		f := &fixture{t: t, metrics: metrics.New()}
		f.queue = upstream.NewQueue(config.Upstream{}, f.metrics, log)
		f.Bridge = must.Get(New(Parts{settings, nil, must.Get(acl.NewManager(accounts, acl.Read)), accounts.Table(storage.KindBinding), f.queue, f.metrics, log}))
		f.ok(errors.Join(f.access.AddUser("ann", acl.RoleUser, secretHash), f.access.AddUser("bob", acl.RoleUser, secretHash)))
		var running sync.WaitGroup
		running.Go(func() { f.Run(t.Context()) })
		running.Go(func() { f.queue.Run(t.Context()) })
		t.Cleanup(func() { running.Wait(); f.ok(accounts.Close()) })
		test(f)
	})
}

func (f *fixture) login(user string, expires time.Time) (Device, acl.Token) {
	token := must.Get(f.access.AddToken(user, "", expires, nil))
	return Device{must.Get(f.access.Login(acl.Credentials{Token: token}, 0)), "phone"}, token
}

func (f *fixture) bind(d Device, name topic.Name, expires time.Time) error {
	f.bound++
	return f.Bind(d, name, listed, komms.Grant{Capability: komms.NewCapability(1, komms.SealNonce{1, f.bound}, []byte{1}), Expires: expires})
}

func (f *fixture) publish(name topic.Name) {
	f.seq++
	f.Committed(&broker.Message{Topic: name, Seq: f.seq, Push: true})
}

// expectQueued counts triggers, which stay in the queue since they fail.
func (f *fixture) expectQueued(want int64, when string) {
	f.t.Helper()
	if synctest.Wait(); f.queue.Len() != want {
		f.t.Errorf("%s: %d triggers so far, want %d", when, f.queue.Len(), want)
	}
}

func (f *fixture) expectBindings(want int64, when string) {
	f.t.Helper()
	if got := f.mirror.Len(); got != want || len(f.mirror.byCapability) != int(want) {
		f.t.Errorf("%s: %d bindings, want %d", when, got, want)
	}
}

func TestOnlyTheDevicesOwnAnswerInTimeSparesAWake(t *testing.T) {
	withBridge(t, func(f *fixture) {
		phone, _ := f.login("ann", time.Time{})
		f.ok(f.bind(phone, "news", time.Time{}))
		own := f.Attend(phone, []topic.Name{"news"})
		others := []*Presence{f.Attend(Device{phone.Caller, "tablet"}, []topic.Name{"news"}), f.Attend(phone, []topic.Name{"sport"})}

		f.publish("news")
		time.Sleep(answerTime - time.Millisecond)
		own.Confirm(f.seq)
		time.Sleep(time.Minute)
		f.expectQueued(0, "after an answer")

		f.publish("news")
		for _, other := range others {
			other.Confirm(f.seq)
		}
		time.Sleep(answerTime - time.Millisecond)
		f.expectQueued(0, "while there is time")
		time.Sleep(time.Millisecond)
		f.expectQueued(1, "after silence")

		own.Leave()
		f.publish("news")
		f.publish("sport")
		f.expectQueued(2, "with no socket")

		f.ok(f.Unbind(phone, "news"))
		time.Sleep(time.Minute)
		f.expectQueued(0, "once unbound")
	})
}

func TestAccessIsCheckedForEachMessage(t *testing.T) {
	withBridge(t, func(f *fixture) {
		ann, _ := f.login("ann", time.Time{})
		bob, _ := f.login("bob", time.Time{})
		f.ok(f.bind(ann, "upOne", time.Time{}))
		f.ok(f.access.SetRule("ann", "up*", acl.Deny))
		f.publish("upOne")
		f.expectQueued(0, "when denied")
		f.ok(f.access.ResetRules("ann", ""))
		f.publish("upOne")
		f.expectQueued(1, "when allowed again")
		f.ok(f.access.Claim(acl.Claim{Caller: bob.Caller, Endpoint: "upOne"}))
		f.publish("upOne")
		f.expectQueued(1, "for another's endpoint")
	})
}

func TestBindingEndsWithItsCredential(t *testing.T) {
	withBridge(t, func(f *fixture) {
		never, soon := time.Time{}, time.Now().Add(time.Hour)
		lasting, token := f.login("ann", never)
		brief, _ := f.login("ann", soon)
		bob, _ := f.login("bob", never)
		password := Device{must.Get(f.access.Login(acl.Credentials{User: "ann", Password: "secret"}, 0)), "phone"}
		_, _, err := f.access.AddDevice(acl.DeviceOrder{Name: "peer"})
		f.ok(errors.Join(err, f.bind(lasting, "a", never), f.bind(lasting, "a", never), f.bind(lasting, "b", soon), f.bind(brief, "a", never),
			f.bind(password, "a", never), f.bind(bob, "a", never), f.bind(Device{lasting.Caller.On("peer"), "phone"}, "a", never)))
		f.expectBindings(6, "at first")
		f.ok(f.Unbind(bob, "b"))
		f.expectBindings(6, "after another's unbinding")
		f.ok(f.access.SetPassword("ann", acl.PasswordHash(strings.Replace(secretHash, "w0v", "abc", 1))))
		f.expectBindings(5, "after a new password")
		f.ok(f.access.RemoveDevice("peer"))
		f.expectBindings(4, "without the device")
		f.ok(f.access.RemoveUser("bob"))
		f.expectBindings(3, "without the user")
		time.Sleep(time.Hour)
		f.publish("b")
		f.expectQueued(0, "once expired")
		f.ok(f.Sweep())
		f.expectBindings(1, "after a token and a capability expired")
		f.ok(f.access.RemoveToken("ann", token))
		f.expectBindings(0, "after the logout")
		if err := f.bind(lasting, "a", never); !errors.Is(err, acl.ErrLogin) {
			f.t.Errorf("a request that was under way got %v", err)
		}
	})
}

func TestBindingsAreBounded(t *testing.T) {
	withBridge(t, func(f *fixture) {
		ann, _ := f.login("ann", time.Time{})
		bob, _ := f.login("bob", time.Time{})
		for i := range maxPerTopic {
			f.ok(f.bind(Device{ann.Caller, strconv.Itoa(i)}, "news", time.Now().AddDate(1, 0, 0)))
		}
		if err := f.bind(ann, "news", time.Time{}); !errors.Is(err, ErrTooMany) {
			f.t.Errorf("one too many got %v", err)
		}
		f.ok(errors.Join(f.bind(Device{ann.Caller, "0"}, "news", time.Time{}), f.bind(bob, "news", time.Time{})))
		time.Sleep(komms.LongestLife)
		f.ok(f.Sweep())
		f.expectBindings(0, "after 30 days")
	})
}

func TestOnlyThePinnedGatewaysOwnAnswerCounts(t *testing.T) {
	for status, want := range map[int]upstream.Class{202: upstream.Sent, 200: upstream.Config, 307: upstream.Config, 503: upstream.Later} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = w.Write(komms.Accepted())
		}))
		server.Config.ErrorLog = slog.NewLogLogger(slog.NewTextHandler(io.Discard, nil), slog.LevelError)
		server.StartTLS()
		g := config.WakeGateway{Origin: must.Get(origin.Parse(server.URL)), Pin: komms.PinOf(server.Certificate().Raw)}
		if got := Probe(t.Context(), g, upstream.Network{}); got.Class != want {
			t.Errorf("status %d gave %+v, want %s", status, got, want)
		}
		g.Pin[0] ^= 1
		if got := Probe(t.Context(), g, upstream.Network{}); got.Reason != "its certificate is not trusted" {
			t.Errorf("a wrong pin gave %+v", got)
		}
		server.Close()
	}
}
