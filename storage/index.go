package storage

import (
	"cmp"
	"math"
	"slices"

	"github.com/tacet-push/tacet/broker"
)

// An entry is what memory holds of a stored message: 32 bytes.
type entry struct {
	seq           broker.Seq
	label         uint64 // of its Once or Replaces key; 0 for none
	time, expires uint32 // Unix seconds
	size          uint32 // sealed
	sender        broker.Sender
	push          bool
	class         class
}

func seconds(unix int64) uint32 { return uint32(min(max(unix, 0), math.MaxUint32)) }

func (e entry) expired(now int64) bool { return now >= int64(e.expires) }

// entries are one topic's messages in order. A published slice is appended to
// but never changed, so readers use it without a lock.
type entries []entry

// labelWindow is how far back a retry or a replacement is recognised.
const labelWindow = 4096

// recent returns the index of the entry with this label, or -1.
func (es entries) recent(label uint64) int {
	for i := len(es) - 1; i >= max(0, len(es)-labelWindow); i-- {
		if es[i].label == label {
			return i
		}
	}
	return -1
}

// upTo counts the entries at or before a place.
func (es entries) upTo(seq broker.Seq) int {
	n, _ := slices.BinarySearchFunc(es, seq+1, func(e entry, seq broker.Seq) int { return cmp.Compare(e.seq, seq) })
	return n
}

// split returns the entries that match and those that do not. If any match,
// neither result shares memory with es.
func (es entries) split(match func(entry) bool) (matching, rest entries) {
	if !slices.ContainsFunc(es, match) {
		return nil, es
	}
	for _, e := range es {
		if match(e) {
			matching = append(matching, e)
		} else {
			rest = append(rest, e)
		}
	}
	return matching, rest
}
