package postgres

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// Expire erases what has expired. Any number of nodes may run it at once, but calls
// on one node must not overlap.
func (s *SharedMessages) Expire(ctx context.Context, now time.Time) error {
	counting := func(table, key, condition string) string {
		return fmt.Sprintf(`
			WITH gone AS (
				DELETE FROM tacet.%[1]s WHERE %[2]s = ANY (ARRAY(SELECT %[2]s FROM tacet.%[1]s WHERE %[3]s LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1)
			SELECT count(*) FROM gone`, table, key, condition)
	}
	if err := s.SaveArrivals(); err != nil {
		return fmt.Errorf("noting which pushes have arrived: %w", err)
	}
	oldest := topic.OldestKept(now)
	type sweep struct {
		statement  string
		parameters []any
	}
	const step = rules.RowsPerStep
	sweeps := []sweep{
		{`CALL tacet.expire($1, $2, $3, $4)`, []any{now.Unix(), step, int64(s.longestWait / time.Second), rules.MaxOldPushes}},
		{counting("aliases", "id", `seq < coalesce((SELECT min(seq) FROM tacet.messages), $1)`), []any{int64(1 << 62), step}},
		{counting("receipts", "node", `day < current_date - $1::integer`), []any{7, step}},
	}
	if oldest != s.oldestKept {
		sweeps = append(sweeps, sweep{counting("endpoints", "tag", `last_read < $1`), []any{int64(oldest), step}})
	}
	for _, sweep := range sweeps {
		for handled := step; handled >= step; {
			if err := ctx.Err(); err != nil {
				return fmt.Errorf("erasing expired messages: %w", err)
			}
			if err := queryRow(s.db.pool, sweep.statement, sweep.parameters, &handled); err != nil {
				return fmt.Errorf("erasing expired messages: %w", err)
			}
		}
	}
	if oldest != s.oldestKept {
		s.oldestKept = oldest
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.DeleteFunc(s.endpoints, func(_ topic.Tag, lastRead topic.Day) bool { return lastRead < oldest })
	}
	return nil
}

// tidy removes what every node has had time to see.
func (p *Postgres) tidy() error {
	err := queryRow(p.pool, `
		DELETE FROM tacet.passing WHERE seq = ANY (ARRAY(SELECT seq FROM tacet.passing WHERE until < now() AND tacet.working() FOR UPDATE SKIP LOCKED))
			AND tacet.working()`, nil)
	if err != nil {
		return err
	}
	return queryRow(p.pool, `CALL tacet.forget_removals(current_date - 1)`, nil)
}
