// Package ratelimit keeps a token bucket for each of many spenders, in bounded memory.
package ratelimit

import (
	"hash/maphash"
	"maps"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// MaxKeys bounds a table. A flood of new spenders locks nobody out: past it, one
// that had spent little is forgotten.
const MaxKeys = 1 << 17

// A Rate allows Burst uses at once, and one more after each Replenish. With no
// Replenish it sets no limit.
type Rate struct {
	Burst     int
	Replenish time.Duration
}

// New returns a full bucket for a single spender.
func (r Rate) New() *rate.Limiter { return rate.NewLimiter(rate.Every(r.Replenish), r.Burst) }

// A Key is a hash of a spender, so that a table holds no address or topic, and
// no entry is larger than another. It means nothing to another process.
type Key uint64

var seed = maphash.MakeSeed()

// KeyOf returns a spender's key.
func KeyOf[T comparable](spender T) Key { return Key(maphash.Comparable(seed, spender)) }

// A Table has a bucket for each key. A key that is absent has a full one.
type Table struct {
	rate  atomic.Pointer[Rate]
	limit int

	mu    sync.Mutex
	byKey map[Key]*rate.Limiter
}

// NewTable returns a table in which nothing is spent.
func NewTable(r Rate) *Table {
	t := &Table{limit: MaxKeys, byKey: make(map[Key]*rate.Limiter)}
	t.SetRate(r)
	return t
}

// SetRate changes the rate. A bucket of another rate is replaced by a full one when it is next taken from.
func (t *Table) SetRate(r Rate) { t.rate.Store(&r) }

// Allow spends one token, if there is one.
func (t *Table) Allow(k Key) bool { return t.Take(k, 1) == 0 }

// Take spends n tokens, or none and returns the wait for them.
func (t *Table) Take(k Key, n int) (wait time.Duration) { return t.TakeAt(*t.rate.Load(), k, n) }

// TakeAt is Take for a key that always has another rate than the table's.
func (t *Table) TakeAt(r Rate, k Key, n int) (wait time.Duration) {
	if n == 0 || r.Replenish == 0 {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	bucket := t.byKey[k]
	if bucket == nil || bucket.Burst() != r.Burst || bucket.Limit() != rate.Every(r.Replenish) {
		t.makeRoom(now)
		bucket = r.New()
		t.byKey[k] = bucket
	}
	if bucket.AllowN(now, n) {
		return 0
	}
	return r.timeFor(float64(n) - bucket.TokensAt(now))
}

// Refund gives one token back.
func (t *Table) Refund(k Key) { t.Take(k, -1) }

// Wait is Take of one token without spending it.
func (t *Table) Wait(k Key) time.Duration {
	if missing := 1 - t.tokens(k); missing > 0 && t.rate.Load().Replenish != 0 {
		return t.rate.Load().timeFor(missing)
	}
	return 0
}

// timeFor returns how long it takes to earn tokens. It is never 0, which means no wait.
func (r Rate) timeFor(tokens float64) time.Duration {
	return max(1, time.Duration(tokens*float64(r.Replenish)))
}

// Full reports whether a key has all its tokens.
func (t *Table) Full(k Key) bool { return t.tokens(k) >= float64(t.rate.Load().Burst) }

func (t *Table) tokens(k Key) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if bucket := t.byKey[k]; bucket != nil {
		return bucket.Tokens()
	}
	return float64(t.rate.Load().Burst)
}

// makeRoom forgets the full ones among a few buckets, so that a table which is never
// swept still shrinks. At the bound it looks at more, and forgets the fullest.
func (t *Table) makeRoom(now time.Time) {
	var fullest Key
	least, looks := math.Inf(1), 2
	if len(t.byKey) >= t.limit {
		looks = 8
	}
	for k, bucket := range t.byKey {
		if spent := spent(bucket, now); spent <= 0 {
			delete(t.byKey, k)
		} else if spent < least {
			fullest, least = k, spent
		}
		looks--
		if looks == 0 {
			break
		}
	}
	if len(t.byKey) >= t.limit {
		delete(t.byKey, fullest)
	}
}

func spent(bucket *rate.Limiter, now time.Time) float64 {
	return float64(bucket.Burst()) - bucket.TokensAt(now)
}

// Sweep forgets the buckets that have filled up again.
func (t *Table) Sweep(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.byKey, func(_ Key, bucket *rate.Limiter) bool { return spent(bucket, now) <= 0 })
}

// Len counts the keys that are remembered.
func (t *Table) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byKey)
}

// MakeRoom forgets an arbitrary entry of a table that is at its bound.
func MakeRoom[K comparable, V any](table map[K]V, bound int) {
	for k := range table {
		if len(table) < bound {
			return
		}
		delete(table, k)
	}
}
