package admin

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// AddSender makes a user whose one way in is a token that only writes.
var AddSender = Op[Sender, acl.Token]{"add-sender", addSender}

// A Sender is a script or a service that publishes.
type Sender struct {
	Name   string
	Topics topic.Patterns
}

func addSender(m *acl.Manager, s Sender) (acl.Token, error) {
	unknown, err := acl.HashPassword(rand.Text()) // a user must have a password
	if err != nil {
		return "", err
	}
	var rules []acl.Rule
	for _, pattern := range s.Topics {
		rules = append(rules, acl.Rule{Pattern: pattern, Permission: acl.Write})
	}
	if err := m.AddUser(s.Name, acl.RoleUser, unknown, rules...); err != nil {
		return "", err
	}
	token, err := m.AddToken(s.Name, "sender", time.Time{}, &acl.Scope{Topics: s.Topics, Permission: acl.Write})
	if err != nil {
		return "", errors.Join(err, m.RemoveUser(s.Name))
	}
	return token, nil
}
