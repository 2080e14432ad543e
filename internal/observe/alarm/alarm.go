// Package alarm publishes a message when a fault begins, and updates it when the fault ends.
package alarm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxRaised    = 100 // so that a server which has lost all its phones does not flood its admin's
	raisedTag    = "warning"
	clearedTag   = "white_check_mark"
	clearedTitle = "Over: "
)

// A Fault is something that the admin should hear of.
type Fault struct {
	Key         string // the same for as long as it lasts
	Title, Text string
}

// A Set is the alarms of one source of faults. Its calls must not overlap.
type Set struct {
	Broker *broker.Broker
	Topic  topic.Name
	TTL    time.Duration
	Source string // tells its alarms from those of other sets; letters, digits and -

	raised map[string]string // titles, by sequence ID
}

// Update raises the faults that are new, and clears those that are no longer among them.
func (s *Set) Update(ctx context.Context, faults []Fault) error {
	if err := s.recall(ctx); err != nil {
		return err
	}
	over := maps.Clone(s.raised)
	for _, f := range faults {
		sum := sha256.Sum256([]byte(f.Key))
		id := fmt.Sprintf("%s_%x", s.Source, sum[:8])
		delete(over, id)
		if _, known := s.raised[id]; known || len(s.raised) >= maxRaised {
			continue
		}
		if err := s.publish(ctx, broker.Content{SequenceID: id, Title: f.Title, Text: f.Text, Priority: 4, Tags: []string{raisedTag}}); err != nil {
			return err
		}
		s.raised[id] = f.Title
	}
	for id, title := range over {
		if err := s.publish(ctx, broker.Content{SequenceID: id, Title: clearedTitle + title, Text: "This has ended.", Priority: 2, Tags: []string{clearedTag}}); err != nil {
			return err
		}
		delete(s.raised, id)
	}
	return nil
}

// recall reads the topic, which is all the state that there is: it tells of the alarms
// that were raised or cleared before a restart, or by another node.
func (s *Set) recall(ctx context.Context) error {
	if s.raised == nil {
		s.raised = make(map[string]string)
	}
	replay, err := s.Broker.Poll(ctx, broker.Query{Topics: []topic.Name{s.Topic}, Since: broker.SinceAll})
	if err != nil {
		return err
	}
	for m, err := range replay {
		switch {
		case err != nil:
			return err
		case !strings.HasPrefix(m.SequenceID, s.Source+"_"):
		case slices.Contains(m.Tags, raisedTag) && len(s.raised) < maxRaised:
			s.raised[m.SequenceID] = m.Title
		case slices.Contains(m.Tags, clearedTag):
			delete(s.raised, m.SequenceID)
		}
	}
	return nil
}

// publish is the server's own, so no rule or budget applies.
func (s *Set) publish(ctx context.Context, content broker.Content) error {
	content.Event = broker.EventMessage
	return s.Broker.Publish(ctx, &broker.Publication{Message: broker.NewMessage(s.Topic, content), TTL: s.TTL, LoggedIn: true})
}
