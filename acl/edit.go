package acl

import (
	"bytes"
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/tacet-push/tacet/internal/cowmap"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/topic"
)

// An edit is the next snapshot in the making.
type edit struct {
	old     *Snapshot
	tiers   map[string]*Tier // replace it, never write to it
	changed map[string]*User // nil for one that is removed
	owned   func(func(Ownership) bool) []topic.Tag
}

func (m *Manager) newEdit() *edit {
	old := m.Snapshot()
	return &edit{old: old, tiers: old.tiers, changed: make(map[string]*User), owned: m.owned}
}

// get returns a user as the edit has left it so far, or nil.
func (e *edit) get(name string) *User {
	if user, changed := e.changed[name]; changed {
		return user
	}
	return e.old.User(name)
}

// user returns a user that may be modified. Changes to an unreadable one go nowhere.
func (e *edit) user(name string) (*User, error) {
	user := e.get(name)
	switch {
	case user == nil:
		return nil, ErrNoUser
	case user.Unreadable:
		return user.clone(), ErrUnreadable
	case e.changed[name] == nil:
		e.put(user.clone())
	}
	return e.changed[name], nil
}

func (e *edit) put(user *User)   { e.changed[user.Name] = user }
func (e *edit) drop(name string) { e.changed[name] = nil }

// changes leaves out the users that have come out as they were.
func (e *edit) changes() (changes []UserChange) {
	for _, name := range slices.Sorted(maps.Keys(e.changed)) {
		c := CompareUsers(e.old.User(name), e.changed[name])
		if !c.OnlyTokens || len(c.Tokens) > 0 {
			changes = append(changes, c)
		}
	}
	return changes
}

func emptySnapshot(fallback Permission) *Snapshot {
	empty := &Snapshot{
		fallback: fallback,
		users:    cowmap.New[string, *User](cmp.Compare),
		tokens:   cowmap.New[TokenHash, heldToken](func(a, b TokenHash) int { return bytes.Compare(a[:], b[:]) }),
		reserved: cowmap.New[topic.Name, holding](cmp.Compare),
		peers:    cowmap.New[netip.Addr, string](netip.Addr.Compare),
		peerKeys: cowmap.New[wgkey.Public, string](func(a, b wgkey.Public) int { return bytes.Compare(a[:], b[:]) }),
	}
	return empty.next(nil, nil)
}

// next returns the snapshot that follows, which shares all that has not changed. It needs Manager.changing.
func (s *Snapshot) next(changes []UserChange, tiers map[string]*Tier) *Snapshot {
	next := *s
	next.tiers, next.users, next.tokens, next.reserved = tiers, s.users.Clone(), s.tokens.Clone(), s.reserved.Clone()
	next.peers, next.peerKeys = s.peers.Clone(), s.peerKeys.Clone()
	// In two rounds, since a token, a topic or an address may pass from one user to another.
	for _, c := range changes {
		if c.Old != nil {
			next.forget(c)
		}
	}
	for _, c := range changes {
		if c.New != nil {
			next.learn(c)
		}
	}
	if next.User(Everyone) == nil {
		next.users.Set(Everyone, anonymous())
	}
	next.everyone = next.User(Everyone)
	if slices.ContainsFunc(changes, func(c UserChange) bool { return c.Old.standsIn() || c.New.standsIn() }) {
		next.listRemains(changes)
	}
	return &next
}

func anonymous() *User { return &User{Name: Everyone, Role: RoleAnonymous} }

func (s *Snapshot) forget(c UserChange) {
	if c.New == nil {
		s.users.Delete(c.Old.Name)
	}
	for _, t := range c.Tokens {
		if t.Old != nil {
			s.tokens.Delete(t.Old.Hash)
		}
	}
	if c.OnlyTokens {
		return
	}
	s.count(c.Old, -1)
	for _, r := range c.Old.Reservations {
		if s.reserved.Get(r.Topic).owner == c.Old.Name {
			s.reserved.Delete(r.Topic)
		}
	}
	if c.Old.isPeer() {
		s.peers.Delete(c.Old.Device.Address)
		s.peerKeys.Delete(c.Old.Device.Key)
	}
}

func (s *Snapshot) learn(c UserChange) {
	name := c.New.Name
	s.users.Set(name, c.New)
	for _, t := range c.Tokens {
		if t.New != nil {
			s.tokens.Set(t.New.Hash, heldToken{name, new(*t.New)}) // a copy, or it would keep a whole old list in memory
		}
	}
	if c.OnlyTokens {
		return
	}
	s.count(c.New, +1)
	for _, r := range c.New.Reservations {
		s.reserved.Set(r.Topic, holding{r, name})
	}
	if c.New.isPeer() {
		s.peers.Set(c.New.Device.Address, name)
		s.peerKeys.Set(c.New.Device.Key, name)
	}
}

func (s *Snapshot) count(u *User, step int) {
	if u.removed() {
		s.removed += step
	}
	if u.Unreadable {
		s.unreadable += step
	}
}

// listRemains starts afresh, since stand-ins are few and two of them may hold one endpoint.
func (s *Snapshot) listRemains(changes []UserChange) {
	names := slices.Clone(s.standIns)
	for _, c := range changes {
		names = append(names, c.Name())
	}
	slices.Sort(names)
	s.standIns = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !s.User(name).standsIn() })
	s.unerased = make(map[topic.Tag]string)
	for _, name := range s.standIns {
		for _, tag := range s.User(name).Remains.Endpoints {
			s.unerased[tag] = name
		}
	}
}
