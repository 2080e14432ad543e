package mail

import (
	"context"
	"errors"
	"log/slog"
	"net/mail"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
)

const (
	maxQueued    = 256
	drainTimeout = 3 * time.Second
	reservedFor  = 30 * time.Second // after that, the publish that asked has most likely failed
)

// ErrFull means that a sender has no more room in the queue.
var ErrFull = errors.New("too much mail is waiting")

// A Sender queues letters in memory, and delivers them one at a time.
type Sender struct {
	relay       relay
	from        mail.Address
	retryDelays []time.Duration // before each retry
	sent        metrics.Outcome
	log         *slog.Logger
	wake        chan struct{}

	mu           sync.Mutex
	queue        []queuedLetter // by due time
	reservations []reservation
}

// A reservation is a place in the queue for a letter that is not written yet.
type reservation struct {
	owner, to string
	expires   time.Time
}

// A queuedLetter is a letter that waits for its next try.
type queuedLetter struct {
	owner    string // whose share it takes
	to       string
	wire     []byte
	due      time.Time
	failures int
}

// NewSender returns a sender, for settings that config has checked. It delivers nothing until Run is called.
func NewSender(settings config.Mail, sent metrics.Outcome, log *slog.Logger) *Sender {
	from, _ := mail.ParseAddress(settings.From)
	return &Sender{
		relay:       newRelay(settings.SenderAddr, settings.User, settings.Password),
		from:        *from,
		retryDelays: []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute},
		sent:        sent,
		log:         log.With("tag", "email"),
		wake:        make(chan struct{}, 1),
	}
}

// Len returns the number of letters that wait.
func (s *Sender) Len() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int64(len(s.queue))
}

// Full reports whether the queue has no room for anyone.
func (s *Sender) Full() bool { return s.Len() >= maxQueued }

// Reserve keeps a place for an owner's letter to an address, unless pay fails. An
// owner can have half of the places that the others leave; past that the error is
// ErrFull, and pay is not called.
func (s *Sender) Reserve(owner, to string, pay func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.reservations = slices.DeleteFunc(s.reservations, func(r reservation) bool { return now.After(r.expires) })
	if s.heldBy(owner) >= maxQueued-len(s.queue)-len(s.reservations) {
		return ErrFull
	}
	if err := pay(); err != nil {
		return err
	}
	s.reservations = append(s.reservations, reservation{owner, to, now.Add(reservedFor)})
	return nil
}

func (s *Sender) heldBy(owner string) (places int) {
	for _, p := range s.queue {
		if p.owner == owner {
			places++
		}
	}
	for _, r := range s.reservations {
		if r.owner == owner {
			places++
		}
	}
	return places
}

// Send queues a letter in the place that was reserved for its address. It never
// refuses, even if that has expired.
func (s *Sender) Send(l Letter) {
	now := time.Now()
	p := queuedLetter{to: l.To, wire: l.encode(s.from, now), due: now}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.reservations, func(r reservation) bool { return r.to == l.To }); i >= 0 {
		p.owner = s.reservations[i].owner
		s.reservations = slices.Delete(s.reservations, i, i+1)
	}
	s.put(p)
}

// Run delivers until ctx is done. What still waits then has a few seconds for
// one last try.
func (s *Sender) Run(ctx context.Context) {
	grace, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, cancel) })()

	for ctx.Err() == nil {
		if p, ok := s.take(time.Now()); ok {
			s.try(grace, p)
		} else {
			s.wait(ctx)
		}
	}
	s.drain(grace)
}

func (s *Sender) try(ctx context.Context, p queuedLetter) {
	err := s.relay.deliver(ctx, s.from.Address, p.to, p.wire)
	if err == nil || permanent(err) || p.failures == len(s.retryDelays) {
		s.finish(err)
		return
	}
	s.log.Info("A mail will be tried again", "error", err)
	p.due = time.Now().Add(s.retryDelays[p.failures])
	p.failures++
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(p)
}

func (s *Sender) drain(ctx context.Context) {
	s.mu.Lock()
	left := s.queue
	s.queue = nil
	s.mu.Unlock()
	for _, p := range left {
		s.finish(s.relay.deliver(ctx, s.from.Address, p.to, p.wire))
	}
}

func (s *Sender) finish(err error) {
	s.sent.Count(err)
	if err != nil {
		s.log.Warn("A mail was not sent", "error", err)
	} else {
		s.log.Debug("A mail was sent")
	}
}

// put needs the lock to be held.
func (s *Sender) put(p queuedLetter) {
	at := len(s.queue)
	for at > 0 && s.queue[at-1].due.After(p.due) {
		at--
	}
	s.queue = slices.Insert(s.queue, at, p)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// take removes the first letter if it is due.
func (s *Sender) take(now time.Time) (p queuedLetter, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 || s.queue[0].due.After(now) {
		return p, false
	}
	p = s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	return p, true
}

// wait returns when a letter may be due, or ctx is done.
func (s *Sender) wait(ctx context.Context) {
	var due <-chan time.Time
	s.mu.Lock()
	if len(s.queue) > 0 {
		due = time.After(time.Until(s.queue[0].due))
	}
	s.mu.Unlock()
	select {
	case <-due:
	case <-s.wake:
	case <-ctx.Done():
	}
}
