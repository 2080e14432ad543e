package postgres

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// SharedMessages is the broker's store on PostgreSQL.
//
// A node has no index of the messages. Whatever depends on other messages is
// decided in procedures.sql, under the lock that orders the batches: a batch that
// was worked out beforehand would have to be done again whenever another node
// came first, and a busy node could starve the rest.
type SharedMessages struct {
	db          *Postgres
	key         seal.Key
	sizeLimit   int64
	longestWait time.Duration
	totals      atomic.Pointer[totals]

	oldestKept topic.Day // for Expire: endpoints last read before this day are gone

	// The broker's writer owns these.
	batches  int64
	inDoubt  *plan     // a batch that may or may not have been committed
	asked    time.Time // for the latest news that came
	onReturn func() error

	mu        sync.RWMutex
	endpoints map[topic.Tag]topic.Day  // a copy of the table, since every push asks it
	unsaved   map[topic.Tag]broker.Seq // up to where endpoints' pushes have arrived
}

// totals are the row of tacet.head, as this node last saw it.
type totals struct {
	Seq       broker.Seq `json:"seq"`
	Published int64      `json:"published"`
	Messages  int64      `json:"messages"`
	Bytes     int64      `json:"bytes"`
	Held      int64      `json:"held_messages"`
	NextDue   int64      `json:"next_due"`

	Lost map[broker.Loss]int64 `json:"lost"`
}

// Messages returns the store of messages. A node has one.
func (p *Postgres) Messages(sizeLimit int64) (*SharedMessages, error) {
	s := &SharedMessages{
		db: p, key: p.key, sizeLimit: sizeLimit, longestWait: math.MaxInt64,
		endpoints: make(map[topic.Tag]topic.Day), unsaved: make(map[topic.Tag]broker.Seq),
	}
	var t totals
	var tag seal.TagColumn
	var day topic.Day
	err := queryRow(p.writer, `SELECT to_json(head) FROM tacet.latest_head AS head`, nil, &t)
	if err == nil {
		err = query(p.pool, `SELECT tag, last_read FROM tacet.endpoints`, nil, []any{&tag, &day}, func() error {
			s.endpoints[tag.Tag] = day
			return nil
		})
	}
	if err != nil {
		return nil, fmt.Errorf("database-url: %w", err)
	}
	s.totals.Store(&t)
	p.witness.sawHead(t.Seq)
	return s, nil
}

// OnReturn names what must succeed before a node that was cut off or frozen for
// over a second hands on messages. Readers who lost their access meanwhile would
// otherwise get all that the node has missed. It must come before the broker runs.
func (s *SharedMessages) OnReturn(refresh func() error) { s.onReturn = refresh }

// note keeps the head from going back, even if the database has.
func (s *SharedMessages) note(t totals) {
	t.Seq = max(t.Seq, s.Head())
	s.totals.Store(&t)
	s.db.witness.sawHead(t.Seq)
}

// Locate implements broker.Store. It asks the database for the head, since the ID
// may come from a node that is ahead of this one. A place between the head and the
// clock's floor was lost in a restore, and all that is committed from now on comes after it.
func (s *SharedMessages) Locate(id broker.ID) (seq broker.Seq, _ error) {
	err := queryRow(s.db.readers, `SELECT coalesce((SELECT seq FROM tacet.aliases WHERE id = $1), (SELECT $2::bigint FROM tacet.latest_head WHERE $2 <= greatest(seq, $3)), 0)`,
		[]any{s.key.StoredID(id), s.key.IDs.Place(id), rules.ClockFloor(time.Now())}, &seq)
	return seq, err
}

// Head implements broker.Store.
func (s *SharedMessages) Head() broker.Seq { return s.totals.Load().Seq }

// Mark implements broker.Store.
func (s *SharedMessages) Mark(seq broker.Seq) broker.ID { return s.key.IDs.Mark(seq) }

// NextDue implements broker.Store.
func (s *SharedMessages) NextDue() time.Time { return rules.DueTime(s.totals.Load().NextDue) }

// Published implements broker.Store.
func (s *SharedMessages) Published() int64 { return s.totals.Load().Published }

// Tag implements broker.SharedStore.
func (s *SharedMessages) Tag(name topic.Name) topic.Tag { return s.key.Topic(name).Tag }

// Doorbell implements broker.SharedStore.
func (s *SharedMessages) Doorbell() <-chan struct{} { return s.db.messagesChanged }

// WasRead implements broker.Store.
func (s *SharedMessages) WasRead(endpoint topic.Name) bool {
	_, read := s.lastRead(s.Tag(endpoint))
	return read
}

func (s *SharedMessages) lastRead(tag topic.Tag) (day topic.Day, read bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	day, read = s.endpoints[tag]
	return day, read
}

func (s *SharedMessages) noteRead(tag topic.Tag, day topic.Day, place broker.Seq) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.endpoints[tag]; !known && place != 0 {
		s.db.witness.sawRead(firstRead{tag, place})
	}
	s.endpoints[tag] = day
}

// Len returns the number of messages that have not been erased.
func (s *SharedMessages) Len() int64 { return s.totals.Load().Messages }

// Size returns what the stored messages count against the size limit.
func (s *SharedMessages) Size() int64 { return s.totals.Load().Bytes }

// Held returns the number of pushes that wait for their endpoint's first read.
func (s *SharedMessages) Held() int64 { return s.totals.Load().Held }

// Endpoints returns the number of endpoints that have been read.
func (s *SharedMessages) Endpoints() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return int64(len(s.endpoints))
}
