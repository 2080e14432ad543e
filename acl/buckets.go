package acl

import (
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// buckets is a table whose refusals are a *LimitError.
type buckets struct {
	*ratelimit.Table
	limit Limit
}

func newBuckets(limit Limit, r ratelimit.Rate) buckets { return buckets{ratelimit.NewTable(r), limit} }

func (b buckets) take(k ratelimit.Key, n int) error { return b.refusal(b.Take(k, n)) }

// check is take of one token without spending it.
func (b buckets) check(k ratelimit.Key) error { return b.refusal(b.Wait(k)) }

func (b buckets) refusal(wait time.Duration) error {
	if wait == 0 {
		return nil
	}
	return &LimitError{Limit: b.limit, RetryAfter: wait, Blameless: b.limit == LimitEndpointPushes}
}

// daily counts what each key has spent since midnight UTC.
type daily struct {
	limit Limit

	mu    sync.Mutex
	today time.Time
	byKey map[ratelimit.Key]int64
}

func (d *daily) spend(k ratelimit.Key, n, most int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	spent, known := d.current()[k]
	if n > most-spent {
		return &LimitError{Limit: d.limit, RetryAfter: time.Until(d.today.Add(day))}
	}
	if !known {
		makeRoom(d.byKey, ratelimit.MaxKeys)
	}
	d.byKey[k] = spent + n
	return nil
}

// refund gives one back, unless the day has changed since.
func (d *daily) refund(k ratelimit.Key) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.current()[k] > 0 {
		d.byKey[k]--
	}
}

func (d *daily) spent(k ratelimit.Key) int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current()[k]
}

func (d *daily) current() map[ratelimit.Key]int64 {
	if today := time.Now().Truncate(day); !today.Equal(d.today) {
		d.today, d.byKey = today, make(map[ratelimit.Key]int64)
	}
	return d.byKey
}

// makeRoom forgets an arbitrary entry of a table that is at its bound.
func makeRoom[K comparable, V any](table map[K]V, bound int) {
	for k := range table {
		if len(table) < bound {
			return
		}
		delete(table, k)
	}
}
