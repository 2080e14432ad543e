package acl

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

const (
	maxTokensPerUser = 10000
	maxLabelBytes    = 256

	// Removing expired tokens copies the user's list, so it waits until one in this many has expired.
	expiredShare = 16
)

// Why a change to a token was refused.
var (
	ErrNoToken       = errors.New("the user has no such token")
	ErrHintAmbiguous = errors.New("several tokens begin that way: give the whole token")
	ErrDeclaredToken = errors.New("that token is listed in auth-tokens: change it there and restart")
	ErrLabel         = errors.New("a label is 256 bytes long at most")
)

// AddToken makes a token, which is limited unless the scope is nil. It cannot be shown
// again, since only its hash is kept. The user's expired tokens make room for it, and no others.
func (m *Manager) AddToken(name, label string, expires time.Time, scope *Scope) (token Token, err error) {
	if err := cmp.Or(checkLabel(label), scope.check()); err != nil {
		return "", err
	}
	err = m.changeTokens(name, func(u *User) error {
		now := time.Now()
		u.dropExpired(now)
		switch {
		case name == Everyone:
			return ErrEveryone
		case len(u.Tokens) >= maxTokensPerUser:
			return ErrTooMany
		}
		token = u.newToken()
		record := token.Record(label, expires)
		record.Scope, record.LastAccess = scope, now.UTC()
		u.Tokens = append(u.Tokens, record)
		return nil
	})
	return token, err
}

func (u *User) dropExpired(now time.Time) {
	expired := 0
	for i := range u.Tokens {
		if u.Tokens[i].expired(now) {
			expired++
		}
	}
	if expired > 0 && (expired*expiredShare >= len(u.Tokens) || len(u.Tokens) >= maxTokensPerUser) {
		u.dropTokens(func(t TokenRecord) bool { return t.expired(now) })
	}
}

// newToken returns a token that its hint tells from the user's others.
func (u *User) newToken() Token {
	for {
		token := NewToken()
		hint := token.hint()
		if !slices.ContainsFunc(u.Tokens, func(t TokenRecord) bool { return t.Hint == hint }) {
			return token
		}
	}
}

// changeTokens is changeUser for the list of tokens alone, and copies nothing else.
func (m *Manager) changeTokens(name string, do func(*User) error) error {
	return m.change(func(e *edit) error {
		user := e.get(name)
		switch {
		case user == nil:
			return ErrNoUser
		case user.Unreadable:
			return ErrUnreadable
		}
		user = new(*user)
		e.put(user)
		return do(user)
	})
}

// ChangeToken gives a token, named whole or by its hint, a new label and expiry.
// Nil leaves either as it is.
func (m *Manager) ChangeToken(name string, token Token, label *string, expires *time.Time) (changed TokenRecord, err error) {
	err = m.changeToken(name, token, func(u *User, i int) error {
		t := &u.Tokens[i]
		if label != nil {
			if err := checkLabel(*label); err != nil {
				return err
			}
			t.Label = *label
		}
		if expires != nil {
			t.Expires = *expires
		}
		t.LastAccess = time.Now().UTC()
		changed = *t
		return nil
	})
	return changed, err
}

// RemoveToken removes a token, named whole or by its hint.
func (m *Manager) RemoveToken(name string, token Token) error {
	return m.changeToken(name, token, func(u *User, i int) error {
		u.Tokens = slices.Delete(u.Tokens, i, i+1)
		return nil
	})
}

// changeToken is changeTokens with the index of one token that is not declared.
func (m *Manager) changeToken(name string, token Token, do func(*User, int) error) error {
	hash := token.hash()
	named := func(t TokenRecord) bool { return t.Hash == hash || t.Hint == string(token) }
	return m.changeTokens(name, func(u *User) error {
		i := slices.IndexFunc(u.Tokens, named)
		switch {
		case i < 0:
			return ErrNoToken
		case slices.ContainsFunc(u.Tokens[i+1:], named):
			return ErrHintAmbiguous
		case u.Tokens[i].Declared:
			return ErrDeclaredToken
		}
		u.Tokens = slices.Clone(u.Tokens)
		return do(u, i)
	})
}

func checkLabel(label string) error {
	if len(label) > maxLabelBytes {
		return ErrLabel
	}
	return nil
}
