package stream

import "sync"

// A readyQueue starts pumps in turn: each starts the next, and then does its own
// work. So a message for thousands of streams does not flood the scheduler and
// hold up the broker, and a pump that blocks holds up nobody.
type readyQueue[G Grant] struct {
	mu         sync.Mutex
	head, tail *stream[G]
}

// schedule queues a stream that has no pump. It can be in the queue only once.
func (h *Hub[G]) schedule(s *stream[G]) {
	q := &h.ready
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.head == nil {
		q.head = s
		h.running.Go(h.pumpNext)
	} else {
		q.tail.nextReady = s
	}
	q.tail = s
}

func (h *Hub[G]) pumpNext() {
	q := &h.ready
	q.mu.Lock()
	s := q.head
	q.head, s.nextReady = s.nextReady, nil
	if q.head != nil {
		h.running.Go(h.pumpNext)
	} else {
		q.tail = nil
	}
	q.mu.Unlock()
	s.pump()
}
