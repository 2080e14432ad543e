package storage

import (
	"cmp"
	"database/sql"
	"errors"
	"iter"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	releasesPerCommit = 256
	scheduledPerPage  = 32
	selectNextDue     = `SELECT coalesce(min(due), 0) FROM scheduled`
)

func dueTime(unix int64) time.Time {
	if unix == 0 {
		return time.Time{}
	}
	return time.Unix(unix, 0)
}

// NextDue implements broker.Store.
func (s *Messages) NextDue() time.Time { return dueTime(s.nextDue.Load()) }

// schedule keeps a message aside until it is due. It has its ID from the start.
func (c *change) schedule(p *broker.Publication) error {
	m, key := p.Message, c.key.topic(p.Message.Topic)
	sealed := c.key.sealScheduled(p, c.key.ids.message(c.nextPlace()))
	e := scheduledEntry(p, sealed)
	if err := c.usage.admit(e.charge(key.tag, 0)); err != nil {
		return err
	}
	c.cancelScheduled(p, &key)
	c.add(key.tag, e)
	c.stagedWaiting[m.ID] = e
	c.rescheduled = true
	c.exec(`INSERT INTO scheduled (id, due, tag, sequence, sealed) VALUES (?, ?, ?, ?, ?)`, m.ID, m.Time, key.tag[:], key.sequenceLabel(m), sealed)
	return nil
}

// cancelScheduled removes what is still scheduled in a message's sequence.
func (c *change) cancelScheduled(p *broker.Publication, key *topicKey) {
	if sequence := key.cancels(p); sequence != 0 {
		c.unschedule(`tag = ? AND sequence = ?`, key.tag[:], sequence)
	}
}

func (c *change) unschedule(condition string, parameters ...any) {
	c.rescheduled = true
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		return eachRow(tx, `DELETE FROM scheduled WHERE `+condition+` RETURNING id`, func(row *sql.Rows) error {
			var id broker.ID
			err := row.Scan(&id)
			e := cmp.Or(c.stagedWaiting[id], c.waiting[id])
			c.removed = append(c.removed, e.charge(topic.Tag{}, 0))
			c.stagedWaiting[id], c.unswept = entry{}, true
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
	err := eachRow(c.db.writer, `SELECT id, due, sealed FROM scheduled WHERE due <= ? ORDER BY due, arrival LIMIT ?`, func(row *sql.Rows) error {
		p, err := c.scanScheduled(row)
		if p != nil {
			c.unschedule(`id = ?`, p.Message.ID)
		}
		if errors.Is(err, errDamaged) {
			c.log.Error("A scheduled message is damaged and was dropped", "error", err)
			return nil
		} else if err == nil {
			released = append(released, p)
		}
		return err
	}, c.now.Unix(), releasesPerCommit)
	for _, p := range released {
		if err == nil {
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
	return s.key.openScheduled(id, due, sealed)
}

// Scheduled implements broker.Store.
func (s *Messages) Scheduled(name topic.Name) iter.Seq2[*broker.Message, error] {
	tag, last := s.key.topic(name).tag, &broker.Message{}
	return paged(func() (page []*broker.Message, more bool, _ error) {
		err := eachRow(s.db.readers, `SELECT id, due, sealed FROM scheduled WHERE tag = ? AND (due, id) > (?, ?) ORDER BY due, id LIMIT ?`,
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
			}, tag[:], last.Time, last.ID, scheduledPerPage)
		return page, more, s.warnOfRead(err)
	})
}
