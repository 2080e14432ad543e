package records

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// A Mirror is a table's records in memory, decoded. Give its Apply to Table.Follow.
type Mirror[T any] struct {
	// Decode returns false for a record that is to be left out. It never sees a removal.
	Decode func(Change) (T, bool)
	// Index, if set, keeps the owner's other ways to find records. It is called with
	// +1 for a record that comes and -1 for one that goes, while the mirror is locked.
	Index func(record T, change int)

	sync.RWMutex // to read what Index keeps, hold RLock, and call no other method meanwhile
	byKey        map[Key]T
	size         atomic.Int64
}

// Apply is the only way in which a mirror changes.
func (m *Mirror[T]) Apply(c Change) {
	var record T
	var present bool
	if c.Value != nil {
		record, present = m.Decode(c)
	}
	m.Lock()
	defer m.Unlock()
	if m.byKey == nil {
		m.byKey = make(map[Key]T)
	}
	if old, had := m.byKey[c.Key]; had && m.Index != nil {
		m.Index(old, -1)
	}
	delete(m.byKey, c.Key)
	if present {
		m.byKey[c.Key] = record
		if m.Index != nil {
			m.Index(record, +1)
		}
	}
	m.size.Store(int64(len(m.byKey)))
}

// Len returns the number of records, and takes no lock.
func (m *Mirror[T]) Len() int64 { return m.size.Load() }

// Get returns a record, or the zero T.
func (m *Mirror[T]) Get(key Key) T {
	m.RLock()
	defer m.RUnlock()
	return m.byKey[key]
}

// All returns the records, in no order.
func (m *Mirror[T]) All() []T { return m.Where(func(T) bool { return true }) }

// Where returns the records that match, in no order.
func (m *Mirror[T]) Where(match func(T) bool) (found []T) {
	m.RLock()
	defer m.RUnlock()
	for _, record := range m.byKey {
		if match(record) {
			found = append(found, record)
		}
	}
	return found
}

// Counts is an index that says how many records have each value.
type Counts[K comparable] map[K]int

// Add changes a count, and forgets one that reaches zero.
func (c Counts[K]) Add(value K, change int) {
	c[value] += change
	if c[value] == 0 {
		delete(c, value)
	}
}

// Groups is an index that says which records have each value.
type Groups[K, T comparable] map[K]Counts[T]

// Add puts a record into a value's group with +1, and takes it out with -1.
func (g Groups[K, T]) Add(value K, record T, change int) {
	if g[value] == nil {
		g[value] = make(Counts[T])
	}
	g[value].Add(record, change)
	if len(g[value]) == 0 {
		delete(g, value)
	}
}

// Of returns the records that have any of the values, each once and in no order.
func (g Groups[K, T]) Of(values ...K) []T {
	if len(values) == 1 {
		return slices.Collect(maps.Keys(g[values[0]]))
	}
	all := make(Counts[T])
	for _, value := range values {
		maps.Copy(all, g[value])
	}
	return slices.Collect(maps.Keys(all))
}
