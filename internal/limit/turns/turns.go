// Package turns shares out work that only a few may do at a time, so that one
// sender's backlog does not become everyone's wait.
package turns

import (
	"context"
	"sync"
)

// A Queue lets a few in at a time. Each sender first waits behind its own earlier
// requests, so no sender has more than a roomful ahead of a newcomer.
type Queue[Sender comparable] struct {
	inside    chan struct{}
	maxQueued int

	mu     sync.Mutex
	queued int // waiting or inside
	lanes  map[Sender]*lane
}

// A lane holds one sender's requests.
type lane struct {
	front  chan struct{} // those that are inside, or wait among other senders
	queued int
}

// NewQueue returns a queue with room for so many at a time. Once it holds maxQueued
// requests it takes only senders that have none in it, and at most as many again.
func NewQueue[Sender comparable](room, maxQueued int) *Queue[Sender] {
	return &Queue[Sender]{inside: make(chan struct{}, room), maxQueued: maxQueued, lanes: make(map[Sender]*lane)}
}

// Enter waits for a turn, which lasts until leave is called. It fails at once if the
// queue is full, and otherwise when ctx is done.
func (q *Queue[Sender]) Enter(ctx context.Context, from Sender) (leave func(), ok bool) {
	l := q.join(from)
	if l == nil {
		return nil, false
	}
	if acquire(ctx, l.front) {
		if acquire(ctx, q.inside) {
			return func() { <-q.inside; <-l.front; q.quit(from) }, true
		}
		<-l.front
	}
	q.quit(from)
	return nil, false
}

func acquire(ctx context.Context, places chan<- struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// join returns nil if the queue is full for this sender.
func (q *Queue[Sender]) join(from Sender) *lane {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lanes[from]
	switch {
	case l != nil && q.queued >= q.maxQueued, q.queued >= 2*q.maxQueued:
		return nil
	case l == nil:
		l = &lane{front: make(chan struct{}, cap(q.inside))}
		q.lanes[from] = l
	}
	l.queued++
	q.queued++
	return l
}

func (q *Queue[Sender]) quit(from Sender) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.queued--
	l := q.lanes[from]
	l.queued--
	if l.queued == 0 {
		delete(q.lanes, from)
	}
}
