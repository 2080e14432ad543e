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
	oldest := topic.OldestKept(now)
	type sweep struct {
		statement string
		bound     int64
	}
	sweeps := []sweep{
		{`CALL tacet.expire($1, $2)`, now.Unix()},
		{counting("aliases", "id", `seq < coalesce((SELECT min(seq) FROM tacet.messages), $1)`), 1 << 62},
		{counting("receipts", "node", `day < current_date - $1::integer`), 7},
	}
	if oldest != s.oldestKept {
		sweeps = append(sweeps, sweep{counting("endpoints", "tag", `last_read < $1`), int64(oldest)})
	}
	for _, sweep := range sweeps {
		for removed := rules.RowsPerStep; removed == rules.RowsPerStep; {
			if err := ctx.Err(); err != nil {
				return fmt.Errorf("erasing expired messages: %w", err)
			}
			if err := queryRow(s.db.pool, sweep.statement, []any{sweep.bound, rules.RowsPerStep}, &removed); err != nil {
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
