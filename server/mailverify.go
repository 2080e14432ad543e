package server

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/mail"
)

var (
	errMailCode   = apiError{code: 40051, text: "invalid request: the code is wrong, or has expired"}
	errMailExists = apiError{code: 40907, text: "conflict: the account already has that mail address"}
)

func (s *Server) mailRoutes() []route {
	return []route{
		{methods: put, path: "/v1/account/email/verify", handle: s.aboutAddress(s.sendCode)},
		{methods: put, path: "/v1/account/email", handle: s.aboutAddress(s.addAddress)},
		{methods: remove, path: "/v1/account/email", handle: s.aboutAddress(s.removeAddress)},
	}
}

// An addressRequest is a user's request about one mail address.
type addressRequest struct {
	*request
	mail.Claim
	code string
}

// aboutAddress does what the routes share: it admits the caller, and reads the body.
func (s *Server) aboutAddress(handle func(addressRequest) error) func(*request) error {
	return s.forUser(s.synced(func(r *request) error {
		if s.mail.mailer == nil {
			return errNotFound
		}
		body, err := readChange[struct {
			Email string `json:"email"`
			Code  string `json:"code"`
		}](s, r)
		if err != nil {
			return err
		}
		if !mail.IsAddress(body.Email) {
			return errMailAddress
		}
		return r.conclude(handle(addressRequest{r, mail.Claim{User: r.visitor.Name(), Address: body.Email}, body.Code}))
	}))
}

func (s *Server) sendCode(r addressRequest) error {
	if slices.Contains(r.visitor.User().Emails, r.Address) {
		return errMailExists
	}
	if err := s.payForMail(r.visitor, r.Address); err != nil {
		return err
	}
	letter, ok := s.mail.codes.Issue(r.Claim, time.Now())
	if !ok {
		return errMailBacklog
	}
	s.mail.mailer.Send(letter)
	return nil
}

func (s *Server) addAddress(r addressRequest) error {
	if !s.mail.codes.Redeem(r.Claim, r.code, time.Now()) {
		return errMailCode
	}
	return s.access.ChangeEmails(r.User, func(addresses []string) ([]string, error) {
		if slices.Contains(addresses, r.Address) {
			return nil, errMailExists
		}
		return append(addresses, r.Address), nil
	})
}

func (s *Server) removeAddress(r addressRequest) error {
	return s.access.ChangeEmails(r.User, func(addresses []string) ([]string, error) {
		return slices.DeleteFunc(addresses, func(address string) bool { return address == r.Address }), nil
	})
}
