package acl

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tacet-push/tacet/acl/internal/password"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Store keeps users, tiers and owners. Each change is atomic, and durable on return.
type Store interface {
	Tiers() ([]*Tier, error)
	SaveTiers(changed []*Tier, removed []string) error

	Users() ([]*User, error)
	// SaveUsers writes whole users, and removes others with their ownerships.
	// Of a user's tier it keeps only the code, so that is saved first.
	SaveUsers(changed []*User, removed []string) error

	// Tag returns what stands for an endpoint in its ownership record.
	Tag(topic.Name) topic.Tag
	Owners() (map[topic.Tag]Ownership, error)
	SaveOwners(changed map[topic.Tag]Ownership, removed []topic.Tag) error
}

// A Manager holds the current snapshot, and makes every change to it.
type Manager struct {
	*state
	actor Actor // to whom the audit trail puts its changes down
}

// state is shared by a manager and all that As makes of it.
type state struct {
	store     Store   // nil without access control
	journal   Journal // nil without an audit trail
	snapshot  atomic.Pointer[Snapshot]
	passwords *password.Checker

	changing sync.Mutex // held from reading the state to publishing its successor
	watchers []func(*Change)

	erase   Eraser     // nil in a command
	erasing sync.Mutex // taken before changing

	ownersMu sync.RWMutex // changing owners takes both locks
	owners   map[topic.Tag]Ownership
}

// Unrestricted returns a manager that ignores credentials and allows everything.
func Unrestricted() *Manager {
	m := &Manager{state: &state{}}
	m.snapshot.Store(emptySnapshot(ReadWrite))
	return m
}

// NewManager loads a store. The fallback holds where no rule matches.
func NewManager(store Store, fallback Permission) (*Manager, error) {
	m := &Manager{state: &state{store: store, passwords: password.NewChecker()}}
	m.snapshot.Store(emptySnapshot(fallback))
	e := m.newEdit()
	err := e.load(store)
	if err != nil {
		return nil, err
	}
	m.snapshot.Store(e.old.next(e.changes(), e.tiers))
	if m.owners, err = store.Owners(); err != nil {
		return nil, err
	}
	return m, m.addSyncTopics()
}

// load replaces all users and tiers by those of a store.
func (e *edit) load(store Store) error {
	tiers, err := store.Tiers()
	if err != nil {
		return err
	}
	e.tiers = make(map[string]*Tier, len(tiers))
	for _, tier := range tiers {
		e.tiers[tier.Code] = tier
	}
	users, err := store.Users()
	if err != nil {
		return err
	}
	for name := range e.old.users.All() {
		e.drop(name)
	}
	e.put(anonymous())
	for _, user := range users {
		slices.SortFunc(user.Rules, byPrecedence)
		e.put(user)
	}
	return nil
}

// addSyncTopics completes the users that were stored without one.
func (m *Manager) addSyncTopics() error {
	lacks := func(u *User) bool {
		return u.SyncTopic == "" && u.Name != Everyone && u.Remains == nil && !u.Unreadable
	}
	if !slices.ContainsFunc(m.Snapshot().Users(), lacks) {
		return nil
	}
	return m.change(func(e *edit) error {
		for name, user := range e.old.users.All() {
			if lacks(user) {
				user, _ = e.user(name)
				user.SyncTopic = newSyncTopic()
			}
		}
		return nil
	})
}

// Snapshot returns the current state.
func (m *Manager) Snapshot() *Snapshot { return m.snapshot.Load() }

// Watch has notify called after each change of the snapshot, before whoever
// made the change is answered.
func (m *Manager) Watch(notify func()) { m.WatchChanges(func(*Change) { notify() }) }

// WatchChanges is Watch for those who need to know what has changed. All other
// changes wait for notify, so it should look at no more than that.
func (m *Manager) WatchChanges(notify func(*Change)) {
	m.changing.Lock()
	defer m.changing.Unlock()
	m.watchers = append(m.watchers, notify)
}

// change commits an edit of users.
func (m *Manager) change(do func(*edit) error) error {
	return m.commit(do, func(_ *edit, changes []UserChange) error { return m.saveUsers(changes) })
}

// commit makes an edit durable, and then puts it in force. It may call do more than once.
func (m *Manager) commit(do func(*edit) error, save func(*edit, []UserChange) error) error {
	return m.exclusively(func() error {
		e := m.newEdit()
		if err := do(e); err != nil {
			return err
		}
		changes := e.changes()
		if err := save(e, changes); err != nil {
			return err
		}
		change := m.publish(changes, e.tiers)
		for _, c := range changes {
			if c.New == nil {
				m.applyOwners(nil, m.owned(ownedBy(c.Name())))
			}
		}
		m.notify(change)
		return nil
	})
}

// publish puts the next snapshot in force. It needs m.changing.
func (m *Manager) publish(changes []UserChange, tiers map[string]*Tier) *Change {
	next := m.Snapshot().next(changes, tiers)
	m.snapshot.Store(next)
	for _, c := range changes {
		if c.New == nil {
			m.passwords.Forget(c.Name())
		}
	}
	return newChange(next, changes)
}

func (m *Manager) notify(change *Change) {
	for _, notify := range m.watchers {
		notify(change)
	}
}

// changeUser is change for one user, who must exist.
func (m *Manager) changeUser(name string, do func(*User) error) error {
	return m.change(func(e *edit) error {
		user, err := e.user(name)
		if err != nil {
			return err
		}
		return do(user)
	})
}
