package acl

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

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
	passwords *passwords

	changing sync.Mutex // held from reading the state to publishing its successor
	watchers []func()

	erase   Eraser     // nil in a command
	erasing sync.Mutex // taken before changing

	ownersMu sync.RWMutex // changing owners takes both locks
	owners   map[topic.Tag]Ownership
}

// Unrestricted returns a manager that ignores credentials and allows everything.
func Unrestricted() *Manager {
	m := &Manager{state: &state{}}
	m.snapshot.Store(newSnapshot(ReadWrite, make(map[string]*User), nil))
	return m
}

// NewManager loads a store. The fallback holds where no rule matches.
func NewManager(store Store, fallback Permission) (*Manager, error) {
	snapshot, err := loadSnapshot(store, fallback)
	if err != nil {
		return nil, err
	}
	m := &Manager{state: &state{store: store, passwords: newPasswords()}}
	m.snapshot.Store(snapshot)
	if m.owners, err = store.Owners(); err != nil {
		return nil, err
	}
	return m, m.addSyncTopics()
}

func loadSnapshot(store Store, fallback Permission) (*Snapshot, error) {
	storedTiers, err := store.Tiers()
	if err != nil {
		return nil, err
	}
	tiers := make(map[string]*Tier, len(storedTiers))
	for _, tier := range storedTiers {
		tiers[tier.Code] = tier
	}
	stored, err := store.Users()
	if err != nil {
		return nil, err
	}
	users := make(map[string]*User, len(stored))
	for _, user := range stored {
		slices.SortFunc(user.Rules, byPrecedence)
		users[user.Name] = user
	}
	return newSnapshot(fallback, users, tiers), nil
}

// addSyncTopics completes the users that were stored without one.
func (m *Manager) addSyncTopics() error {
	lacks := func(u *User) bool {
		return u.SyncTopic == "" && u.Name != Everyone && u.Remains == nil && !u.Unreadable
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(m.Snapshot().users)), lacks) {
		return nil
	}
	return m.change(func(e *edit) error {
		for name, user := range e.users {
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
func (m *Manager) Watch(notify func()) {
	m.changing.Lock()
	defer m.changing.Unlock()
	m.watchers = append(m.watchers, notify)
}

// An edit is the next snapshot in the making.
type edit struct {
	tiers   map[string]*Tier
	users   map[string]*User
	changed map[string]*User
	removed []string
	owned   func(func(Ownership) bool) []topic.Tag
}

// user returns a user that may be modified. Changes to an unreadable one go nowhere.
func (e *edit) user(name string) (*User, error) {
	if e.users[name] == nil {
		return nil, ErrNoUser
	}
	if e.users[name].Unreadable {
		return e.users[name].clone(), ErrUnreadable
	}
	if e.changed[name] == nil {
		e.put(e.users[name].clone())
	}
	return e.changed[name], nil
}

func (e *edit) put(user *User) { e.users[user.Name], e.changed[user.Name] = user, user }

func (e *edit) drop(name string) {
	delete(e.users, name)
	delete(e.changed, name)
	e.removed = append(e.removed, name)
}

// change commits an edit of users.
func (m *Manager) change(do func(*edit) error) error {
	return m.commit(do, m.saveUsers)
}

// commit makes an edit durable, and then puts it in force. It may call do more than once.
func (m *Manager) commit(do, save func(*edit) error) error {
	return m.exclusively(func() error { return m.tryCommit(do, save) })
}

func (m *Manager) tryCommit(do, save func(*edit) error) error {
	old := m.Snapshot()
	e := &edit{tiers: maps.Clone(old.tiers), users: maps.Clone(old.users), changed: make(map[string]*User), owned: m.owned}
	if err := do(e); err != nil {
		return err
	}
	if err := save(e); err != nil {
		return err
	}
	m.snapshot.Store(newSnapshot(old.fallback, e.users, e.tiers))
	for _, name := range e.removed {
		m.passwords.forget(name)
		m.applyOwners(nil, m.owned(ownedBy(name)))
	}
	m.notify()
	return nil
}

func (m *Manager) notify() {
	for _, notify := range m.watchers {
		notify()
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
