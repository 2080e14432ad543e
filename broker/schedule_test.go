package broker_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

func delayed(text string, delay time.Duration) *broker.Publication {
	p := draft("a", text)
	p.Due = time.Now().Add(delay)
	return p
}

func inSequence(sequence string, event broker.Event, p *broker.Publication) *broker.Publication {
	p.Message = broker.NewMessage(p.Message.Topic, broker.Content{Event: event, SequenceID: sequence, Text: p.Message.Text})
	return p
}

func (f *fixture) pollScheduled(since string, topics ...topic.Name) []*broker.Message {
	q := f.query(since, topics...)
	q.Scheduled = true
	replay, err := f.Poll(f.t.Context(), q)
	f.must(err)
	return f.drain(replay)
}

func TestScheduledMessageTakesItsPlaceWhenReleased(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := start(t, at)
		due := time.Now().Add(time.Minute)
		id := f.publish(delayed("later", time.Minute))
		cursor := f.publish(draft("a", "now"))
		f.restart()
		s, replay, rung := f.subscribe("all", "a")
		f.expect(replay, "now")
		f.expect(f.pollScheduled("all", "a", "b"), "now", "later")

		<-rung
		released := f.take(s)
		if f.expect(released, "later"); string(released[0].ID) != id || released[0].Time != due.Unix() || !time.Now().Equal(due) {
			t.Errorf("%s with the time %d came %s late", released[0].ID, released[0].Time, time.Since(due))
		}
		f.publish(draft("a", "last"))
		f.restart()
		f.expect(f.pollScheduled(cursor, "a"), "later", "last")
		f.expect(f.poll(id, "a"), "last")
	})
}

func TestMessagesThatFellDueWhileStoppedAllArrive(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := start(t, at)
		var want []string
		for i := range 300 {
			want = append(want, strconv.Itoa(i))
			f.publish(delayed(want[i], time.Minute+time.Duration(i)*time.Second))
		}
		f.expect(f.pollScheduled("all", "a"), want...)
		f.stop()
		time.Sleep(24 * time.Hour) // far beyond their time to live
		f.open()
		time.Sleep(time.Second)
		f.expect(f.poll("all", "a"), want...)
		if n := f.store.Len(); n != 300 {
			t.Errorf("%d messages are counted", n)
		}
	})
}

func TestSequenceCancelsWhatIsScheduledInIt(t *testing.T) {
	timedContract(t, func(t *testing.T, at site) {
		f := start(t, at)
		f.publish(inSequence("watchdog", broker.EventMessage, delayed("postponed", time.Minute)))
		f.publish(inSequence("watchdog", broker.EventMessage, delayed("alarm", 2*time.Minute)))
		f.publish(inSequence("watchdog", broker.EventClear, draft("a", "cleared")))
		f.publish(inSequence("watchdog", broker.EventDelete, draft("b", "in another topic")))
		id := f.publish(delayed("withdrawn", time.Minute))
		f.publish(inSequence(id, broker.EventDelete, draft("a", "deleted")))
		time.Sleep(3 * time.Minute)
		f.expect(f.poll("all", "a"), "cleared", "deleted", "alarm")
	})
}

func TestEraseEmptiesOneTopic(t *testing.T) {
	contract(t, func(t *testing.T, at site) {
		f := start(t, at)
		f.publish(draft("a", "stored"))
		f.publish(delayed("scheduled", time.Hour))
		f.publish(draft("b", "kept"))
		f.must(f.Erase(t.Context(), "a"))
		before := f.store.Size()
		f.restart()
		if f.expect(f.pollScheduled("all", "a", "b"), "kept"); f.store.Size() != before || f.Published() != 2 {
			t.Errorf("%d bytes became %d; %d published", before, f.store.Size(), f.Published())
		}
	})
}
