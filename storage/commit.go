package storage

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	// Places are reserved in blocks, so that few commits touch the high-water mark.
	reserveAhead = 4096
	maxEndpoints = 4 << 20

	insertMessage = `INSERT INTO messages (seq, tag, time, expires, push, label, sealed) VALUES (?, ?, ?, ?, ?, ?, ?)`
)

// A change is a batch worked out against the index. Readers see none of it
// until its statements have been committed.
type change struct {
	*Messages
	now time.Time

	statements     []func(*sql.Tx) error
	stagedTopics   map[topic.Tag]entries
	stagedReads    map[topic.Tag]topic.Day
	added, removed entries
}

// Commit implements broker.Store.
func (s *Messages) Commit(batch *broker.Batch) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	c := &change{
		Messages: s, now: batch.Now,
		stagedTopics: make(map[topic.Tag]entries, len(batch.Publications)),
		stagedReads:  make(map[topic.Tag]topic.Day),
	}
	for _, p := range batch.Publications {
		p.Err = c.publish(p)
	}
	for _, r := range batch.Readings {
		r.Err = c.read(r)
	}
	if err := c.write(); err != nil {
		for _, e := range c.added {
			s.usage.remove(e)
		}
		return err
	}
	c.apply()
	return nil
}

func (c *change) publish(p *broker.Publication) error {
	m, key := p.Message, c.key.topic(p.Message.Topic)
	list := c.entriesOf(key.tag)
	m.Time = c.now.Unix()
	e := entry{
		time: seconds(m.Time), expires: seconds(m.Time + int64(p.TTL/time.Second)),
		size: uint32(len(m.Encoded()) + sealOverhead), sender: p.Sender,
		push: m.Push, held: m.Push && !c.wasRead(key.tag),
	}
	replaced := -1
	switch {
	case p.Once != "":
		e.label = key.label("once:", p.Once)
		if p.Repeat = list.recent(e.label) >= 0; p.Repeat {
			return nil
		}
	case p.Replaces != "":
		e.label = key.label("replaces:", p.Replaces)
		replaced = list.recent(e.label)
	}
	stored := !e.expired(m.Time)
	if err := c.usage.admit(e); stored && err != nil {
		return err
	}

	e.seq = c.nextPlace()
	m.Seq, m.ID = e.seq, c.key.ids.message(e.seq)
	if replaced >= 0 {
		c.remove(list[replaced])
		list = slices.Concat(list[:replaced], list[replaced+1:])
	}
	if stored {
		m.Expires = int64(e.expires)
		c.store(e, key.tag, key.sealer().seal(m.Encoded(), nil))
		list = append(list, e)
	}
	c.stagedTopics[key.tag] = list
	return nil
}

func (c *change) store(e entry, tag topic.Tag, sealed []byte) {
	c.add(e)
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		_, err := tx.Stmt(c.insert).Exec(int64(e.seq), tag[:], int64(e.time), int64(e.expires), e.push, int64(e.label), sealed)
		return err
	})
}

func (c *change) remove(e entry) {
	c.removed = append(c.removed, e)
	c.unswept = true
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM messages WHERE seq = ?`, e.seq)
		return err
	})
}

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
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO endpoints (tag, last_read) VALUES (?, ?)`, tag[:], today)
		return err
	})
}

// moveToHead gives a message a new place. Its ID stays, as an alias for that place.
func (c *change) moveToHead(tag topic.Tag, old entry) {
	e := old
	e.seq, e.held = c.nextPlace(), false
	c.removed = append(c.removed, old)
	c.add(e)
	c.stagedTopics[tag] = append(c.stagedTopics[tag], e)
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			UPDATE messages SET seq = ?1, id = coalesce(id, ?2) WHERE seq = ?3;
			INSERT OR REPLACE INTO aliases SELECT id, seq FROM messages WHERE seq = ?1`,
			e.seq, c.key.ids.message(old.seq), old.seq)
		return err
	})
}

// add counts an entry at once, so that the rest of the batch sees the room taken.
func (c *change) add(e entry) {
	c.added = append(c.added, e)
	c.usage.add(e)
}

func (c *change) nextPlace() broker.Seq {
	c.last++
	return c.last
}

func (c *change) entriesOf(tag topic.Tag) entries {
	if list, staged := c.stagedTopics[tag]; staged {
		return list
	}
	return c.topics[tag]
}

func (c *change) wasRead(tag topic.Tag) bool {
	_, before := c.endpoints[tag]
	_, now := c.stagedReads[tag]
	return before || now
}

func (c *change) write() error {
	reserved := c.reserved
	if c.last > reserved && c.last > c.Head() {
		reserved = c.last + reserveAhead
		c.statements = append(c.statements, func(tx *sql.Tx) error {
			_, err := tx.Exec(`UPDATE high_water SET seq = ?`, reserved)
			return err
		})
	}
	if len(c.statements) == 0 {
		return nil
	}
	err := c.db.transact(func(tx *sql.Tx) error {
		for _, statement := range c.statements {
			if err := statement(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		c.reserved = reserved
	}
	return err
}

func (c *change) apply() {
	for _, e := range c.removed {
		c.usage.remove(e)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for tag, list := range c.stagedTopics {
		c.setEntries(tag, list)
	}
	maps.Copy(c.endpoints, c.stagedReads)
	c.head.Store(uint64(c.last))
}

// setEntries needs both locks.
func (s *Messages) setEntries(tag topic.Tag, list entries) {
	if len(list) == 0 {
		delete(s.topics, tag)
	} else {
		s.topics[tag] = list
	}
}
