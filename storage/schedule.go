package storage

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	releasesPerCommit = 256
	selectNextDue     = `SELECT coalesce(min(due), 0) FROM scheduled`
)

// A scheduledRecord is sealed under the master key alone, since nobody is there
// to name its topic when it falls due.
type scheduledRecord struct {
	Topic    topic.Name      `json:"topic"`
	Content  json.RawMessage `json:"content"`
	TTL      int64           `json:"ttl"` // seconds
	Push     bool            `json:"push,omitempty"`
	Replaces string          `json:"replaces,omitempty"`

	Opaque     bool `json:"opaque,omitempty"`
	NoFirebase bool `json:"no_firebase,omitempty"`
}

func scheduledContext(id broker.ID) []byte { return []byte("scheduled " + id) }

// sequenceLabel stands for the sequence through which a scheduled message can be cancelled.
func (k *topicKey) sequenceLabel(m *broker.Message) int64 {
	return int64(k.label("sequence:", m.Sequence()))
}

// NextDue implements broker.Store.
func (s *Messages) NextDue() time.Time {
	if due := s.nextDue.Load(); due != 0 {
		return time.Unix(due, 0)
	}
	return time.Time{}
}

// schedule keeps a message aside until it is due. It has its ID from the start.
func (c *change) schedule(p *broker.Publication) error {
	m, key := p.Message, c.key.topic(p.Message.Topic)
	record := must(json.Marshal(scheduledRecord{m.Topic, m.Encoded(), int64(p.TTL / time.Second), m.Push, p.Replaces, p.Opaque, p.NoFirebase}))
	e := entry{size: uint32(len(record) + sealOverhead)}
	if err := c.usage.admit(e); err != nil {
		return err
	}
	m.ID = cmp.Or(m.ID, c.key.ids.message(c.nextPlace()))
	m.Time, m.Expires = p.Due.Unix(), p.Due.Add(p.TTL).Unix()
	c.cancelScheduled(m, &key)
	c.add(e)
	c.rescheduled = true
	sealed := c.key.records.seal(record, scheduledContext(m.ID))
	c.exec(`INSERT INTO scheduled (id, due, tag, sequence, sealed) VALUES (?, ?, ?, ?, ?)`, m.ID, m.Time, key.tag[:], key.sequenceLabel(m), sealed)
	return nil
}

// cancelScheduled removes what is still scheduled in a message's sequence.
func (c *change) cancelScheduled(m *broker.Message, key *topicKey) {
	if m.SequenceID != "" && m.Event != broker.EventClear {
		c.unschedule(`tag = ? AND sequence = ?`, key.tag[:], key.sequenceLabel(m))
	}
}

func (c *change) unschedule(condition string, parameters ...any) {
	c.rescheduled = true
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		return eachRow(tx, `DELETE FROM scheduled WHERE `+condition+` RETURNING length(sealed)`, func(row *sql.Rows) error {
			var e entry
			err := row.Scan(&e.size)
			c.removed, c.unswept = append(c.removed, e), true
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
	err := eachRow(c.db.writer, `SELECT id, due, sealed FROM scheduled WHERE due <= ? ORDER BY due, rowid LIMIT ?`, func(row *sql.Rows) error {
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

// scanScheduled gives at least the message's ID, unless the row cannot be read.
func (s *Messages) scanScheduled(row *sql.Rows) (*broker.Publication, error) {
	var id broker.ID
	var due int64
	var sealed []byte
	if err := row.Scan(&id, &due, &sealed); err != nil {
		return nil, err
	}
	var record scheduledRecord
	damaged := &broker.Publication{Message: &broker.Message{ID: id}}
	if plain, err := s.key.records.open(sealed, scheduledContext(id)); err != nil || json.Unmarshal(plain, &record) != nil {
		return damaged, errDamaged
	}
	m, err := broker.DecodeMessage(record.Topic, record.Content)
	if err != nil {
		return damaged, errDamaged
	}
	m.ID, m.Time, m.Expires, m.Push = id, due, due+record.TTL, record.Push
	return &broker.Publication{
		Message: m, TTL: time.Duration(record.TTL) * time.Second, Replaces: record.Replaces, Opaque: record.Opaque, NoFirebase: record.NoFirebase,
	}, nil
}

// Scheduled implements broker.Store.
func (s *Messages) Scheduled(name topic.Name) iter.Seq2[*broker.Message, error] {
	const rowsPerPage = 32
	tag := s.key.topic(name).tag
	return func(yield func(*broker.Message, error) bool) {
		for last := (&broker.Message{}); last != nil; {
			var page []*broker.Message
			after := last
			last = nil
			err := eachRow(s.db.readers, `SELECT id, due, sealed FROM scheduled WHERE tag = ? AND (due, id) > (?, ?) ORDER BY due, id LIMIT ?`,
				func(row *sql.Rows) error {
					p, err := s.scanScheduled(row)
					if err == nil {
						page, last = append(page, p.Message), p.Message
					} else if errors.Is(err, errDamaged) {
						return nil // its release will report it
					}
					return err
				}, tag[:], after.Time, after.ID, rowsPerPage)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, m := range page {
				if !yield(m, nil) {
					return
				}
			}
		}
	}
}
