package stream

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/metrics"
)

// readLinger is how long the reader waits for more before it hands the socket
// back to the watcher. Only a read that comes up empty shows that TLS holds nothing.
const readLinger = 10 * time.Millisecond

// watch sees to it that the connection is read: for pings, pongs and its end.
func (s *stream[G]) watch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	if s.watched = s.hub.watcher.Watch(s.socket(), s); s.watched == 0 {
		s.hub.running.Go(s.read)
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
	buffer := make([]byte, 2*(clientStart+maxShort))
	for {
		if s.watched != 0 {
			_ = s.conn.SetReadDeadline(time.Now().Add(readLinger))
		}
		n, err := s.conn.Read(buffer)
		if s.format == WebSocket && s.receive(buffer[:n]) != nil {
			s.end(metrics.EndProtocol)
			return
		}
		if err != nil {
			if !errors.Is(err, os.ErrDeadlineExceeded) || s.watchAgain() != nil {
				s.end(metrics.EndClient)
			}
			return
		}
	}
}

func (s *stream[G]) watchAgain() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reading = false; s.ended {
		return nil
	}
	return s.hub.watcher.Again(s.watched)
}

func (s *stream[G]) receive(data []byte) error {
	data = append(s.partial, data...)
	for {
		f, length, err := parseFrame(data)
		if length == 0 {
			if s.partial = nil; len(data) > 0 {
				s.partial = slices.Clone(data)
			}
			return err
		}
		s.heard(f)
		data = data[length:]
	}
}

// heard takes any frame as a sign of life, and has the pump answer a ping or a close.
func (s *stream[G]) heard(f frame) {
	if f.opcode == opPong && s.receipts != nil {
		s.receipts.answered(f.payload)
	}
	s.mu.Lock()
	s.pingSent = time.Time{}
	switch {
	case f.opcode == opClose:
		s.reply = &frame{opClose, normalClosure}
	case f.opcode == opPing && (s.reply == nil || s.reply.opcode != opClose):
		s.reply = &frame{opPong, f.payload}
	}
	answer := s.reply != nil
	s.mu.Unlock()
	if answer {
		s.Wake()
	}
}
