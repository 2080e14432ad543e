package sqlite

import (
	"cmp"
	"slices"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// entries are one topic's messages in order. A published slice is appended to
// but never changed, so readers use it without a lock.
type entries []rules.Entry

// recent returns the index of the entry with this label, or -1.
func (es entries) recent(label uint64) int {
	for i := len(es) - 1; i >= max(0, len(es)-rules.LabelWindow); i-- {
		if es[i].Label == label {
			return i
		}
	}
	return -1
}

// upTo counts the entries at or before a place.
func (es entries) upTo(seq broker.Seq) int {
	n, _ := slices.BinarySearchFunc(es, seq+1, func(e rules.Entry, seq broker.Seq) int { return cmp.Compare(e.Seq, seq) })
	return n
}

// split returns the entries that match and those that do not. If any match,
// neither result shares memory with es.
func (es entries) split(match func(rules.Entry) bool) (matching, rest entries) {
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
