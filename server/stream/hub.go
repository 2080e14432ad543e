// Package stream delivers messages over JSON, SSE, raw and WebSocket
// connections, which phones hold open all day.
//
// An idle stream is a socket, a timer and a subscription. Its HTTP handler has
// returned, and it borrows a goroutine and a buffer only while there is
// something to write or to read.
//
// It is not meant for new use outside this module.
package stream

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/sys/readiness"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Grant is the server's say in one stream, for as long as it lasts.
type Grant interface {
	// Topics returns the list of topics as the client wrote it.
	Topics() string
	// Wants reports whether a message is to be sent.
	Wants(*broker.Message) bool
	// Holds reports whether the client still has access.
	Holds() bool
	// Expires returns when access runs out by itself, or the zero time.
	Expires() time.Time
}

// A Request is a read that the server has admitted.
type Request[G Grant] struct {
	Format Format
	Query  broker.Query
	Poll   bool
	Grant  G
	Meter  func(bytes int) // if set, it is told what a poll over HTTP sends

	// Confirm, if set, has a WebSocket's live messages followed by a ping. It is told
	// up to which place the client has answered, one call at a time, and must not wait.
	Confirm func(broker.Seq)
}

// Options are the same for all streams.
type Options[G Grant] struct {
	Keepalive, WebSocketKeepalive time.Duration

	// Ended is called once for each request for which Serve returned nil. The
	// reason is empty for a poll that was sent whole.
	Ended func(G, End)

	// Accounts, if set, names those under which ReviewAccounts finds a stream. They must never change.
	Accounts func(G) []string

	// Receives, if set, reports whether an endpoint's pushes still go to a stream.
	// If not, its answers are no proof that they have arrived.
	Receives func(G, topic.Name) bool

	// Asks, if set, reports whether a WebSocket is to confirm a message that is no push.
	// Answered is told up to which place one has confirmed anything, and must not wait.
	Asks     func(G, *broker.Message) bool
	Answered func(G, broker.Seq)
}

// A forgetfulPath is the local address of a connection that needs keepalives sooner, as one in the tunnel does.
type forgetfulPath interface{ MaxSilence() time.Duration }

func maxSilenceOf(r *http.Request) time.Duration {
	if path, ok := r.Context().Value(http.LocalAddrContextKey).(forgetfulPath); ok {
		return path.MaxSilence()
	}
	return 0
}

// A Hub owns the open streams.
type Hub[G Grant] struct {
	broker  *broker.Broker
	options Options[G]
	started time.Time
	watcher readiness.Watcher
	ready   readyQueue[G]
	running sync.WaitGroup // every goroutine that works for a stream or a WebSocket poll
	closed  context.Context
	cancel  context.CancelFunc

	mu        sync.Mutex
	streams   map[*stream[G]]struct{} // nil once closed
	byAccount records.Groups[string, *stream[G]]
}

// NewHub returns a hub, which must be closed.
func NewHub[G Grant](b *broker.Broker, options Options[G]) *Hub[G] {
	h := &Hub[G]{broker: b, options: options, started: time.Now(), streams: make(map[*stream[G]]struct{})}
	h.byAccount = make(records.Groups[string, *stream[G]])
	h.closed, h.cancel = context.WithCancel(context.Background())
	return h
}

// Serve answers a read. It returns an error only while that can still be the
// answer; after that, a failure drops the connection.
func (h *Hub[G]) Serve(w http.ResponseWriter, r *http.Request, req Request[G]) error {
	if req.Poll {
		return h.poll(w, r, req)
	}
	s := &stream[G]{hub: h, grant: req.Grant, confirm: req.Confirm, maxSilence: maxSilenceOf(r), pumping: true}
	subscription, replay, err := h.broker.Subscribe(r.Context(), req.Query, s)
	if err != nil {
		return err
	}
	s.subscription = subscription
	if s.wire, err = takeOver(w, r, req.Format); err != nil {
		subscription.Close()
		return err
	}
	s.start(replay)
	return nil
}

// add counts the calling goroutine as running, unless the hub is closed.
func (h *Hub[G]) add(s *stream[G]) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.streams == nil {
		return false
	}
	h.streams[s] = struct{}{}
	h.index(s, +1)
	h.running.Add(1)
	return true
}

// adopt makes Close drop a poll's connection, and wait for the call of release. The
// HTTP server no longer knows of a connection that was taken over.
func (h *Hub[G]) adopt(c wire) (release func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.streams == nil {
		c.drop()
		return func() {}
	}
	h.running.Add(1)
	stop := context.AfterFunc(h.closed, c.drop)
	return func() {
		stop()
		c.drop()
		h.running.Done()
	}
}

func (h *Hub[G]) remove(s *stream[G]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, added := h.streams[s]; added {
		delete(h.streams, s)
		h.index(s, -1)
	}
}

// index needs h.mu.
func (h *Hub[G]) index(s *stream[G], change int) {
	if h.options.Accounts != nil {
		for _, name := range h.options.Accounts(s.grant) {
			h.byAccount.Add(name, s, change)
		}
	}
}

func (h *Hub[G]) open() []*stream[G] {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.streams))
}

// Len returns the number of open streams.
func (h *Hub[G]) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.streams)
}

// Grants returns the grant of each open stream.
func (h *Hub[G]) Grants() (grants []G) {
	for _, s := range h.open() {
		grants = append(grants, s.grant)
	}
	return grants
}

// Review ends every stream whose grant no longer holds.
func (h *Hub[G]) Review() { h.ReviewIf(func(G) bool { return true }) }

// ReviewIf is Review for the streams that pass a cheaper test first.
func (h *Hub[G]) ReviewIf(affected func(G) bool) { review(h.open(), affected) }

// ReviewAccounts is ReviewIf for the streams of some accounts. Those of others cost it nothing.
func (h *Hub[G]) ReviewAccounts(names []string, affected func(G) bool) {
	h.mu.Lock()
	streams := h.byAccount.Of(names...)
	h.mu.Unlock()
	review(streams, affected)
}

func review[G Grant](streams []*stream[G], affected func(G) bool) {
	for _, s := range streams {
		if affected(s.grant) && !s.grant.Holds() {
			s.end(EndRevoked)
		}
	}
}

// Shed ends the streams that are open now, evenly over a time or until ctx is done.
func (h *Hub[G]) Shed(ctx context.Context, over time.Duration) {
	streams, start := h.open(), time.Now()
	for i, s := range streams {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(start.Add(over / time.Duration(len(streams)) * time.Duration(i)))):
			s.end(EndShutdown)
		}
	}
}

// Close ends every stream, and waits for the goroutines that served them.
func (h *Hub[G]) Close() {
	h.mu.Lock()
	streams := h.streams
	h.streams = nil
	h.mu.Unlock()
	h.cancel()
	for s := range streams {
		s.end(EndShutdown)
	}
	h.running.Wait()
	h.watcher.Close()
}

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
