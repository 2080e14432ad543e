package acl

import (
	"maps"
	"math"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/bucket"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	day = 24 * time.Hour
	// topicIdleTime is how long an unused topic counts against the server's limit.
	topicIdleTime = 16 * time.Hour
	// unknownWait is advised where only other clients can free a budget.
	unknownWait = time.Minute
)

// Budgets keeps count of what visitors spend. Each refusal is a *LimitError.
type Budgets struct {
	limits Limits

	messages, mailed, bandwidth  *daily
	requests, newTopics, emails  buckets
	endpointPushes, unreadPushes buckets
	firstReads, refusedReads     buckets
	signUps                      buckets

	mu     sync.Mutex
	open   map[bucket.Key]int // subscriptions
	topics map[bucket.Key]time.Time
}

// NewBudgets returns budgets of which nothing is spent.
func NewBudgets(limits Limits) *Budgets {
	if limits.NewTopics.Burst == 0 {
		limits.NewTopics = bucket.Rate{}
	}
	if limits.DailyMessages == 0 {
		limits.DailyMessages = max(1, perDay(limits.Requests))
	}
	return &Budgets{
		limits:         limits,
		requests:       newBuckets(LimitRequests, limits.Requests),
		newTopics:      newBuckets(LimitNewTopics, limits.NewTopics),
		endpointPushes: newBuckets(LimitEndpointPushes, limits.EndpointPushes),
		unreadPushes:   newBuckets(LimitUnreadPushes, limits.UnreadPushes),
		firstReads:     newBuckets(LimitFirstReads, limits.FirstReads),
		refusedReads:   newBuckets(LimitFirstReads, bucket.Rate{Burst: 60, Replenish: time.Second}),
		messages:       &daily{limit: LimitDailyMessages},
		mailed:         &daily{limit: LimitEmails},
		signUps:        newBuckets(LimitSignUps, bucket.Rate{Burst: 3, Replenish: day}),
		bandwidth:      &daily{limit: LimitBandwidth},
		emails:         newBuckets(LimitEmails, limits.Emails),
		open:           make(map[bucket.Key]int),
		topics:         make(map[bucket.Key]time.Time),
	}
}

// Request pays for one ordinary request.
func (b *Budgets) Request(v Visitor) error {
	if v.exempt {
		return nil
	}
	if tier := v.tier(); tier != nil {
		r := tier.requestRate(b.limits.Requests)
		k := bucket.KeyOf([2]bucket.Key{v.key, bucket.KeyOf(r)}) // a new rate starts a new bucket
		return b.requests.refusal(b.requests.TakeAt(r, k, 1))
	}
	return b.requests.take(v.key, 1)
}

// Message pays for one ordinary message out of the visitor's daily quota.
func (b *Budgets) Message(v Visitor) error {
	if v.exempt {
		return nil
	}
	return b.messages.spend(v.key, 1, int64(b.Quota(v.user).Messages))
}

// Email pays for one outgoing mail: out of a tier's daily quota, or else at the server's rate.
func (b *Budgets) Email(v Visitor) error {
	if tier := v.tier(); tier != nil {
		return b.mailed.spend(v.key, 1, int64(tier.Emails))
	}
	if err := b.emails.take(v.key, 1); err != nil {
		return err
	}
	return b.mailed.spend(v.key, 1, math.MaxInt64)
}

// SentToday returns the messages and mails that the visitor has paid for since midnight UTC.
func (b *Budgets) SentToday(v Visitor) (messages, emails int) {
	return int(b.messages.spent(v.key)), int(b.mailed.spent(v.key))
}

// SignUp pays for a new account, unless create fails.
func (b *Budgets) SignUp(v Visitor, create func() error) error {
	if err := b.signUps.take(v.key, 1); err != nil {
		return err
	}
	err := create()
	if err != nil {
		b.signUps.Refund(v.key)
	}
	return err
}

// Topic notes the use of an ordinary topic, and pays for it if it is new.
func (b *Budgets) Topic(v Visitor, name topic.Name) error {
	k := bucket.KeyOf(name)
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.topics[k]; !known {
		if len(b.topics) >= b.limits.Topics {
			return &LimitError{Limit: LimitTopics, RetryAfter: unknownWait}
		}
		if !v.exempt {
			if err := b.newTopics.take(v.key, 1); err != nil {
				return err
			}
		}
	}
	b.topics[k] = time.Now()
	return nil
}

// Push pays for a push. One homeserver speaks for all its users, so a push to
// an endpoint that a phone reads costs its sender nothing.
func (b *Budgets) Push(v Visitor, endpoint topic.Name, wasRead bool) error {
	if v.exempt {
		return nil
	}
	if !wasRead {
		if err := b.unreadPushes.take(v.key, 1); err != nil {
			return err
		}
	}
	err := b.endpointPushes.take(bucket.KeyOf(endpoint), 1)
	if err != nil && !wasRead {
		b.unreadPushes.Refund(v.key) // or one full endpoint would starve the sender's others
	}
	return err
}

// ReadEndpoints pays for a read of endpoints, of which some are new to the
// visitor's credential. A visitor that keeps being refused loses its known
// endpoints too: otherwise the refusals would tell it which names are in use.
func (b *Budgets) ReadEndpoints(v Visitor, first int) error {
	if v.exempt {
		return nil
	}
	guesser := bucket.KeyOf([2]bucket.Key{v.credential(), v.key})
	if err := b.refusedReads.check(guesser); err != nil {
		return err
	}
	err := b.firstReads.take(v.credential(), first)
	if err != nil {
		_ = b.refusedReads.take(guesser, 1)
	}
	return err
}

// A Seat is one open subscription's place in a budget. The zero Seat is free.
type Seat bucket.Key

// Subscribe takes a seat, which must be given back with Unsubscribe. Phones
// share a budget with their credential; everyone else has a visitor's.
func (b *Budgets) Subscribe(v Visitor, phone bool) (Seat, error) {
	k, limit := v.key, b.limits.Subscriptions
	if phone {
		if v.exempt {
			return 0, nil
		}
		k, limit = v.credential(), b.limits.EndpointSubscriptions
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open[k] >= limit {
		return 0, &LimitError{Limit: LimitSubscriptions, RetryAfter: unknownWait}
	}
	b.open[k]++
	return Seat(k), nil
}

// Unsubscribe gives a seat back.
func (b *Budgets) Unsubscribe(seat Seat) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open[bucket.Key(seat)]--; b.open[bucket.Key(seat)] <= 0 {
		delete(b.open, bucket.Key(seat))
	}
}

// Sweep frees the memory of budgets that have recovered, and of idle topics.
func (b *Budgets) Sweep(now time.Time) {
	for _, table := range []buckets{b.requests, b.newTopics, b.emails, b.endpointPushes, b.unreadPushes, b.firstReads, b.refusedReads, b.signUps} {
		table.Sweep(now)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.topics, func(_ bucket.Key, used time.Time) bool { return now.Sub(used) > topicIdleTime })
}

// Tracked returns the number of recent visitors and of ordinary topics in use.
func (b *Budgets) Tracked() (visitors, topics int) {

	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests.Len(), len(b.topics)
}
