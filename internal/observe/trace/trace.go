// Package trace lets an admin watch what happens to one topic's messages. It
// keeps nothing but a short queue for each watcher, in memory, and costs one
// atomic load while nobody watches.
package trace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxWatchers = 16
	maxQueued   = 1024
	// Next answers after pollTime even with no news. A watcher that has not come
	// back within abandonedAfter is forgotten.
	pollTime       = 20 * time.Second
	abandonedAfter = 2 * pollTime
)

// A Step is a stage on a message's way.
type Step string

// The steps.
const (
	Accepted Step = "accepted"
	Refused  Step = "refused"
	Stored   Step = "stored"
	Waiting  Step = "waiting"
	Sent     Step = "sent"
	Woken    Step = "wake"
	Withheld Step = "withheld"
	Reader   Step = "reader"
	Skipped  Step = "skipped" // the watcher was too slow for some events
)

// An Event never holds a message's content.
type Event struct {
	Time   time.Time
	Step   Step
	Detail string
}

// A Tracer passes events to those who watch. Its zero value is ready.
type Tracer struct {
	active   atomic.Bool
	mu       sync.Mutex
	watchers map[string]*watcher
}

type watcher struct {
	wants   func(topic.Name) bool
	events  chan Event
	seen    time.Time
	skipped int
}

// Active reports whether anyone watches, so that callers can spare their work.
func (t *Tracer) Active() bool { return t.active.Load() }

// Note tells the watchers of a topic.
func (t *Tracer) Note(name topic.Name, step Step, detail string) {
	if !t.Active() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgetAbandoned()
	for _, w := range t.watchers {
		if !w.wants(name) {
			continue
		}
		select {
		case w.events <- Event{time.Now(), step, detail}:
		default:
			w.skipped++
		}
	}
}

func (t *Tracer) forgetAbandoned() {
	maps.DeleteFunc(t.watchers, func(_ string, w *watcher) bool { return time.Since(w.seen) > abandonedAfter })
	t.active.Store(len(t.watchers) > 0)
}

// Watch returns the handle for Next.
func (t *Tracer) Watch(name topic.Name) (string, error) {
	return t.WatchAll(func(other topic.Name) bool { return other == name })
}

// WatchAll is Watch for every topic that a function wants. It must not call the tracer.
func (t *Tracer) WatchAll(wants func(topic.Name) bool) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgetAbandoned()
	if len(t.watchers) >= maxWatchers {
		return "", fmt.Errorf("%d traces are running already", maxWatchers)
	}
	if t.watchers == nil {
		t.watchers = make(map[string]*watcher)
	}
	handle := rand.Text()
	t.watchers[handle] = &watcher{wants: wants, events: make(chan Event, maxQueued), seen: time.Now()}
	t.active.Store(true)
	return handle, nil
}

// Next returns the events since the last call, and waits a while for the first.
func (t *Tracer) Next(ctx context.Context, handle string) (events []Event, _ error) {
	t.mu.Lock()
	w := t.watchers[handle]
	if w != nil {
		w.seen = time.Now()
	}
	t.mu.Unlock()
	if w == nil {
		return nil, errors.New("the trace has ended")
	}
	select {
	case e := <-w.events:
		events = append(events, e)
	case <-time.After(pollTime):
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for more := true; more; {
		select {
		case e := <-w.events:
			events = append(events, e)
		default:
			more = false
		}
	}
	if w.skipped > 0 {
		events = append(events, Event{time.Now(), Skipped, fmt.Sprint(w.skipped, " events came too fast to show")})
		w.skipped = 0
	}
	return events, nil
}
