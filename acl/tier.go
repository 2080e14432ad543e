package acl

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/topic"
)

// Why a change to a tier was refused.
var (
	ErrNoTier     = errors.New("no such tier")
	ErrTierExists = errors.New("that tier already exists")
	ErrTierInUse  = errors.New("users still have that tier")
	ErrTierCode   = errors.New("a tier's code is 1 to 64 letters, digits, _ and -")
	ErrTierLimit  = errors.New("a tier's limits cannot be negative")
)

// NoTier is the code that stands for having none.
const NoTier = "-"

const maxTierBurst = 1000

// A Tier is a quota that its users have in place of the server's. Tiers in a
// snapshot are never changed.
type Tier struct {
	Code, Name string
	Quota
}

func (t *Tier) check() error {
	if _, err := topic.Parse(t.Code); err != nil || t.Code == NoTier {
		return ErrTierCode
	}
	files := t.Attachments
	if min(t.Messages, t.Emails, t.Calls, t.Reservations) < 0 || min(t.MessageExpiry, files.Expiry) < 0 ||
		min(files.FileSize, files.TotalSize, files.Bandwidth) < 0 {
		return ErrTierLimit
	}
	return nil
}

// requestRate raises the server's rate, as ntfy does, so that the tier's messages
// can be sent: a twentieth of them at once, and twice their number in a day.
func (t *Tier) requestRate(server ratelimit.Rate) ratelimit.Rate {
	if t.Messages == 0 {
		return server
	}
	return ratelimit.Rate{
		Burst:     max(server.Burst, min(t.Messages/20, maxTierBurst)),
		Replenish: min(server.Replenish, day/2/time.Duration(t.Messages)),
	}
}

// Tier returns a tier, or nil.
func (s *Snapshot) Tier(code string) *Tier { return s.tiers[code] }

// Tiers lists the tiers by code.
func (s *Snapshot) Tiers() []*Tier {
	return slices.SortedFunc(maps.Values(s.tiers), func(a, b *Tier) int { return cmp.Compare(a.Code, b.Code) })
}

// AddTier makes a tier.
func (m *Manager) AddTier(t Tier) error {
	return m.changeTier(t.Code, func(e *edit) error {
		if e.tiers[t.Code] != nil {
			return ErrTierExists
		}
		e.tiers[t.Code] = &t
		return t.check()
	})
}

// ReplaceTier gives a tier, and so its users, a new name and quota.
func (m *Manager) ReplaceTier(t Tier) error {
	return m.changeTier(t.Code, func(e *edit) error {
		if e.tiers[t.Code] == nil {
			return ErrNoTier
		}
		e.tiers[t.Code] = &t
		for _, user := range e.usersOf(t.Code) {
			user = user.clone()
			user.Tier = &t
			e.put(user) // nothing to save: the store has only the code
		}
		return t.check()
	})
}

// RemoveTier removes a tier that nobody has.
func (m *Manager) RemoveTier(code string) error {
	return m.changeTier(code, func(e *edit) error {
		switch {
		case e.tiers[code] == nil:
			return ErrNoTier
		case len(e.usersOf(code)) > 0:
			return ErrTierInUse
		}
		delete(e.tiers, code)
		return nil
	})
}

// SetTier gives a user a tier, or NoTier. It must allow the reservations that
// the user has.
func (m *Manager) SetTier(name, code string) error {
	return m.changeUser(name, func(u *User) error {
		u.Tier = m.Snapshot().Tier(code)
		switch {
		case name == Everyone:
			return ErrEveryone
		case u.Tier == nil && code != NoTier:
			return ErrNoTier
		case len(u.Reservations) > u.reservationLimit():
			return ErrTierTooSmall
		}
		return nil
	})
}

// changeTier is change for an edit that adds, replaces or removes one tier.
func (m *Manager) changeTier(code string, do func(*edit) error) error {
	onCopy := func(e *edit) error {
		e.tiers = maps.Clone(e.tiers)
		return do(e)
	}
	return m.commit(onCopy, func(e *edit, _ []UserChange) error {
		if tier := e.tiers[code]; tier != nil {
			return m.store.SaveTiers([]*Tier{tier}, nil)
		}
		return m.store.SaveTiers(nil, []string{code})
	})
}

func (e *edit) usersOf(code string) []*User {
	return slices.DeleteFunc(slices.Collect(e.old.users.Values()), func(u *User) bool { return u.Tier == nil || u.Tier.Code != code })
}
