package broker_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// kibibyte takes a little under 1 KiB when stored, so a store of 100 KiB has room for 100.
var kibibyte = strings.Repeat("x", 880)

func startSmall(t *testing.T, at site) *fixture {
	at.sizeLimit = 100 << 10
	return start(t, at)
}

// fill publishes until it is refused with exactly this error, and counts what was accepted.
func (f *fixture) fill(name topic.Name, sender broker.Sender, want error, edits ...func(*broker.Publication)) (accepted int) {
	f.t.Helper()
	for ; ; accepted++ {
		p := draft(name, kibibyte)
		p.Sender = sender
		for _, edit := range edits {
			edit(p)
		}
		err := f.Publish(f.t.Context(), p)
		if err == nil {
			continue
		}
		if !errors.Is(want, err) || !errors.Is(err, want) {
			f.t.Fatalf("refused with %v after %d, want %v", err, accepted, want)
		}
		return accepted
	}
}

func loggedIn(p *broker.Publication)  { p.LoggedIn = true }
func inAMinute(p *broker.Publication) { p.Due = time.Now().Add(time.Minute) }

func expectCounts(t *testing.T, got []int, want ...int) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("accepted %v, want %v", got, want)
	}
}

func TestLimitsRefuseNewMessagesAndEvictNone(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := startSmall(t, at)
		got := []int{f.fill("upLate", 1, broker.ErrTooManyHeld)}
		f.poll("", "upLate") // which frees its sender's share
		for sender := range broker.Sender(6) {
			got = append(got, f.fill("upUnread", sender+1, broker.ErrTooManyHeld))
		}
		expectCounts(t, append(got, int(f.store.Held())), 10, 9, 7, 5, 4, 4, 3, 32)
		f.expect(f.stored("upUnread"), slices.Repeat([]string{kibibyte}, 32)...)
		live := draft("upUnread", kibibyte)
		live.TTL, live.Sender = 0, 1
		f.publish(live)

		f.must(f.store.Expire(t.Context(), time.Now().Add(2*time.Hour)))
		if f.poll("all", "a"); f.store.Len() != 0 || f.store.Size() != 0 || f.store.Held() != 0 || f.fill("upUnread", 1, broker.ErrTooManyHeld) != 10 {
			t.Error("expiry did not give all the room back")
		}
	})
}

func TestEachSenderAndEndpointHasATenth(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := startSmall(t, at)
		f.poll("", "upKnown")
		var got []int
		for _, c := range []struct {
			name  topic.Name
			want  error
			edits []func(*broker.Publication)
		}{
			{"a", broker.ErrSenderFull, nil},
			{"a", broker.ErrSenderFull, []func(*broker.Publication){loggedIn}},
			{"upKnown", broker.ErrSenderFull, []func(*broker.Publication){inAMinute}},
			{"upKnown", broker.ErrEndpointFull, nil},
		} {
			got = append(got, f.fill(c.name, 1, c.want, c.edits...))
			f.must(f.Erase(t.Context(), c.name))
		}
		expectCounts(t, got, 10, 10, 9, 10) // a scheduled message is stored with its topic
	})
}

func TestRoomIsKeptForKnownPhones(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := startSmall(t, at)
		const exempt = 0 // who has no share, and so does what any number of senders could
		expectCounts(t, []int{
			f.fill("a", exempt, broker.ErrFull), f.fill("upUnread", exempt, broker.ErrTooManyHeld), f.fill("a", exempt, broker.ErrFull, loggedIn),
		}, 50, 25, 12)
		for i := range 5 {
			name := topic.Name("up" + strconv.Itoa(i))
			f.poll("", name)
			p := draft(name, kibibyte)
			p.Sender = 1
			f.publish(p)
		}
	})
}

func TestEndpointsShareOutlastsARestartAndItsSender(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := startSmall(t, at)
		f.poll("", "upA", "upB")
		got := []int{f.fill("upA", 1, broker.ErrEndpointFull)}
		f.restart()
		expectCounts(t, append(got, f.fill("upA", 2, broker.ErrEndpointFull), f.fill("upB", 2, broker.ErrEndpointFull)), 10, 0, 10)
	})
}

func TestDelayDoesNotFreeTheSendersShare(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := startSmall(t, at)
		scheduled := f.fill("a", 1, broker.ErrSenderFull, inAMinute)
		time.Sleep(2 * time.Minute)
		expectCounts(t, []int{len(f.poll("all", "a")), scheduled + f.fill("a", 1, broker.ErrSenderFull)}, scheduled, 10)
	})
}
