package stream

import (
	"encoding/binary"
	"sync"

	"github.com/tacet-push/tacet/broker"
)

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
	if n, kept := binary.BigEndian.Uint64(payload), uint64(len(r.places)); n <= r.pings && r.pings-n < kept {
		r.confirm(r.places[n%kept])
	}
}
