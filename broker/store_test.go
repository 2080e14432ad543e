package broker_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// commit goes past the broker, whose writer must be idle.
func (f *fixture) commit(batch broker.Batch) {
	f.t.Helper()
	if batch.Now.IsZero() {
		batch.Now = time.Now()
	}
	f.must(f.store.Commit(&batch))
}

func (f *fixture) stored(name topic.Name) []*broker.Message {
	return f.drain(f.store.Replay([]broker.Range{{Topic: name}}, f.store.Head(), time.Now()))
}

func reading(endpoints ...topic.Name) []*broker.Reading {
	return []*broker.Reading{{Endpoints: endpoints}}
}

func TestOneBatchSeesItsOwnChanges(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		batch := []*broker.Publication{draft("up", "once"), draft("up", "again"), draft("up", "old"), draft("up", "new")}
		batch[0].Once, batch[1].Once, batch[2].Replaces, batch[3].Replaces = "k", "k", "k", "k"
		readings := append(reading("up"), reading("up")...)
		f.commit(broker.Batch{Publications: batch, Readings: readings})

		f.expect(f.stored("up"), "once", "new")
		if len(readings[0].First) != 1 || len(readings[1].First) != 0 || f.store.Len() != 2 || f.store.Held() != 0 {
			t.Errorf("first reads %d and %d, %d messages, %d held", len(readings[0].First), len(readings[1].First), f.store.Len(), f.store.Held())
		}
	})
}

func TestEndpointRecordsLastNinetyDays(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		after := func(days int) time.Time { return time.Date(2030, time.May, 1+days, 12, 0, 0, 0, time.UTC) }
		f.commit(broker.Batch{Now: after(0), Readings: reading("upIdle", "upBusy")})
		if f.must(f.store.Expire(t.Context(), after(90))); !f.WasRead("upIdle") {
			t.Error("a record went early")
		}
		f.commit(broker.Batch{Now: after(90), Readings: reading("upBusy")})
		f.must(f.store.Expire(t.Context(), after(91)))
		for range 2 {
			if f.WasRead("upIdle") || !f.WasRead("upBusy") {
				t.Errorf("idle %v, busy %v", f.WasRead("upIdle"), f.WasRead("upBusy"))
			}
			f.restart()
		}
	})
}

func TestRetryIsKnownForTheLast4096Messages(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		isRepeat := func() bool {
			p := draft("a", "event")
			p.Once = "event"
			f.publish(p)
			return p.Repeat
		}
		isRepeat()
		var others []*broker.Publication
		for range 4095 {
			others = append(others, draft("a", ""))
		}
		f.commit(broker.Batch{Publications: others})
		inside := isRepeat()
		f.publish(draft("a", ""))
		if outside, again := isRepeat(), isRepeat(); !inside || outside || !again {
			t.Errorf("a repeat inside the window: %v; outside: %v; of that one: %v", inside, outside, again)
		}
	})
}

func TestLargeMessagesAreReplayedWhole(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		var want []string
		for i := range 5 {
			want = append(want, strconv.Itoa(i)+strings.Repeat("x", 150<<10))
			f.publish(draft("upA", want[i]))
		}
		if got := f.poll("all", "upA"); !slices.EqualFunc(got, want, func(m *broker.Message, text string) bool { return m.Text == text }) {
			t.Errorf("got %d messages, or other ones", len(got))
		}
	})
}
