package sqlite

import (
	"cmp"
	"database/sql"
	"errors"
	"iter"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const selectNextDue = `SELECT coalesce(min(due), 0) FROM scheduled`

// NextDue implements broker.Store.
func (s *Messages) NextDue() time.Time { return rules.DueTime(s.nextDue.Load()) }

// schedule keeps a message aside until it is due. It has its ID from the start.
func (c *change) schedule(p *broker.Publication) error {
	m, key := p.Message, c.key.Topic(p.Message.Topic)
	sealed := c.key.SealScheduled(p, c.key.IDs.Message(c.nextPlace()))
	e := seal.ScheduledEntry(p, sealed)
	if err := c.usage.Admit(e.Charge(key.Tag, 0)); err != nil {
		return err
	}
	c.cancelScheduled(p, &key)
	c.add(key.Tag, e)
	c.stagedWaiting[m.ID] = e
	c.rescheduled = true
	c.exec(`INSERT INTO scheduled (id, due, tag, sequence, sealed) VALUES (?, ?, ?, ?, ?)`, m.ID, m.Time, key.Tag[:], key.SequenceLabel(m), sealed)
	return nil
}

// cancelScheduled removes what is still scheduled in a message's sequence.
func (c *change) cancelScheduled(p *broker.Publication, key *seal.TopicKey) {
	if sequence := key.Cancels(p); sequence != 0 {
		c.unschedule(`tag = ? AND sequence = ?`, key.Tag[:], sequence)
	}
}

func (c *change) unschedule(condition string, parameters ...any) {
	c.rescheduled = true
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		return EachRow(tx, `DELETE FROM scheduled WHERE `+condition+` RETURNING id`, func(row *sql.Rows) error {
			var id broker.ID
			err := row.Scan(&id)
			e := cmp.Or(c.stagedWaiting[id], c.waiting[id])
			c.removed = append(c.removed, e.Charge(topic.Tag{}, 0))
			c.stagedWaiting[id], c.unswept = rules.Entry{}, true
			return err
		}, parameters...)
	})
}

// releaseDue moves the messages that are due into the order. Their room was
// granted when they were scheduled.
func (c *change) releaseDue() (released []*broker.Publication, _ error) {
	if due := c.NextDue(); due.IsZero() || due.After(c.now) {
		return nil, nil
	}
	c.rescheduled = true
	err := EachRow(c.db.Writer, `SELECT id, due, sealed FROM scheduled WHERE due <= ? ORDER BY due, arrival LIMIT ?`, func(row *sql.Rows) error {
		p, err := c.scanScheduled(row)
		if p != nil {
			c.unschedule(`id = ?`, p.Message.ID)
		}
		if errors.Is(err, seal.ErrDamaged) {
			c.log.Error("A scheduled message is damaged and was dropped", "error", err)
			return nil
		} else if err == nil {
			released = append(released, p)
		}
		return err
	}, c.now.Unix(), rules.ReleasesPerCommit)
	for _, p := range released {
		if err == nil {
			// A restore can then tell the cursors from before the due time from those after it.
			c.last = max(c.last, rules.ClockFloor(time.Unix(p.Message.Time, 0)))
			p.Err = c.place(p, granted)
		}
	}
	return released, err
}

// scanScheduled gives at least the message's ID and time, unless the row cannot be read.
func (s *Messages) scanScheduled(row *sql.Rows) (*broker.Publication, error) {
	var id broker.ID
	var due int64
	var sealed []byte
	if err := row.Scan(&id, &due, &sealed); err != nil {
		return nil, err
	}
	return s.key.OpenScheduled(id, due, sealed)
}

// Scheduled implements broker.Store.
func (s *Messages) Scheduled(name topic.Name) iter.Seq2[*broker.Message, error] {
	tag, last := s.key.Topic(name).Tag, &broker.Message{}
	return rules.Paged(func() (page []*broker.Message, more bool, _ error) {
		err := EachRow(s.db.Readers, `SELECT id, due, sealed FROM scheduled WHERE tag = ? AND (due, id) > (?, ?) ORDER BY due, id LIMIT ?`,
			func(row *sql.Rows) error {
				p, err := s.scanScheduled(row)
				if p == nil {
					return err
				}
				last, more = p.Message, true
				if err == nil { // or its release will report it
					page = append(page, p.Message)
				}
				return nil
			}, tag[:], last.Time, last.ID, rules.ScheduledPerPage)
		return page, more, s.warnOfRead(err)
	})
}
