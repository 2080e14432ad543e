package account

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

func (h *Handlers) signUp(r *api.Request) error {
	create := func() error { return h.createAccount(r) }
	switch {
	case h.isAdmin(r):
		return r.Conclude(create())
	case !h.Config.Accounts.Signup:
		return errNoSignUp
	case r.Visitor.LoggedIn():
		return api.ErrUnauthorized
	}
	if err := h.Budgets.Request(r.Visitor); err != nil {
		return err
	}
	return r.Conclude(h.Budgets.SignUp(r.Visitor, create))
}

func (h *Handlers) createAccount(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Username string `json:"username"`
		Password string `json:"password"`
	}](h.Access, r)
	if err != nil {
		return err
	}
	if h.Access.Snapshot().User(body.Username) != nil {
		return acl.ErrUserExists // before the work of hashing
	}
	if err := acl.CheckUserName(body.Username); err != nil {
		return errUserName.Because(err)
	}
	hash, err := h.newPassword(r, body.Password)
	if err != nil {
		return err
	}
	return h.by(r).AddUser(body.Username, acl.RoleUser, hash)
}

func (h *Handlers) newPassword(r *api.Request, password string) (acl.PasswordHash, error) {
	return h.Access.NewPassword(password, h.Budgets.Network(r.Address))
}

// confirm checks the password as a login does, so that the limit on wrong ones applies.
func (h *Handlers) confirm(r *api.Request, password string) error {
	if password == "" {
		return api.ErrBadRequest
	}
	_, err := h.by(r).Login(acl.Credentials{User: r.Visitor.Name(), Password: password}, h.Budgets.Network(r.Address))
	if errors.Is(err, acl.ErrLogin) {
		return errConfirmation
	}
	return err
}

type passwordChange struct {
	Password string `json:"password"`
	New      string `json:"new_password"`
}

func (h *Handlers) changePassword(r *api.Request, body passwordChange) error {
	if body.New == "" {
		return acl.ErrPassword
	}
	if err := h.confirm(r, body.Password); err != nil {
		return err
	}
	hash, err := h.newPassword(r, body.New)
	if err != nil {
		return err
	}
	return r.Conclude(h.by(r).SetPassword(r.Visitor.Name(), hash))
}

type confirmation struct {
	Password string `json:"password"`
}

func (h *Handlers) closeAccount(r *api.Request, body confirmation) error {
	if err := h.confirm(r, body.Password); err != nil {
		return err
	}
	if !h.Access.Snapshot().Recognises(r.Visitor.Caller) {
		return api.ErrUnauthorized
	}
	return r.Conclude(h.by(r).RemoveUser(r.Visitor.Name()))
}
