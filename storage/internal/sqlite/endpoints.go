package sqlite

import (
	"cmp"
	"slices"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// A taggedEntry is a message on its way to another place.
type taggedEntry struct {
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
	var held []taggedEntry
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
					held = append(held, taggedEntry{tag, e})
				}
			}
		}
		c.noteRead(tag)
	}
	slices.SortFunc(held, func(a, b taggedEntry) int { return cmp.Compare(a.Seq, b.Seq) })
	had := c.hadBeforeRestore(r, held)
	for _, h := range held {
		if h.Seq <= had {
			c.keepInPlace(h.tag, h.Entry)
		} else {
			c.moveToHead(h.tag, h.Entry)
		}
	}
	return nil
}

// hadBeforeRestore returns the place up to which a reader had the held pushes before a restore, or 0.
// One whose cursor is newer than the backup was connected while they waited, and so has had them.
// One whose cursor is among them has had them up to there.
func (c *change) hadBeforeRestore(r *broker.Reading, held []taggedEntry) broker.Seq {
	if r.CursorPlace > c.restoredAt && r.CursorPlace <= c.lostThrough {
		return r.CursorPlace
	}
	if r.CursorPlace == 0 || r.CursorPlace != c.restoredAt { // the restore made every held push's ID stand for this place
		return 0
	}
	for _, h := range held {
		if id, err := c.idAt(h.Seq); err == nil && id == r.Cursor { // an error can only cause a repeat
			return h.Seq
		}
	}
	return 0
}

// idAt returns the ID of a stored message.
func (s *Messages) idAt(place broker.Seq) (id broker.ID, _ error) {
	err := s.db.Writer.QueryRow(`SELECT coalesce(id, ?) FROM messages WHERE seq = ?`, s.key.IDs.Message(place), place).Scan(&id)
	return id, err
}

func (c *change) keepInPlace(tag topic.Tag, held rules.Entry) {
	list := c.stagedTopics[tag]
	c.stagedTopics[tag] = slices.Insert(list, list.upTo(held.Seq), c.known(tag, held))
}

// known charges a push to its endpoint, which has now been read.
func (c *change) known(tag topic.Tag, e rules.Entry) rules.Entry {
	c.removed = append(c.removed, e.Charge(tag, 0))
	if e.Class.Held() {
		e.Class = rules.ClassKnown
	}
	c.add(tag, e)
	return e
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
	e := c.known(tag, old)
	e.Seq = c.nextPlace()
	c.stagedTopics[tag] = append(c.stagedTopics[tag], e)
	c.alias(c.key.IDs.Message(old.Seq), old.Seq, e.Seq)
}
