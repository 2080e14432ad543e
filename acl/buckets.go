package acl

import (
	"hash/maphash"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxTracked bounds each table of budgets. Past it, the entry that is forgotten
// is one that had spent little.
const maxTracked = 1 << 17

// A key is a hash of whoever spends a budget, so that the tables hold no
// address or topic, and no entry is larger than another.
type key uint64

var keySeed = maphash.MakeSeed()

func keyOf[T comparable](v T) key { return key(maphash.Comparable(keySeed, v)) }

// buckets is a token bucket for each key. A key that is absent has a full one.
type buckets struct {
	limit Limit
	rate  Rate

	mu    sync.Mutex
	byKey map[key]*rate.Limiter
}

func newBuckets(limit Limit, r Rate) *buckets {
	return &buckets{limit: limit, rate: r, byKey: make(map[key]*rate.Limiter)}
}

// take spends n tokens, or none and returns a *LimitError.
func (b *buckets) take(k key, n int) error { return b.takeAt(b.rate, k, n) }

// takeAt is take for a key that always has another rate than the table's.
func (b *buckets) takeAt(r Rate, k key, n int) error {
	if n == 0 || r.Replenish == 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	bucket := b.byKey[k]
	if bucket == nil {
		b.makeRoom(now)
		bucket = rate.NewLimiter(rate.Every(r.Replenish), r.Burst)
		b.byKey[k] = bucket
	}
	if bucket.AllowN(now, n) {
		return nil
	}
	return b.refusal(r, float64(n)-bucket.TokensAt(now))
}

// check is take of one token without spending it.
func (b *buckets) check(k key) error {
	if missing := 1 - b.tokens(k); missing > 0 {
		return b.refusal(b.rate, missing)
	}
	return nil
}

func (b *buckets) refund(k key) { _ = b.take(k, -1) }

func (b *buckets) untouched(k key) bool { return b.tokens(k) >= float64(b.rate.Burst) }

func (b *buckets) tokens(k key) float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if bucket := b.byKey[k]; bucket != nil {
		return bucket.Tokens()
	}
	return float64(b.rate.Burst)
}

func (b *buckets) refusal(r Rate, missing float64) error {
	return &LimitError{Limit: b.limit, RetryAfter: time.Duration(missing * float64(r.Replenish))}
}

// makeRoom forgets the fullest of a few buckets, if the table is at its bound.
func (b *buckets) makeRoom(now time.Time) {
	if len(b.byKey) < maxTracked {
		return
	}
	var fullest key
	most, sampled := -1.0, 0
	for k, bucket := range b.byKey {
		if tokens := bucket.TokensAt(now); tokens > most {
			fullest, most = k, tokens
		}
		if sampled++; sampled == 8 {
			break
		}
	}
	delete(b.byKey, fullest)
}

// sweep forgets the buckets that have filled up again.
func (b *buckets) sweep(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.byKey, func(_ key, bucket *rate.Limiter) bool {
		return bucket.TokensAt(now) >= float64(bucket.Burst())
	})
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
