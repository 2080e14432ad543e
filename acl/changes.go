package acl

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tacet-push/tacet/internal/topic"
)

const (
	maxRulesPerUser  = 10000
	maxEmailsPerUser = 100
)

// Why a change was refused.
var (
	ErrNoUser       = errors.New("no such user")
	ErrUserExists   = errors.New("that user already exists")
	ErrEveryone     = errors.New("the anonymous user has rules, but no account")
	ErrAdminRule    = errors.New("no rule applies to an admin")
	ErrDeclaredUser = errors.New("that user is listed in auth-users: change it there and restart")
	ErrDeclaredRule = errors.New("that rule is listed in auth-access: change it there and restart")
	ErrTooMany      = errors.New("a user can have 10,000 rules, 10,000 tokens, 100 mail addresses, and 1,000 subscriptions in 256,000 bytes at most")
)

// AddUser makes an account, with any first rules.
func (m *Manager) AddUser(name string, role Role, hash PasswordHash, rules ...Rule) error {
	if err := cmp.Or(CheckUserName(name), role.check(), hash.check()); err != nil {
		return err
	}
	return m.change(func(e *edit) error {
		if e.get(name) != nil {
			return ErrUserExists
		}
		user := newUser(name, role)
		user.Hash = hash
		user.setRules(rules...)
		e.put(user)
		return nil
	})
}

// RemoveUser removes an account with its rules and tokens. Its reserved topics and
// its endpoints are free once what they hold is erased: see Remains.
func (m *Manager) RemoveUser(name string) error {
	return m.removing(func(e *edit) error {
		user := e.get(name)
		if user == nil {
			return ErrNoUser
		}
		e.remove(name)
		return user.checkEditable()
	})
}

// SetPassword replaces a user's password. Its tokens stay valid.
func (m *Manager) SetPassword(name string, hash PasswordHash) error {
	return m.changeUser(name, func(u *User) error {
		u.Hash = hash
		return cmp.Or(hash.check(), u.checkEditable())
	})
}

// SetRole changes a user's role.
func (m *Manager) SetRole(name string, role Role) error {
	return m.changeUser(name, func(u *User) error {
		if err := cmp.Or(role.check(), u.checkEditable()); err != nil {
			return err
		}
		u.setRole(role)
		return nil
	})
}

// ChangeEmails replaces a user's verified mail addresses by what change makes of them.
func (m *Manager) ChangeEmails(name string, change func([]string) ([]string, error)) error {
	return m.changeUser(name, func(u *User) (err error) {
		limit := max(maxEmailsPerUser, len(u.Emails))
		u.Emails, err = change(u.Emails)
		if len(u.Emails) > limit {
			return ErrTooMany
		}
		return err
	})
}

func (u *User) checkEditable() error {
	switch {
	case u.Name == Everyone && !u.Unreadable:
		return ErrEveryone
	case u.Declared:
		return ErrDeclaredUser
	}
	return nil
}

// SetRule adds a rule, or replaces the user's rule for that pattern.
func (m *Manager) SetRule(name string, pattern topic.Pattern, permission Permission) error {
	if _, err := topic.ParsePattern(string(pattern)); err != nil {
		return err
	}
	return m.changeUser(name, func(u *User) error {
		old := u.rule(pattern)
		switch {
		case u.Role == RoleAdmin:
			return ErrAdminRule
		case old.Declared && old.Permission != permission:
			return ErrDeclaredRule
		case old.Pattern == "" && len(u.Rules) >= maxRulesPerUser:
			return ErrTooMany
		}
		u.setRules(Rule{Pattern: pattern, Permission: permission, Declared: old.Declared})
		return nil
	})
}

// ResetRules removes a user's rule or reservation for a pattern. An empty
// pattern or name stands for all of them. Declared rules stay.
func (m *Manager) ResetRules(name string, pattern topic.Pattern) error {
	named := func(p topic.Pattern) bool { return pattern == "" || p == pattern }
	reset := func(u *User) error {
		if u.rule(pattern).Declared {
			return ErrDeclaredRule
		}
		u.Rules = slices.DeleteFunc(u.Rules, func(r Rule) bool {
			return !r.Declared && named(r.Pattern)
		})
		u.Reservations = slices.DeleteFunc(u.Reservations, func(r Reservation) bool { return named(topic.Pattern(r.Topic)) })
		return nil
	}
	if name != "" {
		return m.changeUser(name, reset)
	}
	return m.change(func(e *edit) error {
		for _, listed := range m.Snapshot().Users() {
			user, _ := e.user(listed.Name)
			if err := reset(user); err != nil {
				return err
			}
		}
		return nil
	})
}
