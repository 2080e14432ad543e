package wake

import (
	"hash/maphash"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/recent"
)

const maxSpenders = 1 << 16

// A quota is a token bucket for each spender. When it is full it forgets those
// who have been quiet for longest, so that a flood of new ones locks nobody out.
type quota[K comparable] struct {
	rate acl.Rate

	mu      sync.Mutex
	buckets *recent.Map[K, *rate.Limiter]
}

func newQuota[K comparable](r acl.Rate) *quota[K] {
	return &quota[K]{rate: r, buckets: recent.New[K, *rate.Limiter](time.Duration(r.Burst)*r.Replenish, maxSpenders)}
}

func newBucket(r acl.Rate) *rate.Limiter { return rate.NewLimiter(rate.Every(r.Replenish), r.Burst) }

func (q *quota[K]) allows(spender K) bool {
	if q.rate.Replenish == 0 {
		return true
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	bucket, ok := q.buckets.Get(spender)
	if !ok {
		bucket = newBucket(q.rate)
	}
	q.buckets.Put(spender, bucket)
	return bucket.Allow()
}

// An addressQuota counts by IPv4 address or IPv6 /64, and keeps only hashes of them.
type addressQuota struct {
	hashes *quota[uint64]
	seed   maphash.Seed
	exempt []netip.Prefix
}

func newAddressQuota(r acl.Rate, exempt []netip.Prefix) addressQuota {
	return addressQuota{newQuota[uint64](r), maphash.MakeSeed(), exempt}
}

func (q addressQuota) allows(addr netip.Addr) bool {
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return slices.ContainsFunc(q.exempt, func(p netip.Prefix) bool { return p.Contains(addr) }) ||
		q.hashes.allows(maphash.Comparable(q.seed, network))
}

func addressOf(hostAndPort string) netip.Addr {
	remote, _ := netip.ParseAddrPort(hostAndPort)
	return remote.Addr().Unmap().WithZone("")
}
