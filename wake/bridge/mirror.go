package bridge

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tacet-push/tacet/internal/records"
)

// A mirror is the table of bindings in memory. Only apply changes it.
type mirror struct {
	size atomic.Int64

	mu           sync.RWMutex
	byKey        map[records.Key]*binding
	byTag        map[records.Key][]*binding
	byOwner      map[string]int
	byCapability map[digest]int
}

func newMirror() mirror {
	return mirror{
		byKey: make(map[records.Key]*binding), byTag: make(map[records.Key][]*binding),
		byOwner: make(map[string]int), byCapability: make(map[digest]int),
	}
}

func (m *mirror) apply(c records.Change) {
	bound := &binding{key: c.Key}
	if c.Value != nil && json.Unmarshal(c.Value, bound) != nil {
		bound.Expires = 0 // so the next sweep erases it
	}
	bound.digest = sha256.Sum256(bound.Capability[:])

	m.mu.Lock()
	defer m.mu.Unlock()
	if old := m.byKey[c.Key]; old != nil {
		delete(m.byKey, c.Key)
		if m.byTag[old.Tag] = slices.DeleteFunc(m.byTag[old.Tag], func(b *binding) bool { return b == old }); len(m.byTag[old.Tag]) == 0 {
			delete(m.byTag, old.Tag)
		}
		countDown(m.byOwner, old.User)
		countDown(m.byCapability, old.digest)
	}
	if c.Value != nil {
		m.byKey[c.Key] = bound
		m.byTag[bound.Tag] = append(m.byTag[bound.Tag], bound)
		m.byOwner[bound.User]++
		m.byCapability[bound.digest]++
	}
	m.size.Store(int64(len(m.byKey)))
}

func countDown[K comparable](counts map[K]int, key K) {
	counts[key]--
	if counts[key] == 0 {
		delete(counts, key)
	}
}

func (m *mirror) has(tag records.Key) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.byTag[tag]) > 0
}

func (m *mirror) of(tag records.Key) []*binding {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Clone(m.byTag[tag])
}

func (m *mirror) all() []*binding {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Values(m.byKey))
}

// holds reports whether a capability is still bound to any topic.
func (m *mirror) holds(capability digest) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.byCapability[capability] > 0
}

// hasRoomFor always allows a renewal.
func (m *mirror) hasRoomFor(bound *binding) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	siblings := 0
	for _, other := range m.byTag[bound.Tag] {
		if other.User == bound.User {
			siblings++
		}
	}
	return m.byKey[bound.key] != nil || len(m.byKey) < maxBindings && m.byOwner[bound.User] < maxPerOwner && siblings < maxPerTopic
}
