package acl

import (
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// ownersAtOnce keeps each change of owners short, so that a revocation can come between them.
const ownersAtOnce = 1000

// An Ownership says whose an endpoint is.
type Ownership struct {
	User     string
	LastRead topic.Day
}

// Receives reports whether an endpoint's pushes may go to the caller: it is the
// owner or an admin, or there is no owner yet.
func (m *Manager) Receives(c Caller, endpoint topic.Name) bool {
	owner, owned := m.ownerOf(endpoint)
	return !owned || owner.User == c.Owner() || m.Snapshot().IsAdmin(c)
}

// OfAdmin reports whether the caller's credential is an admin's, even one with a scope.
// Such a caller only looks at endpoints: it neither claims them nor is their first reader.
func (s *Snapshot) OfAdmin(c Caller) bool {
	user := s.User(c.Name())
	return user != nil && user.Role == RoleAdmin
}

func (m *Manager) ownerOf(endpoint topic.Name) (owner Ownership, owned bool) {
	tag := m.store.Tag(endpoint)
	m.ownersMu.RLock()
	defer m.ownersMu.RUnlock()
	if owner, owned = m.owners[tag]; owned {
		return owner, true
	}
	// Asked second, because a removal stores its snapshot before it frees the endpoints.
	owner.User, owned = m.Snapshot().unerased[tag]
	return owner, owned
}

// Tag returns what stands for an endpoint where its name may not be kept.
func (m *Manager) Tag(endpoint topic.Name) topic.Tag { return m.store.Tag(endpoint) }

// Owner returns the name of an endpoint's owner, or "".
func (m *Manager) Owner(endpoint topic.Tag) string {
	m.ownersMu.RLock()
	defer m.ownersMu.RUnlock()
	return m.owners[endpoint].User
}

// Owned returns the endpoints of each user or device that owns any.
func (m *Manager) Owned() map[string][]topic.Tag {
	m.ownersMu.RLock()
	defer m.ownersMu.RUnlock()
	owned := make(map[string][]topic.Tag)
	for tag, owner := range m.owners {
		owned[owner.User] = append(owned[owner.User], tag)
	}
	return owned
}

// CountOwned returns how many endpoints each user or device owns.
func (m *Manager) CountOwned() map[string]int {
	counts := make(map[string]int)
	for name, tags := range m.Owned() {
		counts[name] = len(tags)
	}
	return counts
}

func ownedBy(name string) func(Ownership) bool {
	return func(o Ownership) bool { return o.User == name }
}

// A Claim is a caller's read of an endpoint.
type Claim struct {
	Caller   Caller
	Endpoint topic.Name
}

// Claim gives each endpoint that has no owner to its caller, and keeps alive
// the ownerships that the callers have. Admins and anonymous callers own nothing.
func (m *Manager) Claim(claims ...Claim) error {
	if len(m.newOwners(claims)) == 0 {
		return nil // the usual case waits for no other change
	}
	for some := range slices.Chunk(claims, ownersAtOnce) {
		if err := m.exclusively(func() error { return m.saveOwners(m.newOwners(some), nil) }); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) newOwners(claims []Claim) map[topic.Tag]Ownership {
	snapshot, today := m.Snapshot(), topic.DayOf(time.Now())
	changed := make(map[topic.Tag]Ownership)
	m.ownersMu.RLock()
	defer m.ownersMu.RUnlock()
	for _, claim := range claims {
		c := claim.Caller
		if !c.LoggedIn() || !snapshot.Recognises(c) || snapshot.OfAdmin(c) {
			continue
		}
		tag := m.store.Tag(claim.Endpoint)
		if owner, owned := m.owners[tag]; !owned || owner.User == c.Owner() && owner.LastRead != today {
			changed[tag] = Ownership{User: c.Owner(), LastRead: today}
		}
	}
	return changed
}

// Release frees a user's endpoints for their next readers, and counts them. A removed
// device was kept only for its endpoints, so it is deleted, with the pushes that wait for it.
func (m *Manager) Release(name string) (int, error) {
	switch user, owned := m.Snapshot().User(name), m.CountOwned()[name]; {
	case user == nil && owned == 0:
		return 0, ErrNoUser
	case user.removed():
		return owned, m.RemoveUser(name)
	}
	return m.release(ownedBy(name))
}

// ExpireOwners frees the endpoints that their owners have long stopped reading.
func (m *Manager) ExpireOwners(now time.Time) error {
	oldest := topic.OldestKept(now)
	_, err := m.release(func(o Ownership) bool { return o.LastRead < oldest })
	return err
}

func (m *Manager) release(match func(Ownership) bool) (released int, _ error) {
	var tags []topic.Tag
	if err := m.exclusively(func() error { tags = m.owned(match); return nil }); err != nil {
		return 0, err
	}
	for some := range slices.Chunk(tags, ownersAtOnce) {
		err := m.exclusively(func() error {
			some = slices.DeleteFunc(some, func(tag topic.Tag) bool { return !match(m.owners[tag]) })
			return m.saveOwners(nil, some)
		})
		if err != nil {
			return released, err
		}
		released += len(some)
	}
	return released, nil
}

// The caller of each function below must hold m.changing.

func (m *Manager) owned(match func(Ownership) bool) (tags []topic.Tag) {
	for tag, owner := range m.owners {
		if match(owner) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func (m *Manager) saveOwners(changed map[topic.Tag]Ownership, removed []topic.Tag) error {
	if len(changed)+len(removed) == 0 {
		return nil
	}
	if err := m.store.SaveOwners(changed, removed); err != nil {
		return err
	}
	m.applyOwners(changed, removed)
	return nil
}

func (m *Manager) applyOwners(changed map[topic.Tag]Ownership, removed []topic.Tag) {
	m.ownersMu.Lock()
	defer m.ownersMu.Unlock()
	maps.Copy(m.owners, changed)
	for _, tag := range removed {
		delete(m.owners, tag)
	}
}
