package acl

import (
	"errors"

	"github.com/tacet-push/tacet/acl/internal/password"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// ErrLogin means that credentials were given, and are wrong.
var ErrLogin = password.ErrWrong

// ErrBusy means that a password was not checked or hashed, because too many others were waiting.
var ErrBusy = password.ErrBusy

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
		if token := Token(c.Password); snapshot.tokens.Get(token.hash()).user == user.Name {
			c = Credentials{Token: token}
		}
	}
	if c.User == "" {
		// A token cannot be guessed, so no budget stands in its way.
		caller, ok := snapshot.byToken(c.Token.hash())
		if !ok {
			return Caller{}, ErrLogin
		}
		return caller, nil
	}
	try := password.Attempt{Name: c.User, Password: c.Password, Network: ratelimit.Key(from), Account: from.of(c.User)}
	if user != nil {
		try.Hash, try.Account = string(user.Hash), from.of(user.account())
	}
	if err := m.passwords.Check(try); err != nil {
		return Caller{}, asLimit(err)
	}
	return Caller{user: user}, nil
}

// NewPassword is HashPassword for a client: it waits its turn among the logins,
// so that hashing cannot use up the processor.
func (m *Manager) NewPassword(password string, from Network) (PasswordHash, error) {
	release, err := m.passwords.TakeTurn(ratelimit.Key(from))
	if err != nil {
		return "", asLimit(err)
	}
	defer release()
	return HashPassword(password)
}

// asLimit gives a refusal for too many wrong passwords the form that all budgets' have.
func asLimit(err error) error {
	if tooMany, ok := errors.AsType[*password.TooManyError](err); ok {
		return &LimitError{Limit: LimitLogins, RetryAfter: tooMany.RetryAfter}
	}
	return err
}
