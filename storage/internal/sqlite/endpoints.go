package sqlite

import (
	"cmp"
	"slices"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// A heldPush is a push on its way to the head of the order.
type heldPush struct {
	tag topic.Tag
	rules.Entry
}

func (c *change) read(r *broker.Reading) error {
	if len(c.endpoints) >= rules.MaxEndpoints && slices.ContainsFunc(r.Endpoints, func(name topic.Name) bool {
		return !c.wasRead(c.key.Topic(name).Tag)
	}) {
		return broker.ErrFull
	}
	r.After = c.last
	var held []heldPush
	for _, name := range r.Endpoints {
		tag := c.key.Topic(name).Tag
		if !c.wasRead(tag) {
			r.First = append(r.First, name)
			pushes, rest := c.entriesOf(tag).split(func(e rules.Entry) bool { return e.Push })
			c.stagedTopics[tag] = rest
			for _, e := range pushes {
				if e.Expired(c.now.Unix()) { // it must not get the extra time of a known endpoint
					c.drop(tag, e, broker.LossNeverRead)
				} else {
					held = append(held, heldPush{tag, e})
				}
			}
		}
		c.noteRead(tag)
	}
	slices.SortFunc(held, func(a, b heldPush) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, h := range held {
		c.moveToHead(h.tag, h.Entry)
	}
	return nil
}

func (c *change) noteRead(tag topic.Tag) {
	today := topic.DayOf(c.now)
	if day, read := c.endpoints[tag]; read && day == today {
		return
	}
	c.stagedReads[tag] = today
	c.exec(`INSERT INTO endpoints (tag, last_read) VALUES (?, ?) ON CONFLICT DO UPDATE SET last_read = excluded.last_read`, tag[:], today)
}

// moveToHead gives a message a new place. Its ID stays, as an alias for that place.
func (c *change) moveToHead(tag topic.Tag, old rules.Entry) {
	e := old
	e.Seq = c.nextPlace()
	if e.Class.Held() {
		e.Class = rules.ClassKnown
	}
	c.removed = append(c.removed, old.Charge(tag, 0))
	c.add(tag, e)
	c.stagedTopics[tag] = append(c.stagedTopics[tag], e)
	c.alias(c.key.IDs.Message(old.Seq), old.Seq, e.Seq)
}
