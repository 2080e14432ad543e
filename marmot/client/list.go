package client

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

// mostPerLeaf bounds what one member can make the others keep. The newest stay,
// which gives the same result in any order.
const mostPerLeaf = 16

// A List is one group's tokens, under marmot-push-v1. Lists that have had the
// same messages and have the same leaves are equal, whatever the order was.
//
// It is not safe for concurrent use. To keep one, store its Snapshot and Apply
// that to a new list.
type List struct {
	// Legacy also accepts the two older forms of signature. Set it only for a
	// group that does not require Marmot's component 0x8009.
	Legacy bool

	group   []byte
	records map[Leaf][]record // oldest first; every current leaf has a key
}

// NewList returns an empty list for the MLS group with this ID and these leaves.
func NewList(group []byte, leaves []Leaf) *List {
	l := &List{group: slices.Clone(group)}
	l.SetLeaves(leaves)
	return l
}

// SetLeaves must follow each commit. It drops all of a leaf that has left.
func (l *List) SetLeaves(leaves []Leaf) {
	kept := make(map[Leaf][]record, len(leaves))
	for _, leaf := range leaves {
		kept[leaf] = l.records[leaf]
	}
	l.records = kept
}

// Tokens returns those of every leaf but the sender's.
func (l *List) Tokens(sender Leaf) (tokens []Token) {
	for _, r := range l.all() {
		if !r.isRemoval() && r.owner() != sender {
			tokens = append(tokens, r.token())
		}
	}
	return tokens
}

// Register adds or replaces a token of the caller's own leaf, and returns the
// message that tells the group.
func (l *List) Register(own Leaf, t Token, sign Signer) (Message, error) {
	if t.Server.Dialect != PushV1 || !t.isWhole() {
		return Message{}, errors.New("a list takes only tokens of marmot-push-v1")
	}
	return l.write(KindUpdate, own, t, sign)
}

// Remove withdraws such a token, and returns the message that tells the group.
// Whoever kept a copy can still use it.
func (l *List) Remove(own Leaf, t Token, sign Signer) (Message, error) {
	t.Server.Relay, t.Sealed = "", nil
	return l.write(KindRemoval, own, t, sign)
}

func (l *List) write(kind int, own Leaf, t Token, sign Signer) (Message, error) {
	r := record{
		Member: own.Member, Leaf: own.Index, Platform: t.Platform, Fingerprint: t.Fingerprint,
		Server: t.Server.Key, Relay: t.Server.Relay, Sealed: slices.Clone(t.Sealed), Millis: uint64(time.Now().UnixMilli()),
	}
	for _, earlier := range l.records[own] { // it must win even if the clock has stood still or gone back
		r.Millis = max(r.Millis, earlier.Millis+1)
	}
	r, err := r.checked()
	if err == nil {
		r.Sig, err = sign(r.proof(kindProof, l.group))
	}
	if err == nil {
		err = l.admit(r)
	}
	if err != nil {
		return Message{}, fmt.Errorf("the record: %w", err)
	}
	return encode(kind, []record{r}, nil), nil
}

// Apply takes a message from the group, whoever sent it. The error names what was
// skipped; the rest is applied, and the MLS message stays valid.
func (l *List) Apply(m Message) error {
	entries, _, err := decode(m)
	for i, entry := range entries {
		r, fault := parseRecord(entry, m.Kind == KindRemoval)
		if fault == nil {
			fault = l.admit(r)
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("entry %d: %w", i+1, fault))
		}
	}
	return err
}

// admit keeps a record unless a later one is known. A removal is kept too, so
// that a stale list cannot bring its token back.
func (l *List) admit(r record) error {
	held, current := l.records[r.owner()]
	if !current {
		return errors.New("its leaf is not in the group")
	}
	r.digest = r.digestIn(l.group)
	if i := slices.IndexFunc(held, r.rivals); i >= 0 && held[i].compare(r) >= 0 {
		return nil
	}
	if !l.isSigned(r) {
		return errors.New("its owner did not sign it for this group")
	}
	held = append(slices.DeleteFunc(held, r.rivals), r)
	slices.SortFunc(held, record.compare)
	l.records[r.owner()] = slices.Delete(held, 0, max(0, len(held)-mostPerLeaf))
	return nil
}

func (l *List) isSigned(r record) bool {
	signed := func(kind int) bool { return nostr.Signed(r.Member, r.proof(kind, l.group).ID, r.Sig) }
	return signed(kindProof) || l.Legacy && (signed(kindLegacyProof) || nostr.Signed(r.Member, r.digest, r.Sig))
}

func (l *List) all() []record {
	all := slices.Concat(slices.Collect(maps.Values(l.records))...)
	slices.SortFunc(all, record.compare)
	return all
}
