package acl

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// A change that other nodes keep overtaking is tried for this long, with random
// pauses so that none of them always wins.
const (
	maxContention = 10 * time.Second
	maxPause      = 20 * time.Millisecond
)

// Another node's change arrives within newsTime, even if only a poll brings it.
const newsTime, newsLook = 300 * time.Millisecond, 20 * time.Millisecond

// ErrStale is how a SharedStore refuses a change that rests on something which
// another node has changed since the last News.
var ErrStale = errors.New("other nodes kept changing the accounts; try again")

// A SharedStore is a Store that other nodes change too.
type SharedStore interface {
	Store
	// News returns what has changed since it was last called, on any node.
	News() (News, error)
}

// News is what has changed in a store. It may repeat this node's own changes.
type News struct {
	Accounts bool                    // users or tiers have, and all must be read again
	Owners   map[topic.Tag]Ownership // the zero value for an endpoint that was freed

	// Without Accounts, these are all the changes to users, by name.
	Users  map[string]*User         // without their tokens; nil for one that was removed
	Tokens map[string][]TokenChange // the newest token last; of Old only the hash counts
}

// Refresh puts other nodes' changes in force.
func (m *Manager) Refresh() error {
	m.changing.Lock()
	defer m.changing.Unlock()
	return m.refresh()
}

// awaitNewsOf reports whether credentials that failed may have been made on another
// node a moment ago. It only watches, so wrong ones cost the database nothing.
func (m *Manager) awaitNewsOf(c Credentials, old *Snapshot) bool {
	if _, shared := m.store.(SharedStore); !shared {
		return false
	}
	token := cmp.Or(c.Token, Token(c.Password)).hash()
	opens := func(s *Snapshot) (known bool, hash PasswordHash) {
		if user := s.User(c.User); user != nil {
			hash = user.Hash
		}
		return s.tokens.Get(token).record != nil, hash
	}
	wasKnown, oldHash := opens(old)
	for range newsTime / newsLook {
		time.Sleep(newsLook)
		if known, hash := opens(m.Snapshot()); known != wasKnown || hash != oldHash {
			return true
		}
	}
	return false
}

// exclusively runs a change on the newest state, and again if another node comes between.
func (m *Manager) exclusively(change func() error) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	for start := time.Now(); ; time.Sleep(rand.N(maxPause)) {
		if err := m.refresh(); err != nil {
			return err
		}
		if err := change(); !errors.Is(err, ErrStale) || time.Since(start) > maxContention {
			return err
		}
	}
}

// refresh needs m.changing.
func (m *Manager) refresh() error {
	store, shared := m.store.(SharedStore)
	if !shared {
		return nil
	}
	news, err := store.News()
	if err != nil {
		return err
	}
	e := m.newEdit()
	if !news.Accounts {
		e.follow(news)
	} else if err := e.load(store); err != nil {
		return err
	}
	if changes := e.changes(); news.Accounts || len(changes) > 0 {
		change := m.publish(changes, e.tiers) // before the owners, so that a removed user's endpoints are never free
		defer m.notify(change)
	}
	var freed []topic.Tag
	for tag, owner := range news.Owners {
		if owner.User == "" {
			freed = append(freed, tag)
		}
	}
	m.applyOwners(news.Owners, freed)
	return nil
}

func (e *edit) follow(news News) {
	for name, user := range news.Users {
		if old := e.get(name); old != nil && user != nil {
			user.Tokens = old.Tokens
		}
		if user != nil {
			slices.SortFunc(user.Rules, byPrecedence)
		}
		e.changed[name] = user
	}
	for name, changes := range news.Tokens {
		if user := e.get(name); user != nil && !user.Unreadable {
			user = new(*user)
			e.followTokens(user, changes)
			e.put(user)
		}
	}
}

func (e *edit) followTokens(u *User, changes []TokenChange) {
	copied := false
	for _, c := range changes {
		held := e.old.tokens.Get(c.Hash())
		if held.user != u.Name {
			if c.New != nil {
				u.Tokens = append(u.Tokens, *c.New)
			}
			continue
		}
		if c.New != nil && c.New.equal(held.record) {
			continue
		}
		if !copied {
			u.Tokens, copied = slices.Clone(u.Tokens), true
		}
		if i := u.tokenIndex(c.Hash()); c.New != nil {
			u.Tokens[i] = *c.New
		} else {
			u.Tokens = slices.Delete(u.Tokens, i, i+1)
		}
	}
}
