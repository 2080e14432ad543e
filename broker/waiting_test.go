package broker_test

import (
	"maps"
	"strconv"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const day = 24 * time.Hour

// waiting is a push that expires in an hour, or else in 14 days.
func waiting(name topic.Name, text string) *broker.Publication {
	p := draft(name, text)
	p.Wait = 14 * day
	return p
}

func (f *fixture) expireAfter(d time.Duration) {
	f.t.Helper()
	time.Sleep(d)
	f.must(f.store.Expire(f.t.Context(), time.Now()))
}

func (f *fixture) expectLost(want map[broker.Loss]int64) {
	f.t.Helper()
	f.poll("", "d") // which brings a node the totals
	if got := f.store.Lost(); !maps.Equal(got, want) {
		f.t.Fatalf("lost %v, want %v", got, want)
	}
}

func always(topic.Name) bool { return true }

func TestEndpointKeepsItsNewestOldPushes(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := start(t, at)
		f.poll("", "upA")
		var batch []*broker.Publication
		var want []string
		for i := range 330 { // more than one step of expiry
			p := waiting("upA", strconv.Itoa(i))
			p.CountOnly = i >= 300
			batch = append(batch, p)
			if 201 <= i && i < 300 || i == 329 {
				want = append(want, p.Message.Text)
			}
		}
		f.commit(broker.Batch{Publications: batch})
		f.publish(waiting("upNeverRead", "gone"))
		f.expireAfter(3 * day)
		f.publish(waiting("upA", "fresh"))
		f.expect(f.poll("all", "upA", "upNeverRead"), append(want, "fresh")...)
		f.expectLost(map[broker.Loss]int64{broker.LossTooMany: 201, broker.LossSuperseded: 29, broker.LossNeverRead: 1})

		f.expireAfter(11 * day)
		f.expect(f.poll("all", "upA"), "fresh")
		f.expectLost(map[broker.Loss]int64{broker.LossTooMany: 201, broker.LossSuperseded: 29, broker.LossNeverRead: 1, broker.LossExpired: 100})
	})
}

func TestOldPushesNeverCauseARefusal(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := startSmall(t, at)
		for i := range 10 {
			name := topic.Name("up" + strconv.Itoa(i))
			f.poll("", name)
			expectCounts(t, []int{f.fill(name, 1, broker.ErrEndpointFull, func(p *broker.Publication) { p.Wait = day })}, 10)
			f.expireAfter(time.Hour)
		}
		f.restart()
		expectCounts(t, []int{f.fill("up9", 1, broker.ErrEndpointFull), len(f.stored("up0")), len(f.stored("up1")), len(f.stored("up9"))}, 10, 0, 10, 20)
		if f.expectLost(map[broker.Loss]int64{broker.LossNoRoom: 10}); f.store.Size() > f.sizeLimit {
			t.Errorf("the store holds %d bytes", f.store.Size())
		}
	})
}

func TestWhatIsNoProof(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := start(t, at)
		f.poll("", "upA", "upB")
		cursor := f.publish(waiting("upA", "missed"))
		for _, edit := range []func(*broker.Query){
			func(q *broker.Query) { q.Peek = true },
			func(q *broker.Query) { q.Partial = true },
			func(q *broker.Query) { q.Since = broker.Since{} },
			func(q *broker.Query) { q.Since = f.query("4000000000").Since },
			func(q *broker.Query) { q.Endpoints = nil },
		} {
			q := f.query(cursor, "upA")
			edit(&q)
			s, _, err := f.Subscribe(t.Context(), q, make(bell, 1))
			f.must(err)
			s.Arrived(s.Position(), always)
		}
		s, _, _ := f.subscribe("all", "upA")
		s.Arrived(s.Position(), func(topic.Name) bool { return false })

		// A reader with no cursor does prove an endpoint of which it has missed nothing.
		s, _, _ = f.subscribe("", "upA", "upB")
		f.publish(waiting("upB", "had"))
		f.take(s)
		s.Arrived(s.Position(), always)
		f.expireAfter(day)
		f.expect(f.poll("all", "upA", "upB"), "missed")

		f.restart()
		f.store.LimitWaits(time.Hour)
		f.expect(f.stored("upA"))
		f.expireAfter(0)
		f.expectLost(map[broker.Loss]int64{broker.LossExpired: 1})
	})
}

func TestRemoveErasesOneMessageOfItsTopic(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		held := broker.ID(f.publish(waiting("upA", "held")))
		f.poll("", "upA")
		f.publish(waiting("upA", "kept"))
		acked, other := broker.ID(f.publish(waiting("upA", "acked"))), broker.ID(f.publish(waiting("upB", "other")))
		var messages []broker.Reference
		for _, id := range []broker.ID{held, acked, acked, other, "NeverIssued0", "short"} {
			messages = append(messages, broker.Reference{Topic: "upA", ID: id})
		}
		f.must(f.Remove(t.Context(), messages...))
		f.expect(f.poll("all", "upA", "upB"), "kept", "other")
		f.expectLost(nil)
		f.must(f.Erase(t.Context(), "upA"))
		f.expectLost(map[broker.Loss]int64{broker.LossErased: 1})
	})
}
