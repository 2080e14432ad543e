package storage

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

// entry describes a message that has no place yet, and gives it its time.
func (k *topicKey) entry(p *broker.Publication, now int64, wasRead bool) entry {
	m := p.Message
	m.Time = cmp.Or(m.Time, now)
	e := entry{
		time: seconds(m.Time), expires: seconds(now + int64(p.TTL/time.Second)),
		size: uint32(len(m.Encoded()) + sealOverhead), sender: p.Sender, push: m.Push, class: classOf(p, wasRead),
	}
	switch {
	case p.Once != "":
		e.label = k.label("once:", p.Once)
	case p.Replaces != "":
		e.label = k.label("replaces:", p.Replaces)
	}
	return e
}

// openMessage takes an empty ID for the one that the entry's place gives.
func (k Key) openMessage(name topic.Name, s sealer, e entry, id broker.ID, sealed []byte) (*broker.Message, error) {
	plain, err := s.open(sealed, nil)
	if err != nil {
		return nil, err
	}
	m, err := broker.DecodeMessage(name, plain)
	if err != nil {
		return nil, errDamaged
	}
	if id == "" {
		id = k.ids.message(e.seq)
	}
	m.ID, m.Seq, m.Time, m.Expires, m.Push = id, e.seq, int64(e.time), int64(e.expires), e.push
	return m, nil
}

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

// cancels returns the label of the sequence in which a message cancels what is scheduled, or 0.
// A push that is sent at once causes nothing else.
func (k *topicKey) cancels(p *broker.Publication) int64 {
	m := p.Message
	if m.SequenceID == "" || m.Event == broker.EventClear || m.Push && p.Due.IsZero() {
		return 0
	}
	return k.sequenceLabel(m)
}

// sealScheduled gives a message its times, and this ID unless it has one.
func (k Key) sealScheduled(p *broker.Publication, id broker.ID) []byte {
	m := p.Message
	m.ID, m.Time, m.Expires = cmp.Or(m.ID, id), p.Due.Unix(), p.Due.Add(p.TTL).Unix()
	record := must.Get(json.Marshal(scheduledRecord{m.Topic, m.Encoded(), int64(p.TTL / time.Second), m.Push, p.Replaces, p.Opaque, p.NoFirebase}))
	return k.records.seal(record, scheduledContext(m.ID))
}

// scheduledEntry describes the room that a sealed, scheduled message takes.
func scheduledEntry(p *broker.Publication, sealed []byte) entry {
	return entry{size: uint32(len(sealed)), sender: p.Sender, class: classOf(p, false)}
}

// openScheduled gives at least the message's ID and time.
func (k Key) openScheduled(id broker.ID, due int64, sealed []byte) (*broker.Publication, error) {
	var record scheduledRecord
	damaged := &broker.Publication{Message: &broker.Message{ID: id, Time: due}}
	if plain, err := k.records.open(sealed, scheduledContext(id)); err != nil || json.Unmarshal(plain, &record) != nil {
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
