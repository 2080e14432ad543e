// Package broker puts messages into one order, has them stored, and hands them
// to subscribers, whose replay joins live delivery with no gap and no repeat.
// It knows neither HTTP nor SQL. It is part of tacet, and not meant for new outside use.
package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxWaiting = 4096 // requests queued for the writer
	maxBatch   = 512  // requests in one commit
	busyBatch  = 4    // requests in one commit that show that more are on their way
	maxWait    = 25 * time.Second
)

// ErrUnavailable wraps the reason why a request was not committed in time. A
// message that failed this way may still be delivered.
var ErrUnavailable = errors.New("the message store is unavailable")

// A Broker does nothing until Run is called.
type Broker struct {
	store    Store
	shared   SharedStore // the same, or nil if it is this node's alone
	cutOff   atomic.Bool
	requests chan *request
	stopped  chan struct{}
	watchers []func(*Publication)

	mu        sync.Mutex
	head      Seq // every message up to here has been fanned out; only the writer changes it
	interests map[topic.Name]*interest
	names     map[topic.Tag]topic.Name // of the interests, with a shared store
}

// A request is a publication, a reading or an erasure on its way through the writer.
type request struct {
	publication *Publication
	reading     *Reading
	erasure     topic.Name
	pushErasure []topic.Tag
	removals    []Removal
	done        chan error
}

// New returns a broker that continues the store's order.
func New(store Store) *Broker {
	shared, _ := store.(SharedStore)
	return &Broker{
		store:     store,
		shared:    shared,
		names:     make(map[topic.Tag]topic.Name),
		requests:  make(chan *request, maxWaiting),
		stopped:   make(chan struct{}),
		head:      store.Head(),
		interests: make(map[topic.Name]*interest),
	}
}

// Watch has the writer call a function with each message that it has committed,
// so on one node only. The function must not wait. Watch must come before Run.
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

// ErasePushes removes the stored pushes of endpoints that are known only by their tags.
func (b *Broker) ErasePushes(ctx context.Context, endpoints []topic.Tag) error {
	for some := range slices.Chunk(endpoints, maxBatch) {
		if err := b.submit(ctx, &request{pushErasure: some}); err != nil {
			return err
		}
	}
	return nil
}

// Head returns the latest place that has been committed.
func (b *Broker) Head() Seq { return b.store.Head() }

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

// submit gives the writer a copy of a publication, and takes the result over only once
// it is committed. So a caller that stops waiting shares nothing with the writer.
func (b *Broker) submit(ctx context.Context, r *request) error {
	original := r.publication
	if original == nil {
		return b.await(ctx, r)
	}
	publication, message := *original, *original.Message
	publication.Message, r.publication = &message, &publication
	if err := b.await(ctx, r); err != nil {
		return err
	}
	result := publication
	result.Message = original.Message
	*original, *original.Message = result, *publication.Message
	return nil
}

// await queues a request if there is room, even if ctx is done, and waits for its commit.
func (b *Broker) await(ctx context.Context, r *request) error {
	r.done = make(chan error, 1)
	queue := b.requests
	select {
	case queue <- r:
		queue = nil
	default:
	}
	timeout := time.NewTimer(maxWait)
	defer timeout.Stop()
	for {
		select {
		case queue <- r:
			queue = nil
		case err := <-r.done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout.C:
			return fmt.Errorf("%w: no commit within %s", ErrUnavailable, maxWait)
		case <-b.stopped:
			if len(r.done) > 0 { // it was in the last commit
				return <-r.done
			}
			return fmt.Errorf("%w: the server is stopping", ErrUnavailable)
		}
	}
}

// Run is the one writer. It commits whatever has queued as soon as the last
// commit ends, until ctx is done.
func (b *Broker) Run(ctx context.Context) {
	defer close(b.stopped)
	requests := make([]*request, 0, maxBatch)
	var news <-chan struct{}
	if b.shared != nil {
		news = b.shared.Doorbell()
	}
	for healthy, busy := true, false; ; {
		requests = requests[:0]
		notified := false
		select {
		case <-ctx.Done():
			return
		case r := <-b.requests:
			requests = append(requests, r)
		case <-news:
			notified = true
		case <-b.dueTimer(healthy):
		}
		if busy { // publishers that are about to queue can then share this commit
			runtime.Gosched()
		}
		for len(requests) < maxBatch && len(b.requests) > 0 {
			requests = append(requests, <-b.requests)
		}
		healthy = b.commit(requests, notified) == nil
		busy = len(requests) >= busyBatch
		clear(requests)
	}
}

// dueTimer fires when a scheduled message is due, or never if there is none. It
// fires early rather than trust the clock not to jump.
func (b *Broker) dueTimer(healthy bool) <-chan time.Time {
	due := b.store.NextDue()
	switch {
	case due.IsZero():
		return nil
	case !healthy:
		return time.After(time.Second)
	}
	return time.After(min(time.Until(due), 10*time.Second))
}

// commit is one turn of the writer. It stores a batch, hands its messages to the
// subscribers and watchers, and only then answers the requests. An empty batch still
// releases the scheduled messages that are due.
//
// With a shared store, other nodes' messages must reach subscribers in the same order.
// If the batch directly follows this node's head, it is fanned out from memory. If not,
// catchUp reads it back from the store together with what came between.
func (b *Broker) commit(requests []*request, notified bool) error {
	batch := newBatch(requests)
	var placed []*Publication
	err := b.store.Commit(batch)
	if err == nil {
		placed = slices.DeleteFunc(append(batch.Released, batch.Publications...), func(p *Publication) bool {
			return p.Err != nil || p.Repeat || !p.Due.IsZero()
		})
	} else {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	followsHead := err == nil && (b.shared == nil || batch.After == b.head)
	if followsHead {
		b.fanOut(placed)
	}
	// A new reader must start after all that any node has answered, so it forces a look too.
	var catchUpErr error
	if b.shared != nil && (!followsHead || notified || len(batch.Readings) > 0 || len(requests) == 0) {
		catchUpErr = b.catchUp()
	}
	b.announce(batch.Recovered)
	b.announce(placed)
	for _, r := range requests {
		switch {
		case r.reading == nil: // it is stored, even if this node has fallen behind
			r.done <- err
		case len(r.reading.First) == 0: // a known phone can resume even while the disk is full
			r.done <- catchUpErr
		default:
			r.done <- cmp.Or(err, catchUpErr)
		}
	}
	return cmp.Or(err, catchUpErr)
}

func newBatch(requests []*request) *Batch {
	batch := &Batch{Now: time.Now()}
	for _, r := range requests {
		switch {
		case r.publication != nil:
			batch.Publications = append(batch.Publications, r.publication)
		case r.reading != nil:
			batch.Readings = append(batch.Readings, r.reading)
		case r.removals != nil:
			batch.Removals = append(batch.Removals, r.removals...)
		case r.pushErasure != nil:
			batch.PushErasures = append(batch.PushErasures, r.pushErasure...)
		default:
			batch.Erasures = append(batch.Erasures, r.erasure)
		}
	}
	return batch
}

func (b *Broker) announce(publications []*Publication) {
	for _, committed := range b.watchers {
		for _, p := range publications {
			committed(p)
		}
	}
}

func (b *Broker) fanOut(publications []*Publication) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.head = b.store.Head()
	for _, p := range publications {
		b.offer(p.Message)
	}
}

// offer needs b.mu.
func (b *Broker) offer(m *Message) {
	for i := b.interests[m.Topic]; i != nil; i = i.next {
		i.subscription.offer(m)
	}
}
