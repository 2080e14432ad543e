package marmot

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

const relayURL = "ws://relay.test"

// A scriptedRelay is a WebSocket server over pipes, so that time can be virtual.
// The test speaks for it.
type scriptedRelay struct {
	*fixture
	dialled chan net.Conn
	links   chan *link
	down    atomic.Bool
	tries   atomic.Int32
}

func (r *scriptedRelay) Addr() net.Addr { return nil }
func (r *scriptedRelay) Close() error   { return nil }

func (r *scriptedRelay) Accept() (net.Conn, error) {
	select {
	case conn := <-r.dialled:
		return conn, nil
	case <-r.t.Context().Done():
		return nil, net.ErrClosed
	}
}

func (r *scriptedRelay) dial(context.Context, string, string) (net.Conn, error) {
	if r.tries.Add(1); r.down.Load() {
		return nil, net.ErrClosed
	}
	near, far := net.Pipe()
	r.dialled <- far
	return near, nil
}

func (r *scriptedRelay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	l := &link{t: r.t, Conn: must.Get(new(websocket.Upgrader).Upgrade(w, request, nil)), heard: make(chan []json.RawMessage, 100)}
	defer close(l.heard)
	pong := l.PingHandler()
	l.SetPingHandler(func(data string) error {
		if l.deaf.Load() {
			return nil
		}
		return pong(data)
	})
	r.links <- l
	for message := []json.RawMessage(nil); l.ReadJSON(&message) == nil; message = nil {
		l.heard <- message
	}
}

func withRelay(t *testing.T, script func(*testing.T, *scriptedRelay)) {
	synctest.Test(t, func(t *testing.T) {
		r := &scriptedRelay{dialled: make(chan net.Conn, 1), links: make(chan *link, 100)}
		r.fixture = newFixture(t, Settings{Relays: []string{relayURL}, Dial: r.dial})
		var running sync.WaitGroup
		t.Cleanup(running.Wait)
		running.Go(func() { _ = http.Serve(r, r) })
		running.Go(func() { r.Run(t.Context()) })
		script(t, r)
	})
}

func (r *scriptedRelay) trigger(device string) nostr.Event {
	return r.wrap(r.rumor(wire.PushV1, device))
}

// A link is the relay's end of one connection.
type link struct {
	*websocket.Conn
	t     *testing.T
	heard chan []json.RawMessage
	deaf  atomic.Bool // to pings
}

func (l *link) say(message ...any) { _ = l.WriteJSON(message) }

// hear decodes the next message, which must have this verb.
func (l *link) hear(verb string, into ...any) {
	l.t.Helper()
	message := <-l.heard
	if len(message) <= len(into) || string(message[0]) != `"`+verb+`"` {
		l.t.Fatalf("heard %s, want %s", message, verb)
	}
	for i, part := range into {
		must.Get(0, json.Unmarshal(message[i+1], part))
	}
}

func (l *link) hearEvent(verb string) (e nostr.Event) {
	l.t.Helper()
	l.hear(verb, &e)
	return e
}

func (l *link) hearID(verb string) (id string) {
	l.t.Helper()
	l.hear(verb, &id)
	return id
}

// welcome takes the list of relays and the subscription.
func (l *link) welcome() (id string) {
	l.t.Helper()
	l.say("OK", l.hearEvent("EVENT").ID, true, "")
	id = l.hearID("REQ")
	l.say("EOSE", id)
	return id
}

func TestOnlyLiveEventsOfTheSubscriptionCount(t *testing.T) {
	withRelay(t, func(t *testing.T, r *scriptedRelay) {
		l := <-r.links
		if list := l.hearEvent("EVENT"); !list.Valid() || list.PubKey != r.key.Public() || fmt.Sprint(list.Kind, list.Tags) != "10050 [[relay "+relayURL+"]]" {
			t.Errorf("the list is %+v", list)
		}
		var id string
		var filter json.RawMessage
		l.hear("REQ", &id, &filter)
		if want := fmt.Sprintf(`{"kinds":[1059],"#p":["%s"],"since":%d,"limit":0}`, r.key.Public(), time.Now().Unix()-49*3600); string(filter) != want {
			t.Errorf("the filter is %s, want %s", filter, want)
		}
		l.say("EVENT", id, r.trigger("backlog"))
		l.say("EOSE", id)
		l.say("EVENT", "another", r.trigger("stray"))
		l.say("EVENT", id, nostr.Event{Content: strings.Repeat("x", 200<<10)})
		l.say("NOTICE", "hello")
		l.say("EVENT", id, 7)
		l.say("EVENT", id, r.trigger("live"))
		r.expectWoken("live")
	})
}

func TestLoginRepeatsWhatWasRefused(t *testing.T) {
	withRelay(t, func(t *testing.T, r *scriptedRelay) {
		l, start := <-r.links, time.Now()
		l.say("OK", l.hearEvent("EVENT").ID, false, "auth-required: who?")
		l.say("CLOSED", l.hearID("REQ"), "auth-required: who?")
		l.say("AUTH", "riddle")
		proof := l.hearEvent("AUTH")
		if !proof.Valid() || proof.PubKey != r.key.Public() || fmt.Sprint(proof.Kind, proof.Tags) != "22242 [[relay "+relayURL+"] [challenge riddle]]" {
			t.Errorf("the proof is %+v", proof)
		}
		l.say("OK", proof.ID, true, "")
		l.say("EVENT", l.welcome(), r.trigger("ann"))
		r.expectWoken("ann")

		for range 20 {
			l.say("AUTH", "again")
		}
		if synctest.Wait(); len(l.heard) != loginBurst-1 || time.Since(start) > 0 {
			t.Errorf("20 more challenges got %d signatures, after %s", len(l.heard), time.Since(start))
		}
	})
}

func TestClosedSubscriptionIsRepeatedWithBackOff(t *testing.T) {
	withRelay(t, func(t *testing.T, r *scriptedRelay) {
		l := <-r.links
		first := l.welcome()
		id := first
		for _, ceiling := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
			start := time.Now()
			l.say("CLOSED", id, "error: not now")
			id = l.hearID("REQ")
			if waited := time.Since(start); waited < ceiling*time.Second/2 || waited > ceiling*time.Second || r.listening.Load() != 0 {
				t.Errorf("waited %s, want up to %d s", waited, ceiling)
			}
		}
		l.say("EOSE", id)
		l.say("EVENT", first, r.trigger("late"))
		l.say("EVENT", id, r.trigger("ann"))
		r.expectWoken("ann")
	})
}

func TestRenewalLeavesNoGap(t *testing.T) {
	withRelay(t, func(t *testing.T, r *scriptedRelay) {
		l := <-r.links
		old := l.welcome()
		renewed := l.hearID("REQ")
		l.say("EVENT", old, r.trigger("ann"))
		l.say("EOSE", renewed)
		l.say("EVENT", renewed, r.trigger("bob"))
		r.expectWoken("ann", "bob")
		if closed := l.hearID("CLOSE"); closed != old || r.listening.Load() != 1 {
			t.Errorf("closed %s, want %s", closed, old)
		}
	})
}

func TestSilenceAndOutagesEndInANewConnection(t *testing.T) {
	withRelay(t, func(t *testing.T, r *scriptedRelay) {
		next := func(within time.Duration) *link {
			t.Helper()
			select {
			case l := <-r.links:
				return l
			case <-time.After(within):
				t.Fatalf("no new connection within %s", within)
				return nil
			}
		}
		<-r.links // never answers the subscription
		l := next(32 * time.Second)
		l.welcome()
		l.deaf.Store(true)
		l = next(92 * time.Second)
		l.welcome()

		r.down.Store(true)
		_ = l.Close()
		if time.Sleep(time.Hour); r.tries.Load() > 135 {
			t.Errorf("%d tries in an hour", r.tries.Load())
		}
		r.down.Store(false)
		l = next(time.Minute)
		l.say("EVENT", l.welcome(), r.trigger("ann"))
		r.expectWoken("ann")
	})
}
