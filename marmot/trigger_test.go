package marmot

import (
	"log/slog"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

// A fixture is a server with one key and two relays, which notes whom it wakes.
type fixture struct {
	*Server
	t   *testing.T
	key nostr.SecretKey

	mu    sync.Mutex
	woken []string
}

func newFixture(t *testing.T, settings Settings) *fixture {
	f := &fixture{t: t, key: nostr.NewSecretKey()}
	settings.Apps, settings.Dialects = []App{{"chat", f.key, f}}, []wire.Dialect{wire.PushV1, wire.Draft}
	if settings.Relays == nil {
		settings.Relays = []string{"ws://one.test", "ws://two.test"}
	}

	f.Server = New(settings, metrics.New(), slog.New(slog.DiscardHandler))
	return f
}

func (f *fixture) WakeMarmotAPNs([]byte) error { return f.WakeMarmotFCM("an iPhone") }

func (f *fixture) WakeMarmotFCM(token string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.woken = append(f.woken, token)
	return nil
}

func (f *fixture) expectWoken(want ...string) {
	f.t.Helper()
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.woken, want) {
		f.t.Errorf("woke %q, want %q", f.woken, want)
	}
	f.woken = nil
}

func (f *fixture) rumor(d wire.Dialect, devices ...string) nostr.Event {
	trigger := wire.Trigger{Dialect: d}
	for _, device := range devices {
		trigger.Chunks = append(trigger.Chunks, must.Get(wire.Seal(d, f.key.Public(), wire.FCM, []byte(device))))
	}
	return trigger.Event()
}

func (f *fixture) wrap(rumor nostr.Event) nostr.Event {
	return must.Get(nostr.Wrap(rumor, f.key.Public()))
}

func (f *fixture) expect(relay int, wrap nostr.Event, want triggerResult) {
	f.t.Helper()
	if got := f.inboxes[relay].receive(wrap); got != want {
		f.t.Errorf("the event was %s, want %s", got, want)
	}
}

func TestCopiesWakeOnceAndNewTriggersAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Settings{})
		rumor := f.rumor(wire.PushV1, "ann", "bob", "ann")
		wrap := f.wrap(rumor)
		forged := wrap
		forged.Sig[0]++
		f.expect(0, forged, triggerInvalid)

		var relays sync.WaitGroup
		for _, in := range f.inboxes {
			relays.Go(func() { in.receive(wrap) })
		}
		relays.Wait()
		f.expectWoken("ann", "bob")
		f.expect(0, f.wrap(rumor), triggerAccepted)
		f.expectWoken("ann", "bob")

		rumor.CreatedAt = time.Now().Add(newest).Unix()
		early := f.wrap(rumor)
		f.expect(0, early, triggerAccepted)
		f.expectWoken("ann", "bob")
		for range 4 { // the third lands on the very end of the memory
			time.Sleep(5 * time.Minute)
			f.inboxes[1].receive(wrap)
			f.inboxes[1].receive(early)
		}
		f.expectWoken()
	})
}

func TestWhatIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Settings{})
		changed := func(d wire.Dialect, change func(*nostr.Event)) nostr.Event {
			rumor := f.rumor(d, "ann")
			change(&rumor)
			return f.wrap(rumor)
		}
		f.expect(0, must.Get(nostr.Wrap(f.rumor(wire.PushV1, "ann"), nostr.NewSecretKey().Public())), triggerUnwanted)
		f.expect(0, f.wrap(f.rumor(wire.MIP05, "ann")), triggerUnwanted)
		f.expect(0, changed(wire.PushV1, func(e *nostr.Event) { e.Kind = 14 }), triggerInvalid)
		f.expect(0, changed(wire.PushV1, func(e *nostr.Event) { e.CreatedAt -= 601 }), triggerStale)
		f.expect(0, changed(wire.Draft, func(e *nostr.Event) { e.CreatedAt += 301 }), triggerStale)
		f.expectWoken()

		undated := changed(wire.Draft, func(e *nostr.Event) { e.Tags, e.CreatedAt = nil, 1 })
		f.expect(0, undated, triggerAccepted)
		f.expectWoken("ann")
		time.Sleep(oldestWrap + time.Second)
		f.expect(0, undated, triggerUnwanted)
	})
}

func TestWorkIsLimitedForEachRelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Settings{Work: ratelimit.Rate{Burst: 5, Replenish: time.Second}})
		f.expect(0, f.wrap(f.rumor(wire.PushV1, "ann", "bob", "cy")), triggerAccepted) // costs 7
		second, third := f.wrap(f.rumor(wire.PushV1, "di")), f.wrap(f.rumor(wire.PushV1, "ed"))
		forged := second
		forged.Sig[0]++
		time.Sleep(5 * time.Second)
		f.expect(0, forged, triggerLimited) // so nothing was verified
		f.expect(0, second, triggerLimited)
		f.expect(1, second, triggerAccepted)
		time.Sleep(time.Second)
		f.expect(0, third, triggerAccepted)
		f.expectWoken("ann", "bob", "cy", "di", "ed")
	})
}

func TestImportsStayLight(t *testing.T) {
	heavy := regexp.MustCompile(`tacet/(broker|storage|config|upstream|server)\b`)
	if found := heavy.FindAll(must.Get(exec.Command("go", "list", "-deps", "./...").Output()), -1); found != nil {
		t.Errorf("the Marmot packages import %q", found)
	}
}
