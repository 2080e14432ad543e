package server

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server/internal/api"
)

var (
	errNoMail         = api.Error{Code: 40001, Text: "this server sends no mail"}
	errMailAddress    = api.Error{Code: 40050, Text: "invalid request: not a mail address"}
	errMailUnverified = api.Error{Code: 40052, Text: "invalid request: the account has not verified that mail address"}
	errMailAnonymous  = api.Error{Code: 40053, Text: "invalid request: sending mail needs a login"}
	errMailBacklog    = api.Error{Code: 50391, Text: "too much mail is waiting", RetryAfter: time.Minute}
)

// A Mailer sends mail in the background.
type Mailer interface {
	// Reserve comes before a letter is promised, because Send cannot refuse. It
	// fails with mail.ErrFull, or with the error of pay.
	Reserve(owner, to string, pay func() error) error
	Send(mail.Letter)
}

type mailState struct {
	mailer Mailer
	codes  mail.Codes
}

// mailRecipient checks the email parameter, and returns the address that it means.
func (s *Server) mailRecipient(v acl.Visitor, requested string) (string, error) {
	var verified []string
	if v.LoggedIn() {
		verified = v.User().Emails
	}
	own, mustVerify := api.IsTrue(requested), s.config.Mail.Verify
	switch {
	case requested == "":
		return "", nil
	case !own && !mail.IsAddress(requested):
		return "", errMailAddress
	case s.mail.mailer == nil:
		return "", errNoMail
	case own && len(verified) > 0:
		return verified[0], nil
	case mustVerify && !v.LoggedIn():
		return "", errMailAnonymous
	case mustVerify && !slices.Contains(verified, requested):
		return "", errMailUnverified
	case own:
		return "", errMailAddress
	}
	return requested, nil
}

// payForMail takes a place in the queue, in which an account has one share from all its networks.
func (s *Server) payForMail(v acl.Visitor, to string) error {
	if to == "" {
		return nil
	}
	owner := v.Name()
	if !v.LoggedIn() {
		owner = fmt.Sprint("anonymous ", v.Sender())
	}
	err := s.mail.mailer.Reserve(owner, to, func() error { return s.budgets.Email(v) })
	if errors.Is(err, mail.ErrFull) {
		return errMailBacklog
	}
	return err
}

func (s *Server) sendMail(to string, m *broker.Message) {
	if to != "" {
		s.mail.mailer.Send(mail.Notification(to, s.config.BaseURL.String(), m))
	}
}
