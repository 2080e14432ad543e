package acl

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/acl/internal/usage"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	day = 24 * time.Hour
	// firstReadsPerDay keeps one account from filling the table of endpoints, which are kept for 90 days.
	firstReadsPerDay = 20000
	// unknownWait is advised where only other clients can free a budget.
	unknownWait = time.Minute
)

// Budgets keeps count of what visitors spend. Each refusal is a *LimitError.
type Budgets struct {
	limits atomic.Pointer[Limits]

	messages, mailed, bandwidth  *daily
	readToday                    *daily
	requests, newTopics, emails  buckets
	endpointPushes, unreadPushes buckets
	firstReads, refusedReads     buckets
	signUps                      buckets
	earlyPushes                  buckets     // by a sender
	earlyToday                   usage.Daily // to an endpoint
	topics                       *usage.Topics

	mu   sync.Mutex
	open map[ratelimit.Key]int // subscriptions
}

// NewBudgets returns budgets of which nothing is spent.
func NewBudgets(limits Limits) *Budgets {
	b := &Budgets{
		requests:       newBuckets(LimitRequests, limits.Requests),
		newTopics:      newBuckets(LimitNewTopics, limits.NewTopics),
		endpointPushes: newBuckets(LimitEndpointPushes, limits.EndpointPushes),
		unreadPushes:   newBuckets(LimitUnreadPushes, limits.UnreadPushes),
		earlyPushes:    newBuckets(LimitUnreadPushes, limits.UnreadPushes),
		firstReads:     newBuckets(LimitFirstReads, limits.FirstReads),
		refusedReads:   newBuckets(LimitFirstReads, ratelimit.Rate{Burst: 60, Replenish: time.Second}),
		messages:       &daily{limit: LimitDailyMessages},
		readToday:      &daily{limit: LimitFirstReads},
		mailed:         &daily{limit: LimitEmails},
		signUps:        newBuckets(LimitSignUps, ratelimit.Rate{Burst: 3, Replenish: day}),
		bandwidth:      &daily{limit: LimitBandwidth},
		emails:         newBuckets(LimitEmails, limits.Emails),
		open:           make(map[ratelimit.Key]int),
		topics:         usage.NewTopics(),
	}
	b.SetLimits(limits)
	return b
}

// SetLimits keeps what has been spent, except at a rate that changes.
func (b *Budgets) SetLimits(limits Limits) {
	if limits.NewTopics.Burst == 0 {
		limits.NewTopics = ratelimit.Rate{}
	}
	if limits.DailyMessages == 0 {
		limits.DailyMessages = max(1, perDay(limits.Requests))
	}
	b.limits.Store(&limits)
	for table, r := range map[buckets]ratelimit.Rate{
		b.requests: limits.Requests, b.newTopics: limits.NewTopics, b.emails: limits.Emails, b.firstReads: limits.FirstReads,
		b.endpointPushes: limits.EndpointPushes, b.unreadPushes: limits.UnreadPushes, b.earlyPushes: limits.UnreadPushes,
	} {
		table.SetRate(r)
	}
}

// Request pays for one ordinary request.
func (b *Budgets) Request(v Visitor) error {
	if v.exempt {
		return nil
	}
	if tier := v.tier(); tier != nil {
		r := tier.requestRate(b.limits.Load().Requests)
		k := ratelimit.KeyOf([2]ratelimit.Key{v.key, ratelimit.KeyOf(r)}) // a new rate starts a new bucket
		return b.requests.refusal(b.requests.TakeAt(r, k, 1))
	}
	return b.requests.take(v.key, 1)
}

// PhoneRequest pays for a stream that has ordinary topics beside an endpoint. Thousands
// of phones may be one visitor, so each has a budget of its own, known by that endpoint.
func (b *Budgets) PhoneRequest(v Visitor, endpoint topic.Name) error {
	v.key = ratelimit.KeyOf([2]ratelimit.Key{v.account(), ratelimit.KeyOf(endpoint)})
	return b.Request(v)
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
	return int(b.messages.Spent(v.key)), int(b.mailed.Spent(v.key))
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

// ReadEndpoints pays for a read of endpoints, of which some are new to the
// visitor's account. A visitor that keeps being refused loses its known
// endpoints too: otherwise the refusals would tell it which names are in use.
func (b *Budgets) ReadEndpoints(v Visitor, first int) error {
	if v.exempt {
		return nil
	}
	guesser := ratelimit.KeyOf([2]ratelimit.Key{v.credential(), v.key}) // not the account, whose other phones are innocent
	if err := b.refusedReads.check(guesser); err != nil {
		return err
	}
	err := b.firstReads.take(v.account(), first)
	if rate := b.limits.Load().FirstReads; err == nil && first > 0 && rate.Replenish != 0 {
		err = b.readToday.spend(v.account(), int64(first), int64(max(rate.Burst, firstReadsPerDay)))
	}
	if err != nil {
		_ = b.refusedReads.take(guesser, 1)
	}
	return err
}

// A Seat is one open subscription's place in a budget. The zero Seat is free.
type Seat ratelimit.Key

// Subscribe takes a seat, which must be given back with Unsubscribe. Phones
// share a budget with their account; everyone else has a visitor's.
func (b *Budgets) Subscribe(v Visitor, phone bool) (Seat, error) {
	k, limit := v.key, b.limits.Load().Subscriptions
	if phone {
		if v.exempt {
			return 0, nil
		}
		k, limit = v.account(), b.limits.Load().EndpointSubscriptions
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
	b.open[ratelimit.Key(seat)]--
	if b.open[ratelimit.Key(seat)] <= 0 {
		delete(b.open, ratelimit.Key(seat))
	}
}

// Sweep frees the memory of budgets that have recovered, and of idle topics.
func (b *Budgets) Sweep(now time.Time) {
	for _, table := range []buckets{b.requests, b.newTopics, b.emails, b.endpointPushes, b.unreadPushes, b.earlyPushes, b.firstReads, b.refusedReads, b.signUps} {
		table.Sweep(now)
	}
	b.topics.Sweep(now)
}

// Tracked returns the number of recent visitors and of ordinary topics in use.
func (b *Budgets) Tracked() (visitors, topics int) { return b.requests.Len(), b.topics.Len() }
