package acl

import "time"

// An Actor is who makes a change or logs in, and through which door. The zero value is the server itself.
type Actor struct{ Name, Door string }

// An AuditEntry is one line of the audit trail.
type AuditEntry struct {
	Time time.Time
	Actor
	What string
}

// A Journal keeps the audit trail.
type Journal interface {
	// SaveUsers takes the place of the Store's, and describes the changes in the same write.
	SaveUsers(by Actor, changes []UserChange) error
	// NoteLogin is told of each password that is tried for an admin.
	NoteLogin(by Actor, succeeded bool)
	// Note records something else that was done.
	Note(by Actor, what string) error
	// Entries lists the trail, oldest first.
	Entries() ([]AuditEntry, error)
}

// KeepJournal has every change of users go through a journal. Call it before the manager is shared.
func (m *Manager) KeepJournal(j Journal) { m.journal = j }

// Journal returns nil if there is no audit trail.
func (m *Manager) Journal() Journal { return m.journal }

// As returns the same manager, whose changes and logins are put down to an actor.
func (m *Manager) As(actor Actor) *Manager { return &Manager{m.state, actor} }

func (m *Manager) saveUsers(changes []UserChange) error {
	if m.journal != nil {
		return m.journal.SaveUsers(m.actor, changes)
	}
	var changed []*User
	var removed []string
	for _, c := range changes {
		if c.New != nil {
			changed = append(changed, c.New)
		} else {
			removed = append(removed, c.Name())
		}
	}
	return m.store.SaveUsers(changed, removed)
}
