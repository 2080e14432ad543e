package standin

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const maxRecorded = 100_000

// A Request is one attempt to send a push, and the answer it was given.
type Request struct {
	Target string // the APNs token in hex, or the FCM token, topic or condition
	Header http.Header
	Body   []byte
	Status int // 0 for a stall or a reset
	Reason string
	Field  string    // the field that FCM blamed
	At     time.Time // by the real clock, whatever SetClock was given
}

// A recorder is what both providers offer a test.
type recorder struct {
	clock       atomic.Pointer[func() time.Time]
	connections atomic.Int64

	mu      sync.Mutex
	ring    []Request
	count   int
	arrived chan struct{} // nil while nobody waits
}

// SetClock sets the time by which JWTs and access tokens age.
func (r *recorder) SetClock(now func() time.Time) { r.clock.Store(&now) }

func (r *recorder) now() time.Time {
	if now := r.clock.Load(); now != nil {
		return (*now)()
	}
	return time.Now()
}

// Connections counts the connections accepted so far, closed ones too.
func (r *recorder) Connections() int { return int(r.connections.Load()) }

// Count counts the send requests so far, refused ones too.
func (r *recorder) Count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count
}

// Requests returns the last 100,000 send requests, oldest first.
func (r *recorder) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	oldest := r.count % maxRecorded
	return slices.Concat(r.ring[oldest:], r.ring[:oldest])
}

// Await returns Requests once n have arrived, answered or not. If ctx ends
// first, it returns those there are with the error.
func (r *recorder) Await(ctx context.Context, n int) ([]Request, error) {
	for {
		count, arrived := r.watch()
		if count >= n {
			return r.Requests(), nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return r.Requests(), fmt.Errorf("%d of %d requests arrived: %w", count, n, ctx.Err())
		}
	}
}

func (r *recorder) watch() (count int, arrived <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.arrived == nil {
		r.arrived = make(chan struct{})
	}
	return r.count, r.arrived
}

func (r *recorder) record(target string, header http.Header, body []byte, reply Reply) {
	request := Request{
		Target: target, Header: header.Clone(), Body: body,
		Status: reply.status(), Reason: reply.Reason, Field: reply.BlameField, At: time.Now(),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.ring) < maxRecorded {
		r.ring = append(r.ring, request)
	} else {
		r.ring[r.count%maxRecorded] = request
	}
	r.count++
	if r.arrived != nil {
		close(r.arrived)
		r.arrived = nil
	}
}
