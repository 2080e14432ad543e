package postgres

import (
	"iter"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

const (
	followRows  = 1024
	followBytes = 4 << 20

	// Both statements end with the row that reaches a number of bytes.
	withinBytes = `sum(octet_length(sealed)) OVER (ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before`

	// The head comes from the same snapshot as the rows, and with only the first of them.
	selectFollowing = `
		SELECT CASE WHEN page.bytes_before IS NULL THEN to_json(head) END,
			coalesce(page.seq, 0), coalesce(time, 0), coalesce(expires, 0), coalesce(push, false), tag, coalesce(id, ''), sealed
		FROM tacet.latest_head AS head LEFT JOIN (
			SELECT *, ` + withinBytes + ` FROM (
				(SELECT seq, time, expires, push, tag, id, sealed FROM tacet.messages WHERE seq > $1 ORDER BY seq LIMIT $2)
				UNION ALL
				(SELECT seq, time, expires, push, tag, id, sealed FROM tacet.passing WHERE seq > $1 AND until > now() ORDER BY seq LIMIT $2)
				UNION ALL
				(SELECT seq, last_read, 0, false, tag, NULL, '' FROM tacet.endpoints WHERE seq > $1 ORDER BY seq LIMIT $2)
				ORDER BY seq LIMIT $2
			) AS news
		) AS page ON coalesce(bytes_before, 0) < $3
		ORDER BY page.seq`

	// The CASE has rows that are passed over count as work too.
	// For an endpoint that was never read, a.arrived is null and so no push waits.
	inRange = `CASE WHEN tacet.working() THEN (expires > $8 OR seq > a.arrived AND least(kept_until, time + $13) > $8)
		AND time >= r.not_before AND (push OR NOT r.pushes_only) AND (push AND seq > a.arrived OR NOT r.unproven) END`

	// A message's place is at least the clock's floor at its time, so a search by time needs no index of its own.
	beforeTime = `CASE WHEN r.not_before > (SELECT behind_until FROM tacet.history) THEN tacet.clock_floor(r.not_before) - 1 END`

	selectRanges = `
		SELECT n - 1, seq, time, CASE WHEN expires > $8 THEN expires ELSE least(kept_until, time + $13) END, push, coalesce(id, ''), sealed FROM (
			SELECT *, ` + withinBytes + ` FROM (
				SELECT r.n, m.*
				FROM unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::boolean[], $5::boolean[], $11::boolean[], $12::bigint[])
					WITH ORDINALITY AS r (tag, after, not_before, pushes_only, latest_only, unproven, unsaved, n),
				LATERAL (SELECT (SELECT greatest(arrived, r.unsaved) FROM tacet.endpoints WHERE tag = r.tag) AS arrived OFFSET 0) AS a,
				LATERAL (
					SELECT seq, time, expires, kept_until, push, id, sealed FROM tacet.messages
					WHERE tag = r.tag AND seq <= $7 AND ` + inRange + `
						AND seq > greatest(r.after, $6, ` + beforeTime + `, CASE WHEN r.latest_only THEN (
							SELECT seq - 1 FROM tacet.messages
							WHERE tag = r.tag AND seq <= $7 AND ` + inRange + `
							ORDER BY seq DESC LIMIT 1) END)
					ORDER BY seq LIMIT $9
				) AS m
				ORDER BY seq LIMIT $9
			) AS selected
		) AS page WHERE coalesce(bytes_before, 0) < $10
		ORDER BY seq`
)

// A messageRow is a message as the database returns it.
type messageRow struct {
	rules.Entry
	id     string
	sealed []byte
}

// open returns nil for a damaged row, which must not keep a phone from all that follows it.
func (s *SharedMessages) open(name topic.Name, row messageRow) *broker.Message {
	key := s.key.Topic(name)
	m, err := s.key.OpenMessage(name, key.Sealer(), row.Entry, s.key.PublicID(row.id), row.sealed)
	if err != nil {
		s.db.log.Error("A stored message is damaged and was skipped", "error", err)
	}
	return m
}

// Following implements broker.SharedStore.
func (s *SharedMessages) Following(after broker.Seq) (arrivals []broker.Arrival, through broker.Seq, _ error) {
	var head totals
	var withHead *totals
	var row messageRow
	var tag []byte
	rows, bytes, start := 0, 0, time.Now()
	columns := []any{&withHead, &row.Seq, &row.Time, &row.Expires, &row.Push, &tag, &row.id, &row.sealed}
	err := query(s.db.writer, selectFollowing, []any{after, followRows, followBytes}, columns, func() error {
		if withHead != nil {
			head = *withHead
		}
		switch row := row; {
		case len(tag) != len(topic.Tag{}): // there is no news
		case len(row.sealed) == 0:
			s.noteRead(topic.Tag(tag), topic.Day(row.Time), row.Seq)
		default:
			arrivals = append(arrivals, broker.Arrival{Tag: topic.Tag(tag), Open: func(name topic.Name) *broker.Message { return s.open(name, row) }})
		}
		rows, bytes = rows+1, bytes+len(row.sealed)
		return nil
	})
	if err == nil && s.onReturn != nil && time.Since(s.asked) > time.Second {
		err = s.onReturn()
	}
	if err != nil {
		return nil, 0, err
	}
	s.asked = start
	s.note(head)
	if rows == followRows || bytes >= followBytes {
		return arrivals, row.Seq, nil
	}
	return arrivals, max(after, head.Seq), nil
}

// Replay implements broker.Store.
func (s *SharedMessages) Replay(ranges []broker.Range, through broker.Seq, now time.Time) iter.Seq2[*broker.Message, error] {
	var last broker.Seq
	return rules.Paged(func() (page []*broker.Message, more bool, _ error) {
		if len(ranges) == 0 {
			return nil, false, nil
		}
		var row messageRow
		n, rows, bytes := 0, 0, 0
		err := query(s.db.readers, selectRanges, []any{
			column(ranges, func(r *broker.Range) []byte { tag := s.Tag(r.Topic); return tag[:] }),
			column(ranges, func(r *broker.Range) int64 { return int64(r.After) }),
			column(ranges, func(r *broker.Range) int64 { return r.NotBefore }),
			column(ranges, func(r *broker.Range) bool { return r.PushesOnly }),
			column(ranges, func(r *broker.Range) bool { return r.LatestOnly }),
			last, through, now.Unix(), rules.PageMessages, rules.PageBytes,
			column(ranges, func(r *broker.Range) bool { return r.Unproven }),
			column(ranges, func(r *broker.Range) int64 { return int64(s.unsavedArrival(s.Tag(r.Topic))) }),
			int64(s.longestWait / time.Second),
		}, []any{&n, &row.Seq, &row.Time, &row.Expires, &row.Push, &row.id, &row.sealed}, func() error {
			rows, bytes = rows+1, bytes+len(row.sealed)
			if row.Seq == last {
				return nil // two ranges select it
			}
			last = row.Seq
			if m := s.open(ranges[n].Topic, row); m != nil {
				page = append(page, m)
			}
			return nil
		})
		return page, rows == rules.PageMessages || bytes >= rules.PageBytes, err
	})
}

// Scheduled implements broker.Store.
func (s *SharedMessages) Scheduled(name topic.Name) iter.Seq2[*broker.Message, error] {
	const statement = `SELECT id, due, sealed FROM tacet.scheduled WHERE tag = $1 AND (due, id) > ($2, $3) ORDER BY due, id LIMIT $4`
	tag := s.Tag(name)
	var id string
	var due int64
	return rules.Paged(func() (page []*broker.Message, more bool, _ error) {
		var sealed []byte
		err := query(s.db.readers, statement, []any{tag[:], due, id, rules.ScheduledPerPage}, []any{&id, &due, &sealed}, func() error {
			if p, err := s.key.OpenScheduled(s.key.PublicID(id), due, sealed); err == nil { // or its release will report it
				page = append(page, p.Message)
			}
			more = true
			return nil
		})
		return page, more, err
	})
}
