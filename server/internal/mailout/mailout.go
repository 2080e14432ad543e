// Package mailout decides where a caller may have mail sent, and charges for it.
package mailout

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server/internal/api"
)

// Refusals of mail.
var (
	errNoMail     = api.Error{Code: 40001, Text: "this server sends no mail"}
	ErrAddress    = api.Error{Code: 40050, Text: "invalid request: not a mail address"}
	errUnverified = api.Error{Code: 40052, Text: "invalid request: the account has not verified that mail address"}
	errAnonymous  = api.Error{Code: 40053, Text: "invalid request: sending mail needs a login"}
	ErrBacklog    = api.Error{Code: 50391, Text: "too much mail is waiting", RetryAfter: time.Minute}
)

// A Mailer sends mail in the background.
type Mailer interface {
	// Full is asked before a letter is promised, because Send cannot refuse.
	Full() bool
	Send(mail.Letter)
}

// reserve uses a mailer's shares for each owner, if it has them as mail.Sender does.
func reserve(m Mailer, owner, to string, pay func() error) error {
	if sender, ok := m.(*mail.Sender); ok {
		return sender.Reserve(owner, to, pay)
	}
	if m.Full() {
		return mail.ErrFull
	}
	return pay()
}

// An Outbox puts the rules and the budgets in front of a Mailer.
type Outbox struct {
	Mailer  Mailer // nil without smtp-sender-addr
	Config  *config.Config
	Budgets *acl.Budgets
}

// Recipient checks the email parameter, and returns the address that it means.
func (o *Outbox) Recipient(v acl.Visitor, requested string) (string, error) {
	var verified []string
	if v.LoggedIn() {
		verified = v.User().Emails
	}
	own, mustVerify := api.IsTrue(requested), o.Config.Mail.Verify
	switch {
	case requested == "":
		return "", nil
	case !own && !mail.IsAddress(requested):
		return "", ErrAddress
	case o.Mailer == nil:
		return "", errNoMail
	case own && len(verified) > 0:
		return verified[0], nil
	case mustVerify && !v.LoggedIn():
		return "", errAnonymous
	case mustVerify && !slices.Contains(verified, requested):
		return "", errUnverified
	case own:
		return "", ErrAddress
	}
	return requested, nil
}

// Reserve charges for one mail and reserves its place in the queue. An account has one
// share of the queue, from whichever networks it sends. An empty address is free.
func (o *Outbox) Reserve(v acl.Visitor, to string) error {
	if to == "" {
		return nil
	}
	owner := v.Name()
	if !v.LoggedIn() {
		owner = fmt.Sprint("anonymous ", v.Sender())
	}
	err := reserve(o.Mailer, owner, to, func() error { return o.Budgets.Email(v) })
	if errors.Is(err, mail.ErrFull) {
		return ErrBacklog
	}
	return err
}

// Notify mails a message to an address that has been paid for. It ignores an empty one.
func (o *Outbox) Notify(to string, m *broker.Message) {
	if to != "" {
		o.Mailer.Send(mail.Notification(to, o.Config.BaseURL.String(), m))
	}
}
