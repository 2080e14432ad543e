package storage

import (
	"cmp"
	"slices"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const maxEndpoints = 4 << 20

// A heldPush is a push on its way to the head of the order.
type heldPush struct {
	tag topic.Tag
	entry
}

func (c *change) read(r *broker.Reading) error {
	if len(c.endpoints) >= maxEndpoints && slices.ContainsFunc(r.Endpoints, func(name topic.Name) bool {
		return !c.wasRead(c.key.topic(name).tag)
	}) {
		return broker.ErrFull
	}
	r.After = c.last
	var held []heldPush
	for _, name := range r.Endpoints {
		tag := c.key.topic(name).tag
		if !c.wasRead(tag) {
			r.First = append(r.First, name)
			pushes, rest := c.entriesOf(tag).split(func(e entry) bool { return e.push })
			c.stagedTopics[tag] = rest
			for _, e := range pushes {
				held = append(held, heldPush{tag, e})
			}
		}
		c.noteRead(tag)
	}
	slices.SortFunc(held, func(a, b heldPush) int { return cmp.Compare(a.seq, b.seq) })
	for _, h := range held {
		c.moveToHead(h.tag, h.entry)
	}
	return nil
}

func (c *change) noteRead(tag topic.Tag) {
	today := topic.DayOf(c.now)
	if day, read := c.endpoints[tag]; read && day == today {
		return
	}
	c.stagedReads[tag] = today
	c.exec(`INSERT OR REPLACE INTO endpoints (tag, last_read) VALUES (?, ?)`, tag[:], today)
}

// moveToHead gives a message a new place. Its ID stays, as an alias for that place.
func (c *change) moveToHead(tag topic.Tag, old entry) {
	e := old
	e.seq = c.nextPlace()
	if e.class.held() {
		e.class = classKnown
	}
	c.removed = append(c.removed, old.charge(tag, 0))
	c.add(tag, e)
	c.stagedTopics[tag] = append(c.stagedTopics[tag], e)
	c.alias(c.key.ids.message(old.seq), old.seq, e.seq)
}
