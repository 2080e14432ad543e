package server

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/mail"
)

var (
	errNoMail         = apiError{code: 40001, text: "this server sends no mail"}
	errMailAddress    = apiError{code: 40050, text: "invalid request: not a mail address"}
	errMailUnverified = apiError{code: 40052, text: "invalid request: the account has not verified that mail address"}
	errMailAnonymous  = apiError{code: 40053, text: "invalid request: sending mail needs a login"}
	errMailBacklog    = apiError{code: 50391, text: "too much mail is waiting", retryAfter: time.Minute}
)

// A Mailer sends mail in the background.
type Mailer interface {
	// Full is asked before a letter is promised, because Send cannot refuse.
	Full() bool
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
	own, mustVerify := isTrue(requested), s.config.Mail.Verify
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

func (s *Server) payForMail(v acl.Visitor, to string) error {
	switch {
	case to == "":
		return nil
	case s.mail.mailer.Full():
		return errMailBacklog
	}
	return s.budgets.Email(v)
}

func (s *Server) sendMail(to string, m *broker.Message) {
	if to != "" {
		s.mail.mailer.Send(mail.Notification(to, s.config.BaseURL.String(), m))
	}
}
