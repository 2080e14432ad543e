package sqlite

import (
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// Backlogs describes some endpoints. It counts their lost pushes since the start.
func (s *Messages) Backlogs(endpoints []topic.Tag) (map[topic.Tag]broker.Backlog, error) {
	backlogs, now := make(map[topic.Tag]broker.Backlog, len(endpoints)), time.Now().Unix()
	for _, tag := range endpoints {
		s.mu.RLock()
		list, arrived, b := s.topics[tag], s.arrived[tag], broker.Backlog{Lost: s.lostBy[tag]}
		s.mu.RUnlock()
		for _, e := range list {
			if !e.Push {
				continue
			}
			b.Newest = time.Unix(int64(e.Time), 0)
			if e.Seq <= arrived {
				b.NewestArrived = b.Newest
			} else if !e.Expired(now) || e.Waits(arrived, now) {
				b.Waiting++
				if b.OldestWaiting.IsZero() {
					b.OldestWaiting = b.Newest
				}
			}
		}
		backlogs[tag] = b
	}
	return backlogs, nil
}
