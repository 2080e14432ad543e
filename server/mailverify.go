package server

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server/internal/api"
)

var (
	errMailCode   = api.Error{Code: 40051, Text: "invalid request: the code is wrong, or has expired"}
	errMailExists = api.Error{Code: 40907, Text: "conflict: the account already has that mail address"}
)

func (s *Server) mailRoutes() []api.Route {
	return []api.Route{
		{Methods: api.Put, Path: "/v1/account/email/verify", Handle: s.aboutAddress(s.sendCode)},
		{Methods: api.Put, Path: "/v1/account/email", Handle: s.aboutAddress(s.addAddress)},
		{Methods: api.Delete, Path: "/v1/account/email", Handle: s.aboutAddress(s.removeAddress)},
	}
}

// An addressRequest is a user's request about one mail address.
type addressRequest struct {
	*api.Request
	mail.Claim
	code string
}

// aboutAddress does what the routes share: it admits the caller, and reads the body.
func (s *Server) aboutAddress(handle func(addressRequest) error) api.Handler {
	return s.forUser(s.synced(func(r *api.Request) error {
		if s.mail.mailer == nil {
			return api.ErrNotFound
		}
		body, err := api.ReadChange[struct {
			Email string `json:"email"`
			Code  string `json:"code"`
		}](s.access, r)
		if err != nil {
			return err
		}
		if !mail.IsAddress(body.Email) {
			return errMailAddress
		}
		return r.Conclude(handle(addressRequest{r, mail.Claim{User: r.Visitor.Name(), Address: body.Email}, body.Code}))
	}))
}

func (s *Server) sendCode(r addressRequest) error {
	if slices.Contains(r.Visitor.User().Emails, r.Claim.Address) {
		return errMailExists
	}
	if err := s.payForMail(r.Visitor, r.Claim.Address); err != nil {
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
		if slices.Contains(addresses, r.Claim.Address) {
			return nil, errMailExists
		}
		return append(addresses, r.Claim.Address), nil
	})
}

func (s *Server) removeAddress(r addressRequest) error {
	return s.access.ChangeEmails(r.User, func(addresses []string) ([]string, error) {
		return slices.DeleteFunc(addresses, func(address string) bool { return address == r.Claim.Address }), nil
	})
}
