package sqlite

import (
	"cmp"
	"database/sql"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

const (
	// Places are reserved in blocks, so that few commits touch the high-water mark.
	reserveAhead = 4096

	insertMessage = `INSERT INTO messages (seq, tag, time, expires, kept_until, push, count_only, label, sealed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`
)

// A change is a batch worked out against the index. Readers see none of it
// until its statements have been committed.
type change struct {
	*Messages
	now time.Time

	statements     []func(*sql.Tx) error
	insertNow      *sql.Stmt // insert, bound to the transaction once for all its rows
	stagedTopics   map[topic.Tag]entries
	stagedReads    map[topic.Tag]topic.Day
	stagedWaiting  map[broker.ID]rules.Entry // the zero entry for one that has gone
	added, removed []rules.Charge
	dropped        []droppedPush
	placed         int64 // messages
	rescheduled    bool
}

// Commit implements broker.Store.
func (s *Messages) Commit(batch *broker.Batch) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	c := &change{
		Messages: s, now: batch.Now,
		stagedTopics:  make(map[topic.Tag]entries, len(batch.Publications)),
		stagedReads:   make(map[topic.Tag]topic.Day),
		stagedWaiting: make(map[broker.ID]rules.Entry),
	}
	var releaseErr error
	batch.Released, releaseErr = c.releaseDue()
	for _, p := range batch.Publications {
		if p.Due.IsZero() {
			p.Err = c.place(p, ifThereIsRoom)
		} else {
			p.Err = c.schedule(p)
		}
	}
	for _, name := range batch.Erasures {
		c.erase(name)
	}
	for _, tag := range batch.PushErasures {
		c.erasePushes(tag)
	}
	for _, r := range batch.Removals {
		tag := s.key.Topic(r.Topic).Tag
		if e, found := c.take(tag, r.Seq); found {
			c.remove(tag, e)
		}
	}
	for _, r := range batch.Readings {
		r.Err = c.read(r)
	}
	c.makeRoom()
	err := explain(s.db.path, releaseErr)
	if err == nil {
		err = c.write()
	}
	if err != nil {
		for _, room := range c.added {
			s.usage.Remove(room)
		}
		// There may be no request to report it: its sender gave up, or the message was delayed.
		s.warnings.Warn("Messages cannot be stored", slog.Any("error", err))
		return err
	}
	c.apply()
	return nil
}

// An admission says whether a message still has to find room.
type admission bool

const (
	ifThereIsRoom admission = false
	granted       admission = true
)

// place puts a message at the head of the order.
func (c *change) place(p *broker.Publication, room admission) error {
	m, key := p.Message, c.key.Topic(p.Message.Topic)
	list := c.entriesOf(key.Tag)
	now := c.now.Unix()
	e := key.Entry(p, now, c.wasRead(key.Tag))
	if room == granted { // it stays charged to its sender, who could otherwise escape its share by a short delay
		e.Sender, e.Class = c.waiting[m.ID].Sender, c.waiting[m.ID].Class
	}
	replaced := -1
	if e.Label != 0 {
		replaced = list.recent(e.Label)
	}
	if p.Repeat = p.Once != "" && replaced >= 0; p.Repeat {
		return nil
	}
	stored := !e.Expired(now)
	if err := c.usage.Admit(e.Charge(key.Tag, 0)); stored && room == ifThereIsRoom && err != nil {
		return err
	}

	e.Seq = c.nextPlace()
	c.placed++
	earlierID := m.ID
	m.Seq, m.ID, m.Expires = e.Seq, cmp.Or(earlierID, c.key.IDs.Message(e.Seq)), 0
	if replaced >= 0 {
		c.remove(key.Tag, list[replaced])
		list = slices.Concat(list[:replaced], list[replaced+1:])
	}
	if stored {
		m.Expires = int64(e.Expires)
		c.store(e, key.Tag, key.Sealer().Seal(m.Encoded(), nil))
		list = append(list, e)
		if earlierID != "" {
			c.alias(earlierID, e.Seq, e.Seq)
		} else {
			c.cancelScheduled(p, &key)
		}
	}
	c.stagedTopics[key.Tag] = list
	return nil
}

func (c *change) store(e rules.Entry, tag topic.Tag, sealed []byte) {
	c.add(tag, e)
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		if c.insertNow == nil {
			c.insertNow = tx.Stmt(c.insert)
		}
		_, err := c.insertNow.Exec(int64(e.Seq), tag[:], int64(e.Time), int64(e.Expires), int64(e.KeptUntil), e.Push, e.CountOnly, int64(e.Label), sealed)
		return err
	})
}

func (c *change) remove(tag topic.Tag, e rules.Entry) {
	c.removed = append(c.removed, e.Charge(tag, 0))
	c.unswept = true
	c.exec(`DELETE FROM messages WHERE seq = ?`, e.Seq)
}

func (c *change) erase(name topic.Name) {
	tag := c.key.Topic(name).Tag
	for _, e := range c.entriesOf(tag) {
		c.drop(tag, e, broker.LossErased)
	}
	c.stagedTopics[tag] = nil
	c.unschedule(`tag = ?`, tag[:])
}

func (c *change) erasePushes(tag topic.Tag) {
	pushes, rest := c.entriesOf(tag).split(func(e rules.Entry) bool { return e.Push })
	for _, e := range pushes {
		c.drop(tag, e, broker.LossErased)
	}
	c.stagedTopics[tag] = rest
}

// alias moves a row, which keeps the first ID that it was given, and makes that
// ID stand for its new place.
func (c *change) alias(id broker.ID, from, to broker.Seq) {
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		if _, err := tx.Stmt(c.move).Exec(int64(to), string(id), int64(from)); err != nil {
			return err
		}
		_, err := tx.Stmt(c.addAlias).Exec(int64(to))
		return err
	})
}

func (c *change) exec(statement string, parameters ...any) {
	c.statements = append(c.statements, func(tx *sql.Tx) error {
		_, err := tx.Exec(statement, parameters...)
		return err
	})
}

// add counts an entry at once, so that the rest of the batch sees the room taken.
func (c *change) add(tag topic.Tag, e rules.Entry) {
	room := e.Charge(tag, 0)
	c.added = append(c.added, room)
	c.usage.Add(room)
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
	reserved, nextDue := c.reserved, c.nextDue.Load()
	if c.last > reserved && c.last > c.Head() {
		reserved = c.last + reserveAhead
		c.exec(`UPDATE counters SET high_water = ?`, reserved)
	}
	if len(c.statements) == 0 && !c.rescheduled {
		return nil
	}
	err := c.db.Transact(func(tx *sql.Tx) error {
		for _, statement := range c.statements {
			if err := statement(tx); err != nil {
				return err
			}
		}
		if c.rescheduled {
			return tx.QueryRow(selectNextDue).Scan(&nextDue)
		}
		return nil
	})
	if err != nil {
		// The commit may be whole in the log, and come back after a crash. Cursors must
		// not pass it until another has overwritten it, so the next place needs a write.
		c.reserved = 0
		return err
	}
	c.reserved = reserved
	c.nextDue.Store(nextDue)
	return nil
}

func (c *change) apply() {
	for _, room := range c.removed {
		c.usage.Remove(room)
	}
	maps.Copy(c.waiting, c.stagedWaiting)
	for id, e := range c.stagedWaiting {
		if e == (rules.Entry{}) {
			delete(c.waiting, id)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.dropped {
		c.countLoss(d.tag, d.Entry, d.why)
	}
	for tag, list := range c.stagedTopics {
		c.setEntries(tag, list)
	}
	maps.Copy(c.endpoints, c.stagedReads)
	c.head.Store(uint64(c.last))
	c.published.Add(c.placed)
}

// setEntries needs both locks.
func (s *Messages) setEntries(tag topic.Tag, list entries) {
	if len(list) == 0 {
		delete(s.topics, tag)
		delete(s.arrived, tag) // later pushes come after it anyway
		delete(s.unsaved, tag)
	} else {
		s.topics[tag] = list
	}
}
