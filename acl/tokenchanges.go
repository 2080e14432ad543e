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
	err = m.changeUser(name, func(u *User) error {
		now := time.Now()
		u.Tokens = slices.DeleteFunc(u.Tokens, func(t TokenRecord) bool { return t.expired(now) })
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

// newToken returns a token that its hint tells from the user's others.
func (u *User) newToken() Token {
	for {
		token := NewToken()
		if !slices.ContainsFunc(u.Tokens, func(t TokenRecord) bool { return t.Hint == token.hint() }) {
			return token
		}
	}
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

// changeToken is changeUser with the index of one token that is not declared.
func (m *Manager) changeToken(name string, token Token, do func(*User, int) error) error {
	hash := token.hash()
	named := func(t TokenRecord) bool { return t.Hash == hash || t.Hint == string(token) }
	return m.changeUser(name, func(u *User) error {
		i := slices.IndexFunc(u.Tokens, named)
		switch {
		case i < 0:
			return ErrNoToken
		case slices.ContainsFunc(u.Tokens[i+1:], named):
			return ErrHintAmbiguous
		case u.Tokens[i].Declared:
			return ErrDeclaredToken
		}
		return do(u, i)
	})
}

func checkLabel(label string) error {
	if len(label) > maxLabelBytes {
		return ErrLabel
	}
	return nil
}
