package acl

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/tacet-push/tacet/internal/topic"
)

// A UserChange says how a user differs from its last version, so that stores, the
// audit trail and watchers need not look at the rest.
type UserChange struct {
	Old, New   *User // Old is nil if the user is new, and New if it was removed
	Tokens     []TokenChange
	OnlyTokens bool // all else is as it was
}

// A TokenChange is a token that was added (Old is nil), removed (New is nil) or edited.
type TokenChange struct{ Old, New *TokenRecord }

// Name returns the user's name.
func (c UserChange) Name() string { return cmp.Or(c.New, c.Old).Name }

// Hash returns the token's hash.
func (c TokenChange) Hash() TokenHash { return cmp.Or(c.New, c.Old).Hash }

// CompareUsers works out a change. One of the two may be nil.
func CompareUsers(old, now *User) UserChange {
	before, after := *cmp.Or(old, &User{}), *cmp.Or(now, &User{})
	tokens := compareTokens(before.Tokens, after.Tokens)
	before.Tokens, after.Tokens = nil, nil
	return UserChange{Old: old, New: now, Tokens: tokens, OnlyTokens: reflect.DeepEqual(&before, &after)}
}

// compareTokens is quickest where tokens keep their order, and new ones come last.
func compareTokens(old, now []TokenRecord) (changes []TokenChange) {
	if len(old) > 0 && len(now) >= len(old) && &old[0] == &now[0] { // it was only appended to
		old, now = nil, now[len(old):]
	}
	missing := make(map[TokenHash]*TokenRecord)
	for i := range old {
		if len(now) == 0 || now[0].Hash != old[i].Hash {
			missing[old[i].Hash] = &old[i]
			continue
		}
		if !old[i].equal(&now[0]) {
			changes = append(changes, TokenChange{&old[i], &now[0]})
		}
		now = now[1:]
	}
	for i := range now {
		moved := missing[now[i].Hash]
		delete(missing, now[i].Hash)
		if moved == nil || !moved.equal(&now[i]) {
			changes = append(changes, TokenChange{moved, &now[i]})
		}
	}
	for _, t := range slices.SortedFunc(maps.Values(missing), func(a, b *TokenRecord) int { return cmp.Compare(a.Hint, b.Hint) }) {
		changes = append(changes, TokenChange{Old: t})
	}
	return changes
}

// endsLogins reports whether a caller that was recognised under this name may no longer be.
func (c UserChange) endsLogins() bool {
	switch {
	case c.Old == nil:
		return false
	case c.replaces() || c.Old.Hash != c.New.Hash || c.New.removed():
		return true
	}
	return slices.ContainsFunc(c.Tokens, func(t TokenChange) bool {
		return t.Old != nil && (t.New == nil || t.New.endsBefore(t.Old))
	})
}

// replaces reports whether the name no longer stands for the same user.
func (c UserChange) replaces() bool {
	return c.Old == nil || c.New == nil || c.Old.ID != c.New.ID || c.Old.SyncTopic != c.New.SyncTopic || c.Old.Unreadable != c.New.Unreadable
}

// A Change is the step from one snapshot to the next, as watchers are told of it.
type Change struct {
	Users []UserChange

	now     *Snapshot
	revoked []string
	topics  map[string]topic.Patterns // on which a user's permission may be another now
}

func newChange(now *Snapshot, users []UserChange) *Change {
	c := &Change{Users: users, now: now, topics: make(map[string]topic.Patterns)}
	note := func(name string, pattern topic.Pattern) { c.topics[name] = append(c.topics[name], pattern) }
	for _, u := range users {
		if u.endsLogins() {
			c.revoked = append(c.revoked, u.Name())
		}
		if u.OnlyTokens {
			continue
		}
		before, after := cmp.Or(u.Old, &User{}), cmp.Or(u.New, &User{})
		for r := range inOnlyOne(before.Reservations, after.Reservations) {
			note(Everyone, topic.Pattern(r.Topic))
		}
		if u.replaces() || before.Role != after.Role {
			note(u.Name(), "*")
			continue
		}
		for r := range inOnlyOne(before.Rules, after.Rules) {
			note(u.Name(), r.Pattern)
		}
	}
	return c
}

// inOnlyOne returns what is in one list and not in the other.
func inOnlyOne[T comparable](a, b []T) map[T]int {
	if slices.Equal(a, b) {
		return nil
	}
	surplus := make(map[T]int, len(a))
	for _, item := range a {
		surplus[item]++
	}
	for _, item := range b {
		surplus[item]--
	}
	maps.DeleteFunc(surplus, func(_ T, n int) bool { return n == 0 })
	return surplus
}

// Revoked lists the users and devices of which a login may have ended. A token that
// merely expires makes no change.
func (c *Change) Revoked() []string { return c.revoked }

// Affected lists the users and devices whose callers may have gained or lost access.
// If Everyone is among them, any caller may have.
func (c *Change) Affected() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(c.revoked), maps.Keys(c.topics)))))
}

// Affects reports whether Allows may have another answer now for one of the topics.
// It looks only at the rules that have changed.
func (c *Change) Affects(caller Caller, topics ...topic.Name) bool {
	return !c.now.Recognises(caller) ||
		slices.ContainsFunc(topics, c.topics[caller.Name()].Matches) || slices.ContainsFunc(topics, c.topics[Everyone].Matches)
}
