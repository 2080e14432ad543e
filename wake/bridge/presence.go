package bridge

import (
	"sync"
	"sync/atomic"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Presence is a device's open WebSocket. That alone shows nothing, since a
// suspended iPhone leaves its socket half open.
type Presence struct {
	among     *presences
	keys      []records.Key // of the bindings that it stands in for
	confirmed atomic.Uint64
}

// presences has the newest WebSocket for each binding that a device may make.
type presences struct {
	mu     sync.Mutex
	latest map[records.Key]*Presence
}

// Attend notes a WebSocket that gets every message of some topics, until Leave.
func (b *Bridge) Attend(d Device, topics []topic.Name) *Presence {
	p := &Presence{among: &b.presences}
	for _, name := range topics {
		p.keys = append(p.keys, b.key(d, name))
	}
	b.presences.mu.Lock()
	defer b.presences.mu.Unlock()
	for _, key := range p.keys {
		b.presences.latest[key] = p
	}
	return p
}

// Confirm notes that the device has got all messages up to a place. Calls must not overlap.
func (p *Presence) Confirm(seq broker.Seq) { p.confirmed.Store(max(p.confirmed.Load(), uint64(seq))) }

func (p *Presence) hasGot(seq broker.Seq) bool { return p.confirmed.Load() >= uint64(seq) }

// Leave notes that the WebSocket has closed. It does nothing for nil.
func (p *Presence) Leave() {
	if p == nil {
		return
	}
	p.among.mu.Lock()
	defer p.among.mu.Unlock()
	for _, key := range p.keys {
		if p.among.latest[key] == p {
			delete(p.among.latest, key)
		}
	}
}

func (s *presences) of(key records.Key) *Presence {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest[key]
}
