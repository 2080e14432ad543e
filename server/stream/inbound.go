package stream

import (
	"errors"
	"os"
	"time"

	"github.com/tacet-push/tacet/internal/sys/readiness"
)

// readLinger is how long the reader waits before it hands the socket back to the
// watcher, if nothing has come after all, or only a part of a TLS record.
const readLinger = 10 * time.Millisecond

// watch sees to it that the connection is read: for pings, pongs and its end.
func (s *stream[G]) watch() {
	drained := s.drained()
	notifier, notifies := s.socket().(readiness.Notifier)
	s.mu.Lock()
	if !s.ended {
		s.watched = s.hub.watcher.Watch(s.socket(), s)
		s.mayRest = s.watched != 0 || notifies
	}
	s.mu.Unlock()
	if !s.mayRest || !drained {
		s.Readable()
	} else if notifies {
		notifier.NotifyOnce(s)
	}
}

// Readable starts the reader.
func (s *stream[G]) Readable() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.reading && !s.ended {
		s.reading = true
		s.hub.running.Go(s.read)
	}
}

// read returns when the connection ends or, if it is watched, falls quiet.
func (s *stream[G]) read() {
	size := readSize
	if s.talk != nil {
		size = dialogueReadSize
	}
	buffer := make([]byte, size)
	for {
		if s.mayRest {
			_ = s.conn.SetReadDeadline(time.Now().Add(readLinger))
		}
		n, err := s.conn.Read(buffer)
		if s.format == WebSocket {
			s.received(buffer[:n])
		}
		switch {
		case err != nil && !errors.Is(err, os.ErrDeadlineExceeded):
			s.end(EndClient)
			return
		case s.mayRest && n < len(buffer) && (s.drained() || err != nil):
			if s.watchAgain() != nil {
				s.end(EndClient)
			}
			return
		}
	}
}

// received takes a dialogue's messages before the frames that came with them, so that
// a client which closes at once still gets its answers.
func (s *stream[G]) received(data []byte) {
	var frames []frame
	fault := s.decoder.decode(data, func(f frame) { frames = append(frames, f) })
	if messages := s.decoder.takeMessages(); messages != nil {
		s.hear(messages)
	}
	for _, f := range frames {
		s.heard(f)
	}
	switch {
	case fault == statusNone:
	case s.talk != nil:
		s.end(EndProtocol) // Sunup would not notice a close frame for minutes
	default:
		s.answer(&reply{opClose, fault.payload(), EndProtocol})
	}
}

func (s *stream[G]) watchAgain() error {
	_ = s.conn.SetReadDeadline(time.Time{}) // or its timer would wake the process for nothing
	if notifier, ok := s.socket().(readiness.Notifier); ok {
		defer notifier.NotifyOnce(s) // which may need the lock
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reading = false
	if s.ended || s.watched == 0 {
		return nil
	}
	return s.hub.watcher.Again(s.watched)
}

// A reply is a control frame that the pump owes the client.
type reply struct {
	opcode  byte
	payload []byte
	end     End // why the stream then ends, if it does
}

// heard takes any frame as a sign of life.
func (s *stream[G]) heard(f frame) {
	s.mu.Lock()
	s.pingSent = time.Time{}
	receipts := s.receipts
	s.mu.Unlock()
	switch {
	case f.opcode == opClose:
		s.answer(&reply{opClose, f.status().payload(), EndClient})
	case f.opcode == opPing:
		s.answer(&reply{opcode: opPong, payload: f.payload})
	case f.opcode == opPong && receipts != nil:
		receipts.answered(f.payload)
	}
}

// answer replaces a pong that is still owed, as the RFC allows.
func (s *stream[G]) answer(r *reply) {
	s.mu.Lock()
	s.reply = r
	s.mu.Unlock()
	s.Wake()
}
