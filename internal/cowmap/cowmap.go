// Package cowmap is a sorted map that is copied on write, so that a new version
// costs what it changes while readers keep the old one and take no lock.
package cowmap

import (
	"iter"

	"github.com/google/btree"
)

// degree trades the nodes that a lookup visits against the bytes that a change copies.
const degree = 8

// A Map may be read by many goroutines, and cloned by one of them, as long as none changes it.
// The zero value is empty, and can only be read.
type Map[K, V any] struct{ tree *btree.BTreeG[entry[K, V]] }

type entry[K, V any] struct {
	key   K
	value V
}

// New returns an empty map, in the order of compare.
func New[K, V any](compare func(a, b K) int) Map[K, V] {
	return Map[K, V]{btree.NewG(degree, func(a, b entry[K, V]) bool { return compare(a.key, b.key) < 0 })}
}

// Clone takes constant time. Changes to either map leave the other as it is.
func (m Map[K, V]) Clone() Map[K, V] { return Map[K, V]{m.tree.Clone()} }

// Get returns a key's value, or the zero V.
func (m Map[K, V]) Get(key K) V {
	var found entry[K, V]
	if m.tree != nil {
		found, _ = m.tree.Get(entry[K, V]{key: key})
	}
	return found.value
}

// Set adds a key, or replaces its value.
func (m Map[K, V]) Set(key K, value V) { m.tree.ReplaceOrInsert(entry[K, V]{key, value}) }

// Delete removes a key, if it is there.
func (m Map[K, V]) Delete(key K) { m.tree.Delete(entry[K, V]{key: key}) }

// All yields the entries in order. The map must not be changed meanwhile.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if m.tree != nil {
			m.tree.Ascend(func(e entry[K, V]) bool { return yield(e.key, e.value) })
		}
	}
}

// Values is All without the keys.
func (m Map[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) { m.All()(func(_ K, value V) bool { return yield(value) }) }
}
