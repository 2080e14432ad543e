// Package broker puts messages into one order, has them stored, and hands them
// to subscribers, whose replay joins live delivery with no gap and no repeat.
// It knows neither HTTP nor SQL.
package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxWaiting = 4096 // requests queued for the writer
	maxBatch   = 512  // requests in one commit
	maxWait    = 25 * time.Second
)

// ErrUnavailable wraps the reason why a request was not committed in time. A
// message that failed this way may still be delivered.
var ErrUnavailable = errors.New("the message store is unavailable")

// A Broker does nothing until Run is called.
type Broker struct {
	store    Store
	requests chan *request
	stopped  chan struct{}
	watchers []func(*Publication)

	mu        sync.Mutex
	head      Seq // every message up to here has been fanned out
	interests map[topic.Name]*interest
}

// A request is a publication, a reading or an erasure on its way through the writer.
type request struct {
	publication *Publication
	reading     *Reading
	erasure     topic.Name
	done        chan error
}

// New returns a broker that continues the store's order.
func New(store Store) *Broker {
	return &Broker{
		store:     store,
		requests:  make(chan *request, maxWaiting),
		stopped:   make(chan struct{}),
		head:      store.Head(),
		interests: make(map[topic.Name]*interest),
	}
}

// Watch has the writer call a function with each message that it has committed
// and fanned out. The function must not wait. Watch must come before Run.
func (b *Broker) Watch(committed func(*Publication)) { b.watchers = append(b.watchers, committed) }

// Publish returns once the message is durable and queued for every subscriber.
func (b *Broker) Publish(ctx context.Context, p *Publication) error {
	if err := b.submit(ctx, &request{publication: p}); err != nil {
		return err
	}
	return p.Err
}

// WasRead reports whether an endpoint has had its first read.
func (b *Broker) WasRead(endpoint topic.Name) bool { return b.store.WasRead(endpoint) }

// StillReading keeps the records of endpoints with open streams from expiring.
func (b *Broker) StillReading(ctx context.Context, endpoints []topic.Name) error {
	return b.submit(ctx, &request{reading: &Reading{Endpoints: endpoints}})
}

// Erase removes all of a topic's stored and scheduled messages.
func (b *Broker) Erase(ctx context.Context, name topic.Name) error {
	return b.submit(ctx, &request{erasure: name})
}

// Published counts the messages that have ever been given a place.
func (b *Broker) Published() int64 { return b.store.Published() }

// Subscribers counts a topic's subscriptions, one by one.
func (b *Broker) Subscribers(name topic.Name) (n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := b.interests[name]; i != nil; i = i.next {
		n++
	}
	return n
}

// Waiting returns the number of requests queued for the writer.
func (b *Broker) Waiting() int { return len(b.requests) }

func (b *Broker) submit(ctx context.Context, r *request) error {
	r.done = make(chan error, 1)
	timeout := time.NewTimer(maxWait)
	defer timeout.Stop()
	for queue := b.requests; ; queue = nil {
		select {
		case queue <- r:
		case err := <-r.done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout.C:
			return fmt.Errorf("%w: no commit within %s", ErrUnavailable, maxWait)
		case <-b.stopped:
			return fmt.Errorf("%w: the server is stopping", ErrUnavailable)
		}
	}
}

// Run is the one writer. It commits whatever has queued as soon as the last
// commit ends, until ctx is done.
func (b *Broker) Run(ctx context.Context) {
	defer close(b.stopped)
	requests := make([]*request, 0, maxBatch)
	for healthy := true; ; {
		requests = requests[:0]
		select {
		case <-ctx.Done():
			return
		case r := <-b.requests:
			requests = append(requests, r)
		case <-b.alarm(healthy):
		}
		for len(requests) < maxBatch && len(b.requests) > 0 {
			requests = append(requests, <-b.requests)
		}
		healthy = b.commit(requests) == nil
		clear(requests)
	}
}

// alarm rings when a scheduled message is due, or never if there is none. It
// rings early rather than trust the clock not to jump.
func (b *Broker) alarm(healthy bool) <-chan time.Time {
	due := b.store.NextDue()
	switch {
	case due.IsZero():
		return nil
	case !healthy:
		return time.After(time.Second)
	}
	return time.After(min(time.Until(due), 10*time.Second))
}

// commit stores, then fans out, then answers.
func (b *Broker) commit(requests []*request) error {
	batch := &Batch{Now: time.Now()}
	for _, r := range requests {
		switch {
		case r.publication != nil:
			batch.Publications = append(batch.Publications, r.publication)
		case r.reading != nil:
			batch.Readings = append(batch.Readings, r.reading)
		default:
			batch.Erasures = append(batch.Erasures, r.erasure)
		}
	}
	err := b.store.Commit(batch)
	if err == nil {
		placed := slices.DeleteFunc(append(batch.Released, batch.Publications...), func(p *Publication) bool {
			return p.Err != nil || p.Repeat || !p.Due.IsZero()
		})
		b.fanOut(placed)
		for _, committed := range b.watchers {
			for _, p := range placed {
				committed(p)
			}
		}
	} else {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	for _, r := range requests {
		if r.reading != nil && len(r.reading.First) == 0 {
			r.done <- nil // a known phone can resume even while the disk is full
		} else {
			r.done <- err
		}
	}
	return err
}

func (b *Broker) fanOut(publications []*Publication) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.head = b.store.Head()
	for _, p := range publications {
		for i := b.interests[p.Message.Topic]; i != nil; i = i.next {
			i.subscription.offer(p.Message)
		}
	}
}
