package sqlite

import (
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// An oldPush has expired, but is kept because it has not arrived.
type oldPush struct {
	tag topic.Tag
	seq broker.Seq
}

// LimitWaits shortens the waits that were granted under an earlier setting. Nothing else may be running.
func (s *Messages) LimitWaits(longest time.Duration) {
	for _, list := range s.topics {
		for i, e := range list {
			list[i].KeptUntil = min(e.KeptUntil, rules.Seconds(int64(e.Time)+int64(longest/time.Second)))
		}
	}
}

// Arrived implements broker.Store. The next expiry saves the note, if it covers any message.
func (s *Messages) Arrived(endpoint topic.Name, through broker.Seq) {
	tag := s.key.Topic(endpoint).Tag
	s.mu.Lock()
	defer s.mu.Unlock()
	if list := s.topics[tag]; list.upTo(through) > list.upTo(s.arrived[tag]) {
		s.arrived[tag], s.unsaved[tag] = through, through
	}
}

// arrivedAt returns what [rules.Entry.Waits] asks for.
func (s *Messages) arrivedAt(tag topic.Tag) broker.Seq {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if _, read := s.endpoints[tag]; !read {
		return broker.Unknown
	}
	return s.arrived[tag]
}

// saveArrivals writes some of the notes, and needs s.writing. If it fails they are
// not tried again, since a lost note only keeps pushes for longer.
func (s *Messages) saveArrivals() (done bool, _ error) {
	some := make(map[topic.Tag]broker.Seq)
	s.mu.Lock()
	for tag, through := range s.unsaved {
		if len(some) == arrivalsPerStep {
			break
		}
		some[tag] = through
		delete(s.unsaved, tag)
	}
	s.mu.Unlock()
	if len(some) == 0 {
		return true, nil
	}
	return len(some) < arrivalsPerStep, s.db.Transact(func(tx *sql.Tx) error {
		for tag, through := range some {
			if _, err := tx.Exec(`UPDATE endpoints SET arrived = ? WHERE tag = ?`, through, tag[:]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Lost counts the pushes that have gone since the start without being known to have arrived.
func (s *Messages) Lost() map[broker.Loss]int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return maps.Clone(s.lost)
}

// countLoss counts a message that has gone, if it is a push that had not arrived. It needs s.mu.
func (s *Messages) countLoss(tag topic.Tag, e rules.Entry, why broker.Loss) {
	if !e.Push || e.Seq <= s.arrived[tag] {
		return
	}
	s.lost[why]++
	if _, read := s.endpoints[tag]; read && why != broker.LossErased {
		s.lostBy[tag]++
	}
}

// age takes a topic's expired messages out of the index, and returns the pushes that stay
// as old ones. It needs s.writing.
func (s *Messages) age(tag topic.Tag, list entries, now int64) (old []oldPush) {
	if !slices.ContainsFunc(list, func(e rules.Entry) bool { return e.Expired(now) }) {
		return nil
	}
	arrived, hasCount := s.arrivedAt(tag), false
	s.mu.Lock()
	defer s.mu.Unlock()
	var rest entries
	for _, e := range slices.Backward(list) {
		if !e.Expired(now) {
			rest = append(rest, e)
			continue
		}
		s.usage.Remove(e.Charge(tag, 0))
		var why broker.Loss
		switch {
		case arrived == broker.Unknown:
			why = broker.LossNeverRead
		case !e.Waits(arrived, now):
			why = broker.LossExpired
		case e.CountOnly && hasCount:
			why = broker.LossSuperseded
		case len(old) == rules.MaxOldPushes:
			why = broker.LossTooMany
		default:
			e.Class, hasCount = rules.ClassOld, hasCount || e.CountOnly
			s.usage.Add(e.Charge(tag, 0))
			rest, old = append(rest, e), append(old, oldPush{tag, e.Seq})
			continue
		}
		s.countLoss(tag, e, why)
		s.expired = append(s.expired, e.Seq)
		s.unerased.Add(1)
	}
	slices.Reverse(rest)
	s.setEntries(tag, rest)
	return old
}

// A droppedPush is counted once its change has been committed.
type droppedPush struct {
	tag topic.Tag
	rules.Entry
	why broker.Loss
}

// drop is remove for a message that its reader may have wanted.
func (c *change) drop(tag topic.Tag, e rules.Entry, why broker.Loss) {
	c.remove(tag, e)
	c.dropped = append(c.dropped, droppedPush{tag, e, why})
}

// take unstages one message of a topic, if it is there.
func (c *change) take(tag topic.Tag, seq broker.Seq) (e rules.Entry, found bool) {
	list := c.entriesOf(tag)
	n := list.upTo(seq)
	if n == 0 || list[n-1].Seq != seq {
		return e, false
	}
	c.stagedTopics[tag] = slices.Concat(list[:n-1], list[n:])
	return list[n-1], true
}

// makeRoom drops the oldest old pushes until the store is within its limit again.
func (c *change) makeRoom() {
	excess := c.usage.Bytes.Load() - c.usage.Limit
	for _, room := range c.removed {
		excess -= room.Cost
	}
	for ; excess > 0 && len(c.old) > 0 && len(c.added) > 0; c.old = c.old[1:] {
		oldest := c.old[0]
		if e, found := c.take(oldest.tag, oldest.seq); found {
			c.drop(oldest.tag, e, broker.LossNoRoom)
			excess -= e.Charge(oldest.tag, 0).Cost
		}
	}
}
