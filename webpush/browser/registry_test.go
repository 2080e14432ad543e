package browser

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/webpush"
)

// The keys are those of RFC 8291.
const (
	point  = "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"
	secret = "BTBZMqHH6r4Tts7J_aSIgg"
	scalar = "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"

	hash = "$2a$10$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	day  = 24 * time.Hour
)

// A fixture is a registry on real parts, with one service that answers and one that never does.
type fixture struct {
	*Registry
	t            *testing.T
	quick, stuck string
	paths        chan string // of the pushes that quick has had
	run          func()
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, paths: make(chan string, 1000)}
	quick := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { f.paths <- r.URL.Path }))
	stuck := httptest.NewUnstartedServer(nil) // it listens, and never accepts
	f.quick, f.stuck = quick.URL, "https://"+stuck.Listener.Addr().String()

	key, log, counts := storage.NewKey(), slog.New(slog.DiscardHandler), metrics.New()
	accounts := must.Get(storage.OpenAccounts(t.TempDir()+"/auth.db", key))
	queue := upstream.NewQueue(config.Upstream{PerDestination: ratelimit.Rate{Burst: 1}, Overall: ratelimit.Rate{Burst: 1}}, counts, log)
	queue.Network.Roots = x509.NewCertPool()
	queue.Network.Roots.AddCert(quick.Certificate())
	f.Registry = must.Get(Open(Parts{
		Options: &Options{WebPush: config.WebPush{
			Identity: must.Get(webpush.ParseIdentity(scalar)), Expiry: 60 * day, Warning: 55 * day,
			Services: []webpush.Service{must.Get(webpush.ParseService(f.quick)), must.Get(webpush.ParseService(f.stuck))},
		}},
		Table: accounts.Table(storage.KindBrowser), Access: must.Get(acl.NewManager(accounts, acl.ReadWrite)), Queue: queue, Metrics: counts, Log: log,
	}))
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	f.run = func() {
		running.Go(func() { queue.Run(ctx) })
		running.Go(func() { f.Run(ctx) })
	}
	t.Cleanup(func() {
		stuck.Close()
		stop()
		running.Wait()
		quick.Close()
		f.expect(accounts.Close(), nil)
	})
	return f
}

func (f *fixture) expect(got, want error) {
	f.t.Helper()
	if !errors.Is(got, want) {
		f.t.Errorf("got %v, want %v", got, want)
	}
}

func (f *fixture) expectLen(want int64) {
	f.t.Helper()
	if f.Len() != want {
		f.t.Errorf("%d subscriptions, want %d", f.Len(), want)
	}
}

func (f *fixture) expectPush(path string) {
	f.t.Helper()
	if got := <-f.paths; got != path {
		f.t.Errorf("a push went to %s, want %s", got, path)
	}
}

// logIn makes the user if need be, and a token with a scope, which may be nil.
func (f *fixture) logIn(name string, scope *acl.Scope) (acl.Caller, acl.Token) {
	_ = f.access.AddUser(name, acl.RoleUser, hash)
	token := must.Get(f.access.AddToken(name, "", time.Time{}, scope))
	return must.Get(f.access.Login(acl.Credentials{Token: token}, 0)), token
}

func (f *fixture) subscribe(c acl.Caller, endpoint, auth string) error {
	return f.Subscribe(c, 0, webpush.Subscription{Endpoint: endpoint, Auth: auth, P256DH: point, Topics: []topic.Name{"news", "other"}})
}

func (f *fixture) announce(name topic.Name) {
	f.Announce(&broker.Publication{Message: broker.NewMessage(name, broker.Content{Event: broker.EventMessage})})
}

func TestOnlyItsOwnerChangesASubscription(t *testing.T) {
	f := newFixture(t)
	ann, _ := f.logIn("ann", nil)
	bob, _ := f.logIn("bob", nil)
	const otherSecret = "AAAAAAAAAAAAAAAAAAAAAA"
	for _, owner := range []acl.Caller{ann, {}} {
		f.expect(f.subscribe(owner, f.quick, secret), nil)
		for _, stranger := range []acl.Caller{bob, {}} {
			f.expect(f.subscribe(stranger, f.quick, otherSecret), ErrNotOwner)
			f.expect(f.Unsubscribe(stranger, f.quick, ""), ErrNotOwner)
		}
		f.expectLen(1)
		f.expect(f.Unsubscribe(acl.Caller{}, f.quick, secret), nil)
		f.expectLen(0)
	}
	f.expect(f.subscribe(ann, f.quick, secret), nil)
	f.expect(f.Unsubscribe(ann, f.quick, ""), nil)
	f.expectLen(0)
	f.expect(f.subscribe(ann, "https://example.org/", secret), ErrService)
	f.expect(f.subscribe(ann, f.quick, "short"), webpush.ErrKeys)
}

func TestASubscriptionEndsWithItsLogin(t *testing.T) {
	f := newFixture(t)
	laptop, token := f.logIn("ann", nil)
	phone, _ := f.logIn("ann", nil)
	f.expect(errors.Join(f.subscribe(laptop, f.quick+"/laptop", secret), f.subscribe(phone, f.quick+"/phone", secret)), nil)
	f.expect(f.access.RemoveToken("ann", token), nil)
	f.expectLen(1)
	caller, _ := f.access.Snapshot().Resume("ann", acl.Session{})
	byPassword := f.access.Snapshot().Session(caller)
	f.expect(f.access.RemoveUser("ann"), nil)
	f.expectLen(0)

	f.logIn("ann", nil)
	if _, ok := f.access.Snapshot().Resume("ann", byPassword); ok {
		t.Error("a new user has the session of an earlier namesake")
	}
}

func TestAccessIsCheckedWhenAWakeIsSent(t *testing.T) {
	f := newFixture(t)
	ann, _ := f.logIn("ann", nil)
	scoped, _ := f.logIn("bob", &acl.Scope{Topics: topic.Patterns{"other"}, Permission: acl.Read})
	f.expect(errors.Join(f.subscribe(ann, f.quick+"/ann", secret), f.subscribe(scoped, f.quick+"/bob", secret)), nil)
	// Each browser gets a wake about news and then one about nothing, of which only the second may go.
	notices := make(chan string, 4)
	for _, e := range f.mirror.All() {
		f.queue(e, func() notice { notices <- "news"; return expiring }, "news")
		f.queue(e, func() notice { notices <- "nothing"; return expiring })
	}
	f.expect(f.access.SetRule("ann", "news", acl.Deny), nil)
	f.run()
	if first, second := <-notices, <-notices; first != "nothing" || second != "nothing" {
		t.Errorf("sent %s and %s", first, second)
	}
}

func TestAStuckServiceHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	ann, _ := f.logIn("ann", nil)
	for i := range maxPerUser - 1 {
		f.expect(f.subscribe(ann, fmt.Sprint(f.stuck, "/", i), secret), nil)
	}
	f.expect(f.subscribe(ann, f.quick+"/quick", secret), nil)
	f.expect(f.subscribe(ann, f.quick+"/one-more", secret), ErrTooMany)
	f.run()
	for range 2 {
		f.announce("news")
		f.expectPush("/quick")
	}
	f.expectLen(maxPerUser)
}

func TestOneNetworkMakesFewAnonymousSubscriptions(t *testing.T) {
	f := newFixture(t)
	for i := range maxPerNetwork {
		f.expect(f.subscribe(acl.Caller{}, fmt.Sprint(f.quick, "/", i), secret), nil)
	}
	f.expect(f.subscribe(acl.Caller{}, f.quick+"/0", secret), nil)
	f.expect(f.subscribe(acl.Caller{}, f.quick+"/new", secret), ErrTooMany)
}

func TestAnIdleSubscriptionIsWarnedAndThenErased(t *testing.T) {
	f := newFixture(t)
	f.run()
	f.expect(f.subscribe(acl.Caller{}, f.quick+"/idle", secret), nil)
	start := time.Now()
	for _, days := range []time.Duration{54, 55, 59} {
		f.expect(f.Upkeep(start.Add(days*day)), nil)
	}
	f.expectPush("/idle")
	if warned := f.mirror.All()[0].Warned; !warned.Equal(start.Add(55 * day)) {
		t.Errorf("last warned after %s", warned.Sub(start))
	}
	f.expect(f.Upkeep(start.Add(60*day)), nil)
	f.expectLen(0)
}
