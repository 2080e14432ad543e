// Package recent remembers things for a while, in bounded memory.
package recent

import (
	"sync"
	"time"
)

// A Map forgets an entry when its lifetime is over, or sooner if more than
// limit others have been put since. It is safe for concurrent use.
type Map[K comparable, V any] struct {
	lifetime time.Duration
	limit    int

	mu         sync.Mutex
	young, old map[K]entry[V]
	turned     time.Time // when young was begun
}

type entry[V any] struct {
	value   V
	expires time.Time
}

// New returns an empty map, which never holds more than twice limit entries.
func New[K comparable, V any](lifetime time.Duration, limit int) *Map[K, V] {
	return &Map[K, V]{lifetime: lifetime, limit: limit, young: make(map[K]entry[V]), turned: time.Now()}
}

// Get returns what is remembered under a key.
func (m *Map[K, V]) Get(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.get(key, time.Now())
}

// Put remembers a value for a whole lifetime from now.
func (m *Map[K, V]) Put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.put(key, value, time.Now())
}

// Add is Put for a key that is not remembered, and reports whether it was not.
func (m *Map[K, V]) Add(key K, value V) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	_, known := m.get(key, now)
	if !known {
		m.put(key, value, now)
	}
	return !known
}

func (m *Map[K, V]) get(key K, now time.Time) (value V, _ bool) {
	e, ok := m.young[key]
	if !ok {
		e = m.old[key]
	}
	if !now.Before(e.expires) {
		return value, false
	}
	return e.value, true
}

func (m *Map[K, V]) put(key K, value V, now time.Time) {
	if len(m.young) >= m.limit || now.Sub(m.turned) >= m.lifetime {
		m.young, m.old, m.turned = make(map[K]entry[V]), m.young, now
	}
	m.young[key] = entry[V]{value, now.Add(m.lifetime)}
}
