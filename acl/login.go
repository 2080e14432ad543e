package acl

import (
	"errors"
	"time"
)

// ErrLogin means that credentials were given, and are wrong.
var ErrLogin = errors.New("wrong user name, password or token")

// Credentials are a token, or a user name and password.
type Credentials struct {
	Token          Token
	User, Password string
}

// Login returns the caller that the credentials prove. It fails with ErrLogin,
// or with a *LimitError after too many wrong passwords from the network.
func (m *Manager) Login(c Credentials, from Network) (Caller, error) {
	if m.store == nil {
		return Caller{}, nil
	}
	snapshot := m.Snapshot()
	caller, err := m.login(snapshot, c, from)
	if errors.Is(err, ErrLogin) && m.awaitNewsOf(c, snapshot) {
		caller, err = m.login(m.Snapshot(), c, from)
	}
	if user := snapshot.User(c.User); m.journal != nil && user != nil && user.Role == RoleAdmin && (err == nil || errors.Is(err, ErrLogin)) {
		m.journal.NoteLogin(Actor{Name: user.Name, Door: m.actor.Door}, err == nil)
	}
	return caller, err
}

func (m *Manager) login(snapshot *Snapshot, c Credentials, from Network) (Caller, error) {
	user := snapshot.User(c.User)
	if user != nil && user.Device != nil {
		// The apps have no field for a token, so a device's goes in as its password.
		if token := Token(c.Password); snapshot.tokens[token.hash()].user == user {
			c = Credentials{Token: token}
		}
	}
	if c.User == "" {
		// A token cannot be guessed, so no budget stands in its way.
		caller := snapshot.tokens[c.Token.hash()]
		if caller.token == nil || caller.token.expired(time.Now()) {
			return Caller{}, ErrLogin
		}
		return caller, nil
	}
	try := attempt{name: c.User, account: c.User, password: c.Password, from: from}
	if user != nil {
		try.hash, try.account = user.Hash, user.account()
	}
	if err := m.passwords.check(try); err != nil {
		return Caller{}, err
	}
	return Caller{user: user}, nil
}

// NewPassword is HashPassword for a client: it waits its turn among the logins,
// so that hashing cannot use up the processor.
func (m *Manager) NewPassword(password string, from Network) (PasswordHash, error) {
	release, err := m.passwords.takeTurn(from)
	if err != nil {
		return "", err
	}
	defer release()
	return HashPassword(password)
}
