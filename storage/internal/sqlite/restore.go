package sqlite

import (
	"cmp"
	"database/sql"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// A sequel is what a replaced cache-file knows of the time since a backup. The zero value knows nothing.
type sequel struct {
	highWater broker.Seq
	nextDue   int64 // it has released all that was due earlier; 0 if nothing is left
	aliases   map[broker.ID]broker.Seq
	read      map[topic.Tag]bool
}

// readSequel succeeds if a file can be read, and may have grown out of this one.
func (s *Messages) readSequel(path string) (_ sequel, ok bool) {
	if found, err := Inspect(path); err != nil || MessagesFormat.Accepts(path, found, s.key) != nil {
		return sequel{}, false
	}
	db := Connect(path, 1, "mode=ro")
	defer db.Close()
	q := sequel{aliases: make(map[broker.ID]broker.Seq), read: make(map[topic.Tag]bool)}
	var published int64
	err := errors.Join(
		db.QueryRow(`SELECT high_water, published FROM counters`).Scan(&q.highWater, &published),
		db.QueryRow(selectNextDue).Scan(&q.nextDue),
		EachRow(db, `SELECT id, seq FROM aliases`, func(row *sql.Rows) error {
			var id broker.ID
			var place broker.Seq
			err := row.Scan(&id, &place)
			q.aliases[id] = place
			return err
		}),
		EachRow(db, `SELECT tag FROM endpoints`, func(row *sql.Rows) error {
			var tag seal.TagColumn
			err := row.Scan(&tag)
			q.read[tag.Tag] = true
			return err
		}))
	if err != nil || published < s.savedPublished || q.highWater < s.reserved {
		return sequel{}, false
	}
	return q, true
}

// Resume makes a copy of cache-file fit to replace another, which may be missing or damaged.
// No ID will be issued twice. Held pushes and scheduled messages change their places when they
// are delivered, so those that have been since the copy are put behind their readers' cursors.
func Resume(path, replaced string, key seal.Key) (err error) {
	s, err := OpenMessages(path, key, math.MaxInt64, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.TruncateLog(), s.Close()) }()
	const selectEnd = `SELECT max(high_water - ?, coalesce((SELECT max(seq) FROM messages), 0), coalesce((SELECT max(seq) FROM aliases), 0)) FROM counters`
	if err := s.db.Writer.QueryRow(selectEnd, reserveAhead).Scan(&s.restoredAt); err != nil {
		return err
	}
	since, known := s.readSequel(replaced)
	s.last = max(s.last, since.highWater) + skip()
	s.lostThrough = s.last

	until := time.Now()
	if since.nextDue != 0 { // the server releases the rest, and sends their wakes
		until = time.Unix(min(until.Unix(), since.nextDue-1), 0)
	}
	for due := s.NextDue(); !due.IsZero() && !due.After(until); due = s.NextDue() {
		if err := s.Commit(&broker.Batch{Now: until}); err != nil {
			return err
		}
	}

	c := &change{Messages: s, now: time.Now(), stagedReads: make(map[topic.Tag]topic.Day)}
	if err := c.returnToLostPlaces(since); err != nil {
		return err
	}
	if known {
		s.lostThrough = 0
	}
	c.exec(`UPDATE counters SET restored_at = ?, lost_through = ?`, s.restoredAt, s.lostThrough)
	return c.write()
}

// returnToLostPlaces moves the held pushes and the messages just released to the places from which
// they were delivered. Without a record of that, a released one gets the place of its due time. A
// push then stays, and as a cursor its ID stands for the end of the backup.
func (c *change) returnToLostPlaces(since sequel) error {
	taken := make(map[broker.Seq]bool)
	lastDue := c.restoredAt
	for _, m := range c.movable() {
		id, err := c.idAt(m.Seq)
		if err != nil {
			return err
		}
		released := m.Seq > c.lostThrough
		place, delivered := since.aliases[id]
		delivered = delivered && (released || since.read[m.tag])
		if delivered && m.Push && since.read[m.tag] {
			c.noteRead(m.tag)
		}
		duePlace := rules.ClockFloor(time.Unix(int64(m.Time), 0))
		switch {
		case delivered && place > c.restoredAt && !taken[place]:
		case !released:
			c.exec(`INSERT OR REPLACE INTO aliases VALUES (?, ?)`, id, c.restoredAt)
			continue
		case duePlace < c.restoredAt: // an earlier restore has put the order ahead of the clock
			continue
		default:
			for place = max(lastDue, duePlace) + 1; taken[place]; {
				place++
			}
			lastDue = place
		}
		taken[place] = true
		c.alias(id, m.Seq, place)
	}
	return nil
}

// movable returns the held pushes and the messages just released, in order.
func (c *change) movable() (all []taggedEntry) {
	for tag, list := range c.topics {
		for _, e := range list {
			if e.Seq > c.lostThrough || e.Class.Held() {
				all = append(all, taggedEntry{tag, e})
			}
		}
	}
	slices.SortFunc(all, func(a, b taggedEntry) int { return cmp.Compare(a.Seq, b.Seq) })
	return all
}
