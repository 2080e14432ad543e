package acl

import (
	"time"

	"github.com/tacet-push/tacet/acl/internal/usage"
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

// daily is a count since midnight UTC whose refusals are a *LimitError.
type daily struct {
	usage.Daily
	limit Limit
}

func (d *daily) spend(k ratelimit.Key, n, most int64) error {
	if wait, ok := d.Spend(k, n, most); !ok {
		return &LimitError{Limit: d.limit, RetryAfter: wait}
	}
	return nil
}
