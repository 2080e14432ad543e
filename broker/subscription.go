package broker

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// A subscription overflows once its queue is past both of these, so that a few
// very large messages do not end it.
const (
	maxQueuedBytes    = 1 << 20
	maxQueuedMessages = 16
	queuedOverhead    = 128 // what a message costs beside its content
)

// ErrOverflow means that a reader fell too far behind. It loses nothing that is
// stored, if it subscribes again from the last ID that it got.
var ErrOverflow = errors.New("the reader is too slow")

// A Query says what a reader wants.
type Query struct {
	Topics    []topic.Name // without repeats
	Endpoints []topic.Name // those of the topics whose pushes this reader gets
	Since     Since
	Peek      bool // it is an onlooker's, and does not count as a read of the endpoints
	Partial   bool // its reader may skip pushes, so its cursor and its answers prove nothing
	Scheduled bool // the replay ends with the messages that are not due yet
}

// A Replay yields the stored messages that come before live delivery.
type Replay = iter.Seq2[*Message, error]

// A Reader is told when its subscription has something for Take. Wake is called
// by the writer, so it must not block or call the broker.
type Reader interface {
	Wake()
}

// A Subscription queues live messages for one reader.
type Subscription struct {
	broker    *Broker
	reader    Reader
	interests []interest // guarded by broker.mu
	provable  []topic.Name

	mu       sync.Mutex
	queue    []*Message
	size     int
	overflow bool
	position Seq
}

// An interest is a subscription's link in one topic's list.
type interest struct {
	topic        topic.Name
	subscription *Subscription
	prev, next   *interest
}

// Poll returns what is stored for the query.
func (b *Broker) Poll(ctx context.Context, q Query) (Replay, error) {
	ranges, _, err := b.prepare(ctx, q)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	head := b.head
	b.mu.Unlock()
	return b.replay(q, ranges, head), nil
}

// HasMessages reports whether anything is stored or scheduled for a topic. It is not a read.
func (b *Broker) HasMessages(name topic.Name) (bool, error) {
	for _, err := range b.replay(Query{Topics: []topic.Name{name}, Since: SinceAll, Scheduled: true}, []Range{{Topic: name, LatestOnly: true}}, b.store.Head()) {
		if err != nil {
			return false, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return true, nil
	}
	return false, nil
}

// Subscribe cuts the order in two at its head: the replay has what came before,
// and the subscription gets all that follows.
func (b *Broker) Subscribe(ctx context.Context, q Query, reader Reader) (*Subscription, Replay, error) {
	ranges, firstRead, err := b.prepare(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	s := &Subscription{broker: b, reader: reader, interests: make([]interest, len(q.Topics))}
	b.mu.Lock()
	head := b.head
	s.position = head
	for n, name := range q.Topics {
		i := &s.interests[n]
		*i = interest{topic: name, subscription: s, next: b.interests[name]}
		if i.next != nil {
			i.next.prev = i
		} else {
			b.learn(name)
		}
		b.interests[name] = i
	}
	b.mu.Unlock()
	s.provable = b.provable(q, firstRead, head)
	return s, b.replay(q, ranges, head), nil
}

func (b *Broker) replay(q Query, ranges []Range, head Seq) Replay {
	parts := []Replay{b.store.Replay(ranges, head, time.Now())}
	if !q.Scheduled || q.Since.kind != sinceID && q.Since.kind != sinceTime {
		return parts[0]
	}
	for _, name := range q.Topics {
		parts = append(parts, b.store.Scheduled(name))
	}
	return func(yield func(*Message, error) bool) {
		for i, part := range parts {
			for m, err := range part {
				if err == nil && i > 0 {
					m.Seq = head + 1
					if m.Time < q.Since.time { // it will come after the head
						continue
					}
				}
				if !yield(m, err) || err != nil {
					return
				}
			}
		}
	}
}

// prepare returns the ranges to replay, and takes the cursor as proof of arrival.
// Every reading goes through the writer,
// so no reader can start while another's first read is moving held pushes. With
// a shared store every reader does, and so starts after all that any node has answered.
func (b *Broker) prepare(ctx context.Context, q Query) (_ []Range, firstRead []topic.Name, _ error) {
	ranges, err := q.Since.ranges(b.store, q.Topics, q.Endpoints)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	reading := &Reading{}
	if q.Since.kind == sinceID && len(ranges) > 0 {
		reading.Cursor, reading.CursorPlace = q.Since.id, ranges[0].After // every range begins at the cursor
	}
	if !q.Peek {
		reading.Endpoints = q.Endpoints
	}
	if len(reading.Endpoints) == 0 && b.shared == nil {
		return ranges, nil, nil
	}
	if err := b.submit(ctx, &request{reading: reading}); err != nil {
		return nil, nil, err
	}
	if q.Since.kind == sinceID && q.proves() && reading.Err == nil {
		for _, name := range q.Endpoints {
			b.store.Arrived(name, reading.CursorPlace)
		}
	}
	released := each(reading.First, Range{After: reading.After, PushesOnly: true})
	return append(ranges, released...), reading.First, reading.Err
}

func (s *Subscription) offer(m *Message) {
	s.mu.Lock()
	if s.overflow {
		s.mu.Unlock()
		return
	}
	s.queue = append(s.queue, m)
	s.size += len(m.encoded) + queuedOverhead
	if s.size > maxQueuedBytes && len(s.queue) > maxQueuedMessages {
		s.queue, s.overflow = nil, true
	}
	news := len(s.queue) <= 1
	s.mu.Unlock()
	if news {
		s.reader.Wake()
	}
}

// Take empties the queue. It never blocks.
func (s *Subscription) Take() ([]*Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.overflow {
		return nil, ErrOverflow
	}
	queue := s.queue
	s.queue, s.size = nil, 0
	if len(queue) > 0 {
		s.position = queue[len(queue)-1].Seq
	}
	return queue, nil
}

// Mark returns an ID from which a reader can resume, once it has had the replay
// and all that Take has returned.
func (s *Subscription) Mark() ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broker.store.Mark(s.position)
}

// MarkBefore returns an ID from which a reader resumes with this message.
func (s *Subscription) MarkBefore(m *Message) ID { return s.broker.store.Mark(m.Seq - 1) }

// Close ends the subscription. Its reader is not woken afterwards.
func (s *Subscription) Close() {
	b := s.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	for n := range s.interests {
		i := &s.interests[n]
		switch {
		case i.prev != nil:
			i.prev.next = i.next
		case i.next != nil:
			b.interests[i.topic] = i.next
		default:
			b.forget(i.topic)
		}
		if i.next != nil {
			i.next.prev = i.prev
		}
	}
	s.interests = nil
}
