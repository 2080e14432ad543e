package server

import (
	"errors"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/server/internal/api"
)

var (
	errNoSignUp     = api.Error{Code: 40022, Text: "invalid request: sign-up is off"}
	errConfirmation = api.Error{Code: 40026, Text: "invalid request: the password is wrong"}
	errUserName     = api.Error{Code: 40046, Text: "invalid request: not a user name"}
)

func (s *Server) signUp(r *api.Request) error {
	create := func() error { return s.createAccount(r) }
	switch {
	case s.isAdmin(r):
		return r.Conclude(create())
	case !s.config.Accounts.Signup:
		return errNoSignUp
	case r.Visitor.LoggedIn():
		return api.ErrUnauthorized
	}
	if err := s.budgets.Request(r.Visitor); err != nil {
		return err
	}
	return r.Conclude(s.budgets.SignUp(r.Visitor, create))
}

func (s *Server) createAccount(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Username string `json:"username"`
		Password string `json:"password"`
	}](s.access, r)
	if err != nil {
		return err
	}
	if s.access.Snapshot().User(body.Username) != nil {
		return acl.ErrUserExists // before the work of hashing
	}
	if err := acl.CheckUserName(body.Username); err != nil {
		return errUserName.Because(err)
	}
	hash, err := s.newPassword(r, body.Password)
	if err != nil {
		return err
	}
	return s.access.AddUser(body.Username, acl.RoleUser, hash)
}

func (s *Server) newPassword(r *api.Request, password string) (acl.PasswordHash, error) {
	return s.access.NewPassword(password, s.budgets.Network(r.Address))
}

// confirm is a login, so that a stolen token cannot guess its user's password any faster.
func (s *Server) confirm(r *api.Request, password string) error {
	if password == "" {
		return api.ErrBadRequest
	}
	_, err := s.access.Login(acl.Credentials{User: r.Visitor.Name(), Password: password}, s.budgets.Network(r.Address))
	if errors.Is(err, acl.ErrLogin) {
		return errConfirmation
	}
	return err
}

func (s *Server) changePassword(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Password string `json:"password"`
		New      string `json:"new_password"`
	}](s.access, r)
	if err != nil {
		return err
	}
	if body.New == "" {
		return acl.ErrPassword
	}
	if err := s.confirm(r, body.Password); err != nil {
		return err
	}
	hash, err := s.newPassword(r, body.New)
	if err != nil {
		return err
	}
	return r.Conclude(s.access.SetPassword(r.Visitor.Name(), hash))
}

func (s *Server) closeAccount(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Password string `json:"password"`
	}](s.access, r)
	if err != nil {
		return err
	}
	if err := s.confirm(r, body.Password); err != nil {
		return err
	}
	if !s.access.Snapshot().Recognises(r.Visitor.Caller) {
		return api.ErrUnauthorized
	}
	return r.Conclude(s.access.RemoveUser(r.Visitor.Name()))
}
