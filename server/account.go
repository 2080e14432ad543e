package server

import (
	"errors"

	"github.com/tacet-push/tacet/acl"
)

var (
	errNoSignUp     = apiError{code: 40022, text: "invalid request: sign-up is off"}
	errConfirmation = apiError{code: 40026, text: "invalid request: the password is wrong"}
	errUserName     = apiError{code: 40046, text: "invalid request: not a user name"}
)

func (s *Server) signUp(r *request) error {
	create := func() error { return s.createAccount(r) }
	switch {
	case s.isAdmin(r):
		return r.conclude(create())
	case !s.config.Accounts.Signup:
		return errNoSignUp
	case r.visitor.LoggedIn():
		return errUnauthorized
	}
	if err := s.budgets.Request(r.visitor); err != nil {
		return err
	}
	return r.conclude(s.budgets.SignUp(r.visitor, create))
}

func (s *Server) createAccount(r *request) error {
	body, err := readChange[struct {
		Username string `json:"username"`
		Password string `json:"password"`
	}](s, r)
	if err != nil {
		return err
	}
	if s.access.Snapshot().User(body.Username) != nil {
		return acl.ErrUserExists // before the work of hashing
	}
	if err := acl.CheckUserName(body.Username); err != nil {
		return errUserName.because(err)
	}
	hash, err := s.newPassword(r, body.Password)
	if err != nil {
		return err
	}
	return s.access.AddUser(body.Username, acl.RoleUser, hash)
}

func (s *Server) newPassword(r *request, password string) (acl.PasswordHash, error) {
	return s.access.NewPassword(password, s.budgets.Network(r.address))
}

// confirm is a login, so that a stolen token cannot guess its user's password any faster.
func (s *Server) confirm(r *request, password string) error {
	if password == "" {
		return errBadRequest
	}
	_, err := s.access.Login(acl.Credentials{User: r.visitor.Name(), Password: password}, s.budgets.Network(r.address))
	if errors.Is(err, acl.ErrLogin) {
		return errConfirmation
	}
	return err
}

func (s *Server) changePassword(r *request) error {
	body, err := readChange[struct {
		Password string `json:"password"`
		New      string `json:"new_password"`
	}](s, r)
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
	return r.conclude(s.access.SetPassword(r.visitor.Name(), hash))
}

func (s *Server) closeAccount(r *request) error {
	body, err := readChange[struct {
		Password string `json:"password"`
	}](s, r)
	if err != nil {
		return err
	}
	if err := s.confirm(r, body.Password); err != nil {
		return err
	}
	if !s.access.Snapshot().Recognises(r.visitor.Caller) {
		return errUnauthorized
	}
	return r.conclude(s.access.RemoveUser(r.visitor.Name()))
}
