package sqlite

import (
	"database/sql"
	"iter"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const selectPage = `
	SELECT wanted.key, m.id, m.sealed
	FROM json_each(?) AS wanted CROSS JOIN messages AS m ON m.seq = wanted.value`

// A cursor walks the entries that one range selects.
type cursor struct {
	broker.Range
	arrived broker.Seq
	sealer  seal.Sealer
	rest    entries // begins with a selected entry, or is empty
}

// A pick is an entry to be read, and the cursor that selected it.
type pick struct {
	rules.Entry
	cursor *cursor
}

// Replay implements broker.Store.
func (s *Messages) Replay(ranges []broker.Range, through broker.Seq, now time.Time) iter.Seq2[*broker.Message, error] {
	var cursors []*cursor
	for _, r := range ranges {
		if c := s.newCursor(r, through, now.Unix()); c != nil {
			cursors = append(cursors, c)
		}
	}
	return rules.Paged(func() ([]*broker.Message, bool, error) {
		picks := nextPage(cursors, now.Unix())
		if len(picks) == 0 {
			return nil, false, nil
		}
		messages, err := s.readPage(picks)
		return messages, true, s.warnOfRead(err)
	})
}

// warnOfRead tells the operator, since the reader's connection is only cut.
func (s *Messages) warnOfRead(err error) error {
	if err = explain(s.db.path, err); err != nil {
		s.warnings.Warn("Stored messages cannot be read", slog.Any("error", err))
	}
	return err
}

// newCursor returns nil if the range selects nothing.
func (s *Messages) newCursor(r broker.Range, through broker.Seq, now int64) *cursor {
	key := s.key.Topic(r.Topic)
	s.mu.RLock()
	list := s.topics[key.Tag]
	s.mu.RUnlock()

	list = list[:list.upTo(through)]
	c := &cursor{Range: r, arrived: s.arrivedAt(key.Tag), rest: list[list.upTo(r.After):]}
	if r.LatestOnly {
		for i, e := range slices.Backward(c.rest) {
			if c.selects(e, now) {
				c.rest = c.rest[i : i+1]
				break
			}
		}
	}
	c.seek(0, now)
	if len(c.rest) == 0 {
		return nil
	}
	c.sealer = key.Sealer()
	return c
}

func (c *cursor) selects(e rules.Entry, now int64) bool {
	return (!e.Expired(now) || e.Waits(c.arrived, now)) && int64(e.Time) >= c.NotBefore &&
		(e.Push || !c.PushesOnly) && (e.Push && e.Seq > c.arrived || !c.Unproven)
}

// seek moves to the first selected entry after a place.
func (c *cursor) seek(after broker.Seq, now int64) {
	for len(c.rest) > 0 && (c.rest[0].Seq <= after || !c.selects(c.rest[0], now)) {
		c.rest = c.rest[1:]
	}
}

// nextPage merges the cursors in order. An entry that two select comes once.
func nextPage(cursors []*cursor, now int64) (picks []pick) {
	for size := 0; len(picks) < rules.PageMessages && size < rules.PageBytes; {
		var next pick
		for _, c := range cursors {
			if len(c.rest) > 0 && (next.cursor == nil || c.rest[0].Seq < next.Seq) {
				next = pick{c.rest[0], c}
			}
		}
		if next.cursor == nil {
			break
		}
		if next.Expired(now) {
			next.Expires = next.KeptUntil
		}
		picks, size = append(picks, next), size+int(next.Size)
		for _, c := range cursors {
			c.seek(next.Seq, now)
		}
	}
	return picks
}

// readPage leaves out what has been replaced or has expired since it was picked.
func (s *Messages) readPage(picks []pick) ([]*broker.Message, error) {
	wanted := []byte{'['}
	for _, p := range picks {
		wanted = append(strconv.AppendUint(wanted, uint64(p.Seq), 10), ',')
	}
	wanted[len(wanted)-1] = ']'
	rows, err := s.page.Query(string(wanted))
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	messages := make([]*broker.Message, len(picks))
	for rows.Next() {
		var i int64
		var alias, sealed sql.RawBytes
		if err := rows.Scan(&i, &alias, &sealed); err != nil {
			return nil, err
		}
		// One damaged row must not keep a phone from all that follows it.
		p := picks[i]
		if messages[i], err = s.key.OpenMessage(p.cursor.Topic, p.cursor.sealer, p.Entry, broker.ID(alias), sealed); err != nil {
			s.log.Error("A stored message is damaged and was skipped", "error", err)
		}
	}
	return slices.DeleteFunc(messages, func(m *broker.Message) bool { return m == nil }), rows.Err()
}
