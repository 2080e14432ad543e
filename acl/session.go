package acl

import (
	"cmp"
	"crypto/sha256"
)

// A Session is how a caller logged in, in a form that can be stored and that
// opens nothing. The zero value stands for any login under a name.
type Session struct {
	Token  TokenHash `json:"token,omitzero"`
	Device string    `json:"device,omitempty"`
	// Stamp changes with the password that was used, and when a namesake replaces the account or the device.
	Stamp [16]byte `json:"stamp,omitzero"`
}

// Session returns what Resume needs, besides the caller's name.
func (s *Snapshot) Session(c Caller) Session {
	session, stamped := Session{Device: c.device}, ""
	if c.token != nil {
		session.Token = c.token.Hash
	} else if c.user != nil {
		stamped = string(c.user.SyncTopic) + string(c.user.Hash)
	}
	if device := s.User(c.device); device != nil {
		stamped += string(device.SyncTopic)
	}
	sum := sha256.Sum256([]byte(stamped))
	session.Stamp = [16]byte(sum[:])
	return session
}

// Accounts is Caller.Accounts for the session of a login under a name.
func (s Session) Accounts(name string) []string {
	if name = cmp.Or(name, Everyone); s.Device == "" || s.Device == name {
		return []string{name}
	}
	return []string{name, s.Device}
}

// Accounts names the caller's user and its device. A Change that bears on the caller lists one of them, or Everyone.
func (c Caller) Accounts() []string { return Session{Device: c.device}.Accounts(c.Name()) }

// Resume returns the caller for whom the server acts in its absence, and whether
// it could still log in as it did. No name is anonymous.
func (s *Snapshot) Resume(name string, session Session) (c Caller, ok bool) {
	switch user := s.User(cmp.Or(name, Everyone)); {
	case user == nil:
		return Caller{}, false
	case session.Token != TokenHash{}:
		if c, ok = s.byToken(session.Token); !ok || c.user != user {
			return Caller{}, false
		}
	case user.Name != Everyone:
		c.user = user
	}
	c = c.On(session.Device)
	return c, s.Recognises(c) && (session == Session{} || session == s.Session(c))
}
