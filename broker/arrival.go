package broker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// A Loss is why a push left the store without being known to have arrived.
type Loss string

// The reasons for a Loss.
const (
	LossExpired    Loss = "expired"
	LossNeverRead  Loss = "never_read" // it expired, and nobody had ever read its endpoint
	LossTooMany    Loss = "too_many"   // its endpoint has enough newer old pushes
	LossSuperseded Loss = "superseded" // it only updated a count, and so does a newer one
	LossNoRoom     Loss = "no_room"
	LossErased     Loss = "erased" // with its owner or its topic
)

// Losses lists every Loss.
var Losses = []Loss{LossExpired, LossNeverRead, LossTooMany, LossSuperseded, LossNoRoom, LossErased}

// A Backlog says how an endpoint's pushes stand. Its times are of those that are still stored.
type Backlog struct {
	Waiting, Lost                        int64 // not known to have arrived: those that are stored, and those that have gone
	OldestWaiting, Newest, NewestArrived time.Time
}

// A Reference names one message of a topic.
type Reference struct {
	Topic topic.Name
	ID    ID
}

// Remove erases, in one commit, messages that their reader has acknowledged or
// that their sender has withdrawn. It ignores an ID that is not one of its topic's.
func (b *Broker) Remove(ctx context.Context, messages ...Reference) error {
	var removals []Removal
	for _, m := range messages {
		if _, valid := ParseID(string(m.ID)); !valid {
			continue
		}
		seq, err := b.store.Locate(m.ID)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		if seq != 0 {
			removals = append(removals, Removal{m.Topic, seq})
		}
	}
	if removals == nil {
		return nil
	}
	return b.submit(ctx, &request{removals: removals})
}

// proves reports whether what a reader has had says anything about the phone's pushes.
func (q Query) proves() bool { return !q.Peek && !q.Partial }

// provable returns the endpoints of which a subscription has every push that is in doubt.
// A reader that asked for no replay, or only a part, has missed those stored before the
// cut. Its answers then prove nothing for that endpoint, which has one mark for all.
func (b *Broker) provable(q Query, firstRead []topic.Name, cut Seq) []topic.Name {
	if !q.proves() {
		return nil
	}
	if q.Since.missesNoPush() {
		return q.Endpoints
	}
	endpoints := slices.Clone(q.Endpoints)
	for m, err := range b.store.Replay(each(endpoints, Range{Unproven: true, LatestOnly: true}), cut, time.Now()) {
		if err != nil {
			return nil
		}
		if !slices.Contains(firstRead, m.Topic) {
			endpoints = slices.DeleteFunc(endpoints, func(name topic.Name) bool { return name == m.Topic })
		}
	}
	return endpoints
}

// Position returns the place up to which the replay and Take have given everything.
func (s *Subscription) Position() Seq {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.position
}

// Proves reports whether Arrived would count for a message.
func (s *Subscription) Proves(m *Message) bool {
	return m.Push && m.Expires != 0 && slices.Contains(s.provable, m.Topic)
}

// Arrived notes that the client has answered something that was sent after a Position.
// It leaves out the endpoints whose pushes the reader no longer receives.
func (s *Subscription) Arrived(through Seq, receives func(topic.Name) bool) {
	for _, name := range s.provable {
		if receives(name) {
			s.broker.store.Arrived(name, through)
		}
	}
}
