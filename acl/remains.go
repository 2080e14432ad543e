package acl

import (
	"crypto/rand"
	"errors"
	"slices"

	"github.com/tacet-push/tacet/internal/topic"
)

// Remains are what a removed user left in the other stores, which a command may
// not even have open. So the write that removes a user also stores a stand-in: a
// User without a login, which holds the reservations and endpoints until a server
// has erased what is in them. The user's name is free at once.
type Remains struct {
	Endpoints []topic.Tag `json:"endpoints,omitempty"`
}

func (u *User) standsIn() bool { return u != nil && u.Remains != nil }

// An Eraser erases all that is stored for some topics, and the pushes of some endpoints.
type Eraser func([]topic.Name, []topic.Tag) error

// remove is the one way in which a user goes.
func (e *edit) remove(name string) {
	e.leaveRemains(name)
	e.drop(name)
}

func (e *edit) leaveRemains(name string) {
	reservations, endpoints := e.get(name).Reservations, e.owned(ownedBy(name))
	if len(reservations)+len(endpoints) > 0 {
		e.put(&User{Name: "removed:" + rand.Text(), Role: RoleUser, Reservations: reservations, Remains: &Remains{endpoints}})
	}
}

// EraseWith gives a server's manager the means to finish removals. It must come
// before the manager is shared.
func (m *Manager) EraseWith(erase Eraser) { m.erase = erase }

// removing is change for an edit that may remove users.
func (m *Manager) removing(do func(*edit) error) error {
	if err := m.change(do); err != nil {
		return err
	}
	_ = m.EraseRemains() // the removal stands; the server tries again, and reports a failure
	return nil
}

// EraseRemains erases what removed users have left, whichever process removed
// them, and only then frees their topics and endpoints.
func (m *Manager) EraseRemains() (err error) {
	if m.erase == nil {
		return nil
	}
	for _, name := range m.Snapshot().standIns {
		err = errors.Join(err, m.eraseRemains(name))
	}
	return err
}

func (m *Manager) eraseRemains(name string) error {
	m.erasing.Lock()
	defer m.erasing.Unlock()
	// If another node has finished, the topics may have a new owner.
	if err := m.Refresh(); err != nil {
		return err
	}
	standIn := m.Snapshot().User(name)
	if standIn == nil {
		return nil
	}
	var topics []topic.Name
	for _, r := range standIn.Reservations {
		topics = append(topics, r.Topic)
	}
	if err := m.erase(topics, standIn.Remains.Endpoints); err != nil {
		return err
	}
	return m.change(func(e *edit) error {
		e.drop(name)
		return nil
	})
}

// awaitsErasure reports whether a topic is held by a removed user's stand-in.
func (s *Snapshot) awaitsErasure(name topic.Name) bool {
	return slices.Contains(s.standIns, s.reserved.Get(name).owner)
}
