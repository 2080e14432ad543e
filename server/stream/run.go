package stream

import (
	"errors"
	"sync"
	"time"

	"github.com/tacet-push/tacet/broker"
)

// A run gathers events in a borrowed buffer, and sends them in few writes.
type run struct {
	format Format
	grant  Grant
	send   func(*[]byte) error
	buffer *[]byte
	sent   bool

	dialogue Dialogue // if set, it words the messages
}

var errRevoked = errors.New("the reader no longer has access")

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func newRun(format Format, grant Grant, send func(*[]byte) error) run {
	return run{format: format, grant: grant, send: send, buffer: buffers.Get().(*[]byte)}
}

func (r *run) add(m *broker.Message) error {
	start := len(*r.buffer)
	if r.dialogue == nil {
		*r.buffer = r.format.appendEvent(*r.buffer, m)
	} else if text := r.dialogue.AppendMessage(*r.buffer, m); len(text) > start {
		*r.buffer = endFrame(text, start, opText)
	}
	if len(*r.buffer) < pieceSize {
		return nil
	}
	return r.flush()
}

func (r *run) addFrame(opcode byte, payload []byte) {
	*r.buffer = appendFrame(*r.buffer, opcode, payload)
}

// used reports whether anything has been added.
func (r *run) used() bool { return r.sent || len(*r.buffer) > 0 }

// flush asks the grant before every write, since a slow client can make a run last for hours.
func (r *run) flush() error {
	if len(*r.buffer) == 0 {
		return nil
	}
	if hasExpired(r.grant) || !r.grant.Holds() {
		return errRevoked
	}
	err := r.send(r.buffer)
	*r.buffer, r.sent = (*r.buffer)[:0], true
	return err
}

func hasExpired(g Grant) bool {
	expires := g.Expires()
	return !expires.IsZero() && !time.Now().Before(expires)
}

func (r *run) release() {
	if cap(*r.buffer) <= 2*pieceSize {
		*r.buffer = (*r.buffer)[:0]
		buffers.Put(r.buffer)
	}
}
