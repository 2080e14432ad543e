package storage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// SharedMessages is the broker's store on PostgreSQL.
//
// A node has no index of the messages. Whatever depends on other messages is
// decided in postgres.sql, under the lock that orders the batches: a batch that
// was worked out beforehand would have to be done again whenever another node
// came first, and a busy node could starve the rest.
type SharedMessages struct {
	db        *Postgres
	key       Key
	sizeLimit int64
	totals    atomic.Pointer[totals]

	oldestKept topic.Day // for Expire: endpoints last read before this day are gone

	// The broker's writer owns these.
	batches  int64
	inDoubt  *plan     // a batch that may or may not have been committed
	asked    time.Time // for the latest news that came
	onReturn func() error

	mu        sync.RWMutex
	endpoints map[topic.Tag]topic.Day // a copy of the table, since every push asks it
}

// totals are the row of tacet.head, as this node last saw it.
type totals struct {
	Seq       broker.Seq `json:"seq"`
	Published int64      `json:"published"`
	Messages  int64      `json:"messages"`
	Bytes     int64      `json:"bytes"`
	Held      int64      `json:"held_messages"`
	NextDue   int64      `json:"next_due"`
}

// Messages returns the store of messages. A node has one.
func (p *Postgres) Messages(sizeLimit int64) (*SharedMessages, error) {
	s := &SharedMessages{db: p, key: p.key, sizeLimit: sizeLimit, endpoints: make(map[topic.Tag]topic.Day)}
	var t totals
	var tag tagColumn
	var day topic.Day
	err := queryRow(p.pool, `SELECT to_json(head) FROM tacet.head`, nil, &t)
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
}

// storedID is the form in which the database knows an ID.
func (k Key) storedID(id broker.ID) string {
	if _, valid := broker.ParseID(string(id)); valid {
		if seq := k.ids.place(id); seq != 0 && k.ids.message(seq) == id {
			return "#" + strconv.FormatUint(uint64(seq), 10)
		}
	}
	return string(id)
}

func (k Key) publicID(stored string) broker.ID {
	if digits, isPlace := strings.CutPrefix(stored, "#"); isPlace {
		seq, _ := strconv.ParseUint(digits, 10, 64)
		return k.ids.message(broker.Seq(seq))
	}
	return broker.ID(stored)
}

// Locate implements broker.Store. It asks the database for the head, since the ID
// may come from a node that is ahead of this one.
func (s *SharedMessages) Locate(id broker.ID) (seq broker.Seq, _ error) {
	err := queryRow(s.db.readers, `SELECT coalesce((SELECT seq FROM tacet.aliases WHERE id = $1), (SELECT $2::bigint FROM tacet.head WHERE seq >= $2), 0)`,
		[]any{s.key.storedID(id), s.key.ids.place(id)}, &seq)
	return seq, err
}

// Head implements broker.Store.
func (s *SharedMessages) Head() broker.Seq { return s.totals.Load().Seq }

// Mark implements broker.Store.
func (s *SharedMessages) Mark(seq broker.Seq) broker.ID { return s.key.ids.mark(seq) }

// NextDue implements broker.Store.
func (s *SharedMessages) NextDue() time.Time { return dueTime(s.totals.Load().NextDue) }

// Published implements broker.Store.
func (s *SharedMessages) Published() int64 { return s.totals.Load().Published }

// Tag implements broker.SharedStore.
func (s *SharedMessages) Tag(name topic.Name) topic.Tag { return s.key.topic(name).tag }

// Doorbell implements broker.SharedStore.
func (s *SharedMessages) Doorbell() <-chan struct{} { return s.db.messagesBell }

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

func (s *SharedMessages) noteRead(tag topic.Tag, day topic.Day) {
	s.mu.Lock()
	defer s.mu.Unlock()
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

// Expire is [Messages.Expire]. Any number of nodes may run it at once, but calls
// on one node must not overlap.
func (s *SharedMessages) Expire(ctx context.Context, now time.Time) error {
	counting := func(table, key, condition string) string {
		return fmt.Sprintf(`
			WITH gone AS (
				DELETE FROM tacet.%[1]s WHERE %[2]s = ANY (ARRAY(SELECT %[2]s FROM tacet.%[1]s WHERE %[3]s LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1)
			SELECT count(*) FROM gone`, table, key, condition)
	}
	oldest := topic.OldestKept(now)
	type sweep struct {
		statement string
		bound     int64
	}
	sweeps := []sweep{
		{`CALL tacet.expire($1, $2)`, now.Unix()},
		{counting("aliases", "id", `seq < coalesce((SELECT min(seq) FROM tacet.messages), $1)`), 1 << 62},
		{counting("receipts", "node", `day < current_date - $1::integer`), 7},
	}
	if oldest != s.oldestKept {
		sweeps = append(sweeps, sweep{counting("endpoints", "tag", `last_read < $1`), int64(oldest)})
	}
	for _, sweep := range sweeps {
		for removed := rowsPerStep; removed == rowsPerStep; {
			if err := cmp.Or(ctx.Err(), queryRow(s.db.pool, sweep.statement, []any{sweep.bound, rowsPerStep}, &removed)); err != nil {
				return fmt.Errorf("erasing expired messages: %w", err)
			}
		}
	}
	if oldest != s.oldestKept {
		s.oldestKept = oldest
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.DeleteFunc(s.endpoints, func(_ topic.Tag, lastRead topic.Day) bool { return lastRead < oldest })
	}
	return nil
}
