package acl

import (
	"cmp"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

// A Session is how a caller logged in, in a form that can be stored and that
// opens nothing. The zero value stands for any login under a name.
type Session struct {
	Account topic.Name `json:"account,omitempty"` // the sync topic, which a later namesake does not share
	Token   TokenHash  `json:"token,omitzero"`
	Device  string     `json:"device,omitempty"`
}

// Session returns what Resume needs, besides the caller's name.
func (c Caller) Session() Session {
	session := Session{Device: c.device}
	if c.user != nil {
		session.Account = c.user.SyncTopic
	}
	if c.token != nil {
		session.Token = c.token.Hash
	}
	return session
}

// Resume returns the caller for whom the server acts in its absence. It reports
// false once the account, the token or the device is gone. No name is anonymous.
func (s *Snapshot) Resume(name string, session Session) (c Caller, ok bool) {
	switch user := s.users[cmp.Or(name, Everyone)]; {
	case user == nil, session.Account != "" && session.Account != user.SyncTopic:
		return Caller{}, false
	case session.Token != TokenHash{}:
		if c = s.tokens[session.Token]; c.user != user || c.token.expired(time.Now()) {
			return Caller{}, false
		}
	case user.Name != Everyone:
		c.user = user
	}
	c = c.On(session.Device)
	return c, s.Recognises(c)
}
