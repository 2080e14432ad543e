package postgres

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const selectBacklogs = `
	SELECT e.tag, lost, waiting, coalesce(oldest, 0), coalesce(newest, 0), coalesce(newest_arrived, 0)
	FROM tacet.endpoints AS e, LATERAL (
		SELECT count(*) FILTER (WHERE waits) AS waiting, min(time) FILTER (WHERE waits) AS oldest,
			max(time) AS newest, max(time) FILTER (WHERE seq <= e.arrived) AS newest_arrived
		FROM (
			SELECT seq, time, seq > e.arrived AND greatest(expires, least(kept_until, time + $3)) > $2 AS waits
			FROM tacet.messages WHERE tag = e.tag AND CASE WHEN tacet.working() THEN push END
		) AS pushes
	) AS backlog
	WHERE e.tag = ANY ($1)`

// Backlogs describes some endpoints. What other nodes know to have arrived counts only once they have saved it.
func (s *SharedMessages) Backlogs(endpoints []topic.Tag) (map[topic.Tag]broker.Backlog, error) {
	if err := s.SaveArrivals(); err != nil {
		return nil, err
	}
	backlogs := make(map[topic.Tag]broker.Backlog, len(endpoints))
	var tag seal.TagColumn
	var lost, waiting, oldest, newest, arrived int64
	for some := range slices.Chunk(endpoints, rules.RevisedAtOnce) {
		parameters := []any{column(some, func(tag *topic.Tag) []byte { return tag[:] }), time.Now().Unix(), int64(s.longestWait / time.Second)}
		err := query(s.db.readers, selectBacklogs, parameters, []any{&tag, &lost, &waiting, &oldest, &newest, &arrived}, func() error {
			backlogs[tag.Tag] = broker.Backlog{
				Waiting: waiting, Lost: lost, OldestWaiting: rules.DueTime(oldest), Newest: rules.DueTime(newest), NewestArrived: rules.DueTime(arrived),
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return backlogs, nil
}
