package seal

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// Entry describes a message that has no place yet, and gives it its time.
func (k *TopicKey) Entry(p *broker.Publication, now int64, wasRead bool) rules.Entry {
	m := p.Message
	m.Time = cmp.Or(m.Time, now)
	e := rules.Entry{
		Time: rules.Seconds(m.Time), Expires: rules.Seconds(now + int64(p.TTL/time.Second)),
		Size: uint32(len(m.Encoded()) + Overhead), Sender: p.Sender, Push: m.Push, Class: rules.ClassOf(p, wasRead),
	}
	if m.Push && p.TTL > 0 && p.Wait > p.TTL {
		e.KeptUntil, e.CountOnly = rules.Seconds(now+int64(p.Wait/time.Second)), p.CountOnly
	}
	switch {
	case p.Once != "":
		e.Label = k.label("once:", p.Once)
	case p.Replaces != "":
		e.Label = k.label("replaces:", p.Replaces)
	}
	return e
}

// OpenMessage takes an empty ID for the one that the entry's place gives.
func (k Key) OpenMessage(name topic.Name, s Sealer, e rules.Entry, id broker.ID, sealed []byte) (*broker.Message, error) {
	plain, err := s.Open(sealed, nil)
	if err != nil {
		return nil, err
	}
	m, err := broker.DecodeMessage(name, plain)
	if err != nil {
		return nil, ErrDamaged
	}
	if id == "" {
		id = k.IDs.Message(e.Seq)
	}
	m.ID, m.Seq, m.Time, m.Expires, m.Push = id, e.Seq, int64(e.Time), int64(e.Expires), e.Push
	return m, nil
}

// A scheduledRecord is sealed under the master key alone, since nobody is there
// to name its topic when it falls due.
type scheduledRecord struct {
	Topic    topic.Name      `json:"topic"`
	Content  json.RawMessage `json:"content"`
	TTL      int64           `json:"ttl"` // seconds
	Wait     int64           `json:"wait,omitempty"`
	Push     bool            `json:"push,omitempty"`
	Replaces string          `json:"replaces,omitempty"`

	Opaque     bool `json:"opaque,omitempty"`
	NoFirebase bool `json:"no_firebase,omitempty"`
}

// ScheduledContext ties a sealed message to its row.
func ScheduledContext(id broker.ID) []byte { return []byte("scheduled " + id) }

// SequenceLabel stands for the sequence through which a scheduled message can be cancelled.
func (k *TopicKey) SequenceLabel(m *broker.Message) int64 {
	return int64(k.label("sequence:", m.Sequence()))
}

// Cancels returns the label of the sequence in which a message cancels what is scheduled, or 0.
// A push that is sent at once causes nothing else.
func (k *TopicKey) Cancels(p *broker.Publication) int64 {
	m := p.Message
	if m.SequenceID == "" || m.Event == broker.EventClear || m.Push && p.Due.IsZero() {
		return 0
	}
	return k.SequenceLabel(m)
}

// SealScheduled gives a message its times, and this ID unless it has one.
func (k Key) SealScheduled(p *broker.Publication, id broker.ID) []byte {
	m := p.Message
	m.ID, m.Time, m.Expires = cmp.Or(m.ID, id), p.Due.Unix(), p.Due.Add(p.TTL).Unix()
	record := must.Get(json.Marshal(scheduledRecord{
		m.Topic, m.Encoded(), int64(p.TTL / time.Second), int64(p.Wait / time.Second), m.Push, p.Replaces, p.Opaque, p.NoFirebase,
	}))
	return k.Records.Seal(record, ScheduledContext(m.ID))
}

// ScheduledEntry describes the room that a sealed, scheduled message takes.
func ScheduledEntry(p *broker.Publication, sealed []byte) rules.Entry {
	return rules.Entry{Size: uint32(len(sealed)), Sender: p.Sender, Class: rules.ClassOf(p, false)}
}

// OpenScheduled gives at least the message's ID and time.
func (k Key) OpenScheduled(id broker.ID, due int64, sealed []byte) (*broker.Publication, error) {
	var record scheduledRecord
	damaged := &broker.Publication{Message: &broker.Message{ID: id, Time: due}}
	if plain, err := k.Records.Open(sealed, ScheduledContext(id)); err != nil || json.Unmarshal(plain, &record) != nil {
		return damaged, ErrDamaged
	}
	m, err := broker.DecodeMessage(record.Topic, record.Content)
	if err != nil {
		return damaged, ErrDamaged
	}
	m.ID, m.Time, m.Expires, m.Push = id, due, due+record.TTL, record.Push
	return &broker.Publication{
		Message: m, TTL: time.Duration(record.TTL) * time.Second, Wait: time.Duration(record.Wait) * time.Second,
		Replaces: record.Replaces, Opaque: record.Opaque, NoFirebase: record.NoFirebase,
	}, nil
}
