package sqlite

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// Expiry works in small steps, and lets commits through between them.
const (
	entriesPerStep  = 8192
	arrivalsPerStep = 1024
	pauseAfterStep  = time.Millisecond
)

// Expire erases what has expired: messages, the aliases that no longer matter,
// and the records of endpoints that nobody reads. Replay never returns an
// expired message that does not wait, whether or not it has been erased yet.
func (s *Messages) Expire(ctx context.Context, now time.Time) error {
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	s.unindexExpired(now.Unix())
	for _, step := range []func() (done bool, err error){
		s.saveArrivals,
		s.deleteMessages,
		s.deleteAliases,
		func() (bool, error) { return true, s.forgetEndpoints(topic.OldestKept(now)) },
		func() (bool, error) { return true, s.savePublished() },
		s.emptyLog,
	} {
		for ctx.Err() == nil {
			s.writing.Lock()
			done, err := step()
			s.writing.Unlock()
			if err != nil {
				return fmt.Errorf("erasing expired messages: %w", err)
			}
			if done {
				break
			}
			time.Sleep(pauseAfterStep)
		}
	}
	return nil
}

func (s *Messages) unindexExpired(now int64) {
	s.writing.Lock()
	var old []oldPush
	seen := 0
	for tag, list := range s.topics {
		old = append(old, s.age(tag, list, now)...)
		seen += len(list)
		if seen >= entriesPerStep {
			seen = 0
			s.writing.Unlock()
			time.Sleep(pauseAfterStep)
			s.writing.Lock()
		}
	}
	s.writing.Unlock()
	slices.SortFunc(old, func(a, b oldPush) int { return cmp.Compare(a.seq, b.seq) })
	s.writing.Lock()
	s.old = old
	s.writing.Unlock()
	slices.Sort(s.expired) // neighbours share pages
}

func (s *Messages) deleteMessages() (done bool, err error) {
	if len(s.expired) == 0 {
		s.expired = nil
		return true, nil
	}
	n := min(len(s.expired), rules.RowsPerStep)
	list := must.Get(json.Marshal(s.expired[:n]))
	if _, err := s.erase(`DELETE FROM messages WHERE seq IN (SELECT value FROM json_each(?))`, string(list)); err != nil {
		return false, err
	}
	s.expired = s.expired[n:]
	s.unerased.Add(int64(-n))
	return false, nil
}

// deleteAliases removes those before the oldest message: with or without its
// alias, such an ID replays everything.
func (s *Messages) deleteAliases() (done bool, err error) {
	n, err := s.erase(`
		DELETE FROM aliases WHERE id IN (
			SELECT id FROM aliases WHERE seq < coalesce((SELECT min(seq) FROM messages), 1 << 62) LIMIT ?)`, rules.RowsPerStep)
	return n < rules.RowsPerStep, err
}

func (s *Messages) forgetEndpoints(oldest topic.Day) error {
	if oldest == s.oldestKept {
		return nil
	}
	if _, err := s.erase(`DELETE FROM endpoints WHERE last_read < ?`, oldest); err != nil {
		return err
	}
	s.oldestKept = oldest
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.endpoints, func(_ topic.Tag, lastRead topic.Day) bool { return lastRead < oldest })
	maps.DeleteFunc(s.lostBy, func(tag topic.Tag, _ int64) bool { _, read := s.endpoints[tag]; return !read })
	return nil
}

func (s *Messages) emptyLog() (done bool, err error) {
	if s.unswept {
		err = explain(s.db.path, s.db.TruncateLog())
		s.unswept = err != nil
	}
	return true, err
}

// erase runs a DELETE and returns the number of rows that it removed.
func (s *Messages) erase(statement string, parameter any) (int64, error) {
	result, err := s.db.Writer.Exec(statement, parameter)
	if err != nil {
		return 0, explain(s.db.path, err)
	}
	n, err := result.RowsAffected()
	s.unswept = s.unswept || n > 0
	return n, err
}
