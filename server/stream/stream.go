package stream

import (
	"errors"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/sys/readiness"
	"github.com/tacet-push/tacet/internal/topic"
)

// pongGrace is how long after the next keepalive was due a pong may still come.
const pongGrace = 15 * time.Second

// Keepalives are sent on this many ticks in an interval. Waking the process for each
// stream alone would cost more than the keepalives do.
const ticks time.Duration = 64

// A stream is one open connection. At most one goroutine, the pump, writes to
// it at a time, and at most one reads.
type stream[G Grant] struct {
	hub          *Hub[G]
	grant        G
	subscription *broker.Subscription
	confirm      func(broker.Seq) // nil unless every live message is to be confirmed
	maxSilence   time.Duration    // 0 unless its path has a limit
	talk         *talk            // nil unless the stream carries a dialogue
	wire

	nextReady    *stream[G] // the ready queue's
	keepaliveDue time.Time  // the pump's
	nextReceipt  time.Time  // the pump's: the earliest time to ask for one
	unproven     bool       // the pump's: a push has been sent since it last asked
	lastLive     broker.Seq // the pump's
	decoder      decoder    // the reader's

	mu       sync.Mutex
	timer    *time.Timer
	watched  readiness.Socket
	pingSent time.Time // zero unless an answer is awaited
	reply    *reply
	receipts *receipts // nil until the first is asked for
	pumping  bool
	pending  bool // there is news that the pump has not looked at
	reading  bool
	mayRest  bool // the reader is told when there is more; set before it first runs
	ended    bool
}

// start sends the opening and the replay. The caller's goroutine is the first pump.
func (s *stream[G]) start(replay broker.Replay) {
	if !s.hub.add(s) {
		s.end(EndShutdown)
		return
	}
	defer s.hub.running.Done()
	// A review finds the stream only from here on. The opening's write makes up for any that missed it.
	if end := s.open(replay); end != "" {
		s.end(end)
		return
	}
	// Only now, so that a client which has already stopped sending still gets its replay.
	s.watch()
	s.pump()
}

// open marks the place before the first replayed message, so that the ID of the
// open event is a true cursor even if nothing else arrives.
func (s *stream[G]) open(replay broker.Replay) End {
	out := newRun(s.format, s.grant, s.send)
	defer out.release()
	opened := false
	end := sendReplay(&out, replay, func(m *broker.Message) {
		s.notePush(m)
		if !opened {
			s.addEvent(&out, broker.EventOpen, s.subscription.MarkBefore(m))
			opened = true
		}
	})
	if end != "" {
		return end
	}
	if !opened {
		s.addEvent(&out, broker.EventOpen, s.subscription.Mark())
	}
	if s.unproven {
		s.askForReceipt(&out, time.Now())
	}
	err := out.flush()
	s.putOffKeepalive(time.Now())
	return endOf(err)
}

func (s *stream[G]) addEvent(out *run, event broker.Event, id broker.ID) {
	m := broker.NewMessage(topic.Name(s.grant.Topics()), broker.Content{Event: event})
	m.ID, m.Time = id, time.Now().Unix()
	*out.buffer = s.format.appendEvent(*out.buffer, m)
}

// Wake starts the pump, or has it go round once more.
func (s *stream[G]) Wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = true
	if !s.pumping && !s.ended {
		s.pumping = true
		s.hub.schedule(s)
	}
}

func (s *stream[G]) pump() {
	for again := true; again; again = s.rest() {
		if end := s.round(); end != "" {
			s.end(end)
			return
		}
	}
}

// round writes whatever is waiting, and returns why the stream must end, if it must.
func (s *stream[G]) round() End {
	s.mu.Lock()
	reply, pingSent := s.reply, s.pingSent
	s.reply, s.pending = nil, false
	s.mu.Unlock()

	now := time.Now()
	switch {
	case hasExpired(s.grant):
		return EndRevoked
	case !pingSent.IsZero() && !now.Before(s.pongDue(pingSent)):
		return EndSilent
	}

	out := newRun(s.format, s.grant, s.send)
	defer out.release()
	if end := s.addNews(&out); end != "" {
		return end
	}
	if s.confirm != nil && out.used() || s.unproven && !now.Before(s.nextReceipt) {
		s.askForReceipt(&out, now)
	}
	if reply != nil {
		out.addFrame(reply.opcode, reply.payload)
	}
	if out.used() {
		s.putOffKeepalive(now)
	} else if !now.Before(s.keepaliveDue) {
		s.addKeepalive(&out, now)
	}
	if err := out.flush(); err != nil || reply == nil {
		return endOf(err)
	}
	return reply.end
}

func (s *stream[G]) addNews(out *run) End {
	if s.talk != nil {
		return s.addTurns(out)
	}
	return s.addLive(out)
}

// addLive leaves out what a dialogue's earlier subscription has delivered too.
func (s *stream[G]) addLive(out *run) End {
	if s.subscription == nil {
		return ""
	}
	messages, err := s.subscription.Take()
	if err != nil {
		return EndSlow
	}
	for _, m := range messages {
		if m.Seq <= s.lastLive || !s.grant.Wants(m) {
			continue
		}
		s.lastLive = m.Seq
		s.notePush(m)
		if err := out.add(m); err != nil {
			return endOf(err)
		}
	}
	return ""
}

func (s *stream[G]) addKeepalive(out *run, now time.Time) {
	s.keepaliveDue = s.nextKeepalive(now, 0)
	if s.format != WebSocket {
		s.addEvent(out, broker.EventKeepalive, s.subscription.Mark())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pingSent.IsZero() {
		s.pingSent = now
		out.addFrame(opPing, nil)
	}
}

// putOffKeepalive notes that other traffic has done a keepalive's job. The next
// one comes a little early at random, so that streams which connected together,
// or got the same message, fall out of step.
func (s *stream[G]) putOffKeepalive(now time.Time) {
	s.keepaliveDue = s.nextKeepalive(now, rand.N(ticks/4))
}

// nextKeepalive returns the last tick within an interval from now, or one that is some ticks earlier.
func (s *stream[G]) nextKeepalive(now time.Time, early time.Duration) time.Time {
	tick := s.interval() / ticks
	return s.hub.started.Add((now.Sub(s.hub.started)/tick + ticks - early) * tick)
}

func (s *stream[G]) interval() time.Duration {
	interval := s.hub.options.Keepalive
	if s.format == WebSocket {
		interval = s.hub.options.WebSocketKeepalive
	}
	if s.maxSilence > 0 {
		return min(interval, s.maxSilence)
	}
	return interval
}

func (s *stream[G]) pongDue(pingSent time.Time) time.Time {
	return pingSent.Add(s.interval() + pongGrace)
}

// rest ends the pump's turn and aims the one timer at the nearest deadline,
// unless there is news, which it then reports.
func (s *stream[G]) rest() (news bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended || s.pending {
		return !s.ended
	}
	s.pumping = false
	wait := time.Until(s.keepaliveDue)
	if !s.pingSent.IsZero() {
		wait = min(wait, time.Until(s.pongDue(s.pingSent)))
	}
	if s.unproven {
		wait = min(wait, time.Until(s.nextReceipt))
	}
	if expires := s.grant.Expires(); !expires.IsZero() {
		wait = min(wait, time.Until(expires))
	}
	if s.timer == nil {
		s.timer = time.AfterFunc(wait, s.Wake)
	} else {
		s.timer.Reset(wait)
	}
	return false
}

// end may be called from anywhere but Wake, and more than once.
func (s *stream[G]) end(why End) {
	s.mu.Lock()
	if s.ended {
		s.mu.Unlock()
		return
	}
	s.ended = true
	if s.timer != nil {
		s.timer.Stop()
	}
	if s.talk != nil {
		s.talk.stopWaiting()
	}
	s.hub.watcher.Forget(s.watched)
	subscription := s.openSubscription()
	s.mu.Unlock()

	if subscription != nil {
		subscription.Close()
	}
	s.hub.remove(s)
	s.hub.options.Ended(s.grant, why)
	s.drop() // last, so that a client which reconnects at once finds its seat free
}

// openSubscription needs s.mu.
func (s *stream[G]) openSubscription() *broker.Subscription {
	if s.talk != nil {
		return s.talk.latest
	}
	return s.subscription
}

// endOf says why a connection ends after a failed write or read.
func endOf(err error) End {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errRevoked):
		return EndRevoked
	case errors.Is(err, os.ErrDeadlineExceeded):
		return EndSlow
	}
	return EndClient
}
