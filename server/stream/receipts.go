package stream

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// receiptInterval is the least time between two pings that follow pushes. The first goes
// out with its push, and the next comes while a phone's radio is still awake.
const receiptInterval = 5 * time.Second

// notePush remembers to ask whether a push has arrived. Only a WebSocket can answer.
func (s *stream[G]) notePush(m *broker.Message) {
	asks := s.hub.options.Asks
	if s.format == WebSocket && (s.subscription.Proves(m) || asks != nil && asks(s.grant, m)) {
		s.unproven = true
	}
}

// askForReceipt adds a ping after all that has been sent.
func (s *stream[G]) askForReceipt(out *run, now time.Time) {
	s.mu.Lock()
	if s.receipts == nil {
		s.receipts = &receipts{confirm: s.confirmed}
	}
	s.mu.Unlock()
	s.unproven, s.nextReceipt = false, now.Add(receiptInterval)
	out.addFrame(opPing, s.receipts.ask(s.subscription.Position()))
}

func (s *stream[G]) confirmed(through broker.Seq) {
	if s.confirm != nil {
		s.confirm(through)
	}
	if answered := s.hub.options.Answered; answered != nil {
		answered(s.grant, through)
	}
	receives := s.hub.options.Receives
	s.subscription.Arrived(through, func(endpoint topic.Name) bool { return receives == nil || receives(s.grant, endpoint) })
}

// receipts follow a WebSocket's messages with numbered pings. A pong that echoes
// one shows that the client has read all that came before it.
type receipts struct {
	confirm func(broker.Seq)

	mu     sync.Mutex
	pings  uint64
	places [32]broker.Seq // of the latest pings, by their numbers
}

// ask returns the payload of a ping that follows a message. It is a count, since the
// message's own sequence number would show how many messages other topics have.
func (r *receipts) ask(after broker.Seq) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pings++
	r.places[r.pings%uint64(len(r.places))] = after
	return binary.BigEndian.AppendUint64(nil, r.pings)
}

// answered ignores a pong that belongs to no recent ping.
func (r *receipts) answered(payload []byte) {
	if len(payload) != 8 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if n, kept := binary.BigEndian.Uint64(payload), uint64(len(r.places)); 0 < n && n <= r.pings && r.pings-n < kept {
		r.confirm(r.places[n%kept])
	}
}
