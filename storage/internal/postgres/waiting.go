package postgres

import (
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// LimitWaits shortens the waits that were granted under an earlier setting. Nothing else may be running.
func (s *SharedMessages) LimitWaits(longest time.Duration) { s.longestWait = longest }

// Arrived implements broker.Store. Other nodes learn of it at this one's next expiry.
func (s *SharedMessages) Arrived(endpoint topic.Name, through broker.Seq) {
	tag := s.Tag(endpoint)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved[tag] = max(s.unsaved[tag], through)
}

func (s *SharedMessages) unsavedArrival(tag topic.Tag) broker.Seq {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.unsaved[tag]
}

// SaveArrivals writes what Arrived has noted. Expire does so too, and a node that stops should.
func (s *SharedMessages) SaveArrivals() error {
	s.mu.RLock()
	notes := maps.Clone(s.unsaved)
	s.mu.RUnlock()
	for tags := range slices.Chunk(slices.Collect(maps.Keys(notes)), rules.RowsPerStep) {
		err := queryRow(s.db.pool, `CALL tacet.note_arrivals($1, $2)`, []any{
			column(tags, func(tag *topic.Tag) []byte { return tag[:] }),
			column(tags, func(tag *topic.Tag) int64 { return int64(notes[*tag]) }),
		})
		if err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.unsaved, func(tag topic.Tag, through broker.Seq) bool { return through == notes[tag] })
	return nil
}

// Lost counts the pushes that have ever gone, on any node, without being known to have arrived.
func (s *SharedMessages) Lost() map[broker.Loss]int64 { return s.totals.Load().Lost }
