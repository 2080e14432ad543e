package server

import (
	"errors"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

var (
	errHash       = api.Error{Code: 40069, Text: "invalid request: not a password hash"}
	errNotRegular = errors.New("only a user with the role user can be changed here")

	paramUsername = api.NewParam("x-username", "username")
)

type userJSON struct {
	Username string      `json:"username"`
	Role     acl.Role    `json:"role"`
	Tier     string      `json:"tier,omitempty"`
	Grants   []grantJSON `json:"grants,omitempty"`
}

type grantJSON struct {
	Topic      topic.Pattern  `json:"topic"`
	Permission acl.Permission `json:"permission"`
}

func (s *Server) listUsers(r *api.Request) error {
	snapshot := s.access.Snapshot()
	var users []userJSON
	for _, u := range snapshot.Users() {
		user := userJSON{Username: u.Name, Role: u.Role}
		if u.Tier != nil {
			user.Tier = u.Tier.Code
		}
		for _, rule := range snapshot.Rules(u) {
			user.Grants = append(user.Grants, grantJSON{rule.Pattern, rule.Permission})
		}
		users = append(users, user)
	}
	return api.ReplyJSON(r, users)
}

// A userOrder is the body of a request to make, change or remove a user.
type userOrder struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Hash     string `json:"hash"`
	Tier     string `json:"tier"`
}

func (o userOrder) hasPassword() bool { return o.Password != "" || o.Hash != "" }

func (s *Server) addUser(r *api.Request) error {
	order, err := api.ReadChange[userOrder](s.access, r)
	switch {
	case err != nil:
		return err
	case order.hasPassword() && s.access.Snapshot().User(order.Username) != nil && order.Username != acl.Everyone:
		return acl.ErrUserExists
	}
	return s.saveUser(r, order, false)
}

func (s *Server) putUser(r *api.Request) error {
	order, err := api.ReadChange[userOrder](s.access, r)
	if err != nil {
		return err
	}
	user := s.access.Snapshot().User(order.Username)
	switch {
	case !order.hasPassword() && order.Tier == "":
		return api.ErrBadRequest.Because(errors.New("give a password, a hash or a tier"))
	case user != nil && user.Role == acl.RoleAdmin:
		return api.ErrForbidden.Because(errNotRegular)
	}
	return s.saveUser(r, order, user != nil)
}

// saveUser checks the name and the tier first, so that a mistake leaves no half-made user.
func (s *Server) saveUser(r *api.Request, order userOrder, exists bool) error {
	if err := acl.CheckUserName(order.Username); err != nil {
		return api.ErrBadRequest.Because(err)
	}
	if order.Tier != "" && order.Tier != acl.NoTier && s.access.Snapshot().Tier(order.Tier) == nil {
		return acl.ErrNoTier
	}
	if !exists || order.hasPassword() {
		hash, err := s.orderedHash(r, order)
		switch {
		case err != nil:
		case exists:
			err = s.access.SetPassword(order.Username, hash)
		default:
			err = s.access.AddUser(order.Username, acl.RoleUser, hash)
		}
		if err != nil {
			return err
		}
	}
	if order.Tier == "" {
		return r.ReplySuccess()
	}
	return r.Conclude(s.access.SetTier(order.Username, order.Tier))
}

func (s *Server) orderedHash(r *api.Request, order userOrder) (acl.PasswordHash, error) {
	if order.Hash == "" {
		return s.newPassword(r, order.Password)
	}
	hash, err := acl.ParsePasswordHash(order.Hash)
	if err != nil {
		return "", errHash.Because(err)
	}
	return hash, nil
}

func (s *Server) removeUser(r *api.Request) error {
	order, err := api.ReadChange[userOrder](s.access, r)
	if err != nil {
		return err
	}
	if user := s.access.Snapshot().User(order.Username); user != nil && user.Role != acl.RoleUser {
		return api.ErrUnauthorized.Because(errNotRegular)
	}
	return r.Conclude(s.access.RemoveUser(order.Username))
}

type ruleOrder struct {
	Username   string        `json:"username"`
	Topic      topic.Pattern `json:"topic"`
	Permission string        `json:"permission"`
}

// readRule insists on a user, since to the manager an empty name means all of them.
func (s *Server) readRule(r *api.Request) (ruleOrder, error) {
	order, err := api.ReadChange[ruleOrder](s.access, r)
	if err == nil && s.access.Snapshot().User(order.Username) == nil {
		err = acl.ErrNoUser
	}
	return order, err
}

func (s *Server) setRule(r *api.Request) error {
	order, err := s.readRule(r)
	if err != nil {
		return err
	}
	permission, err := acl.ParsePermission(order.Permission)
	if err != nil {
		return errPermission.Because(err)
	}
	return r.Conclude(s.access.SetRule(order.Username, order.Topic, permission))
}

func (s *Server) resetRules(r *api.Request) error {
	order, err := s.readRule(r)
	if err != nil {
		return err
	}
	return r.Conclude(s.access.ResetRules(order.Username, order.Topic))
}

func (s *Server) listUserTokens(r *api.Request) error {
	user := s.access.Snapshot().User(r.Param(paramUsername))
	if user == nil {
		return acl.ErrNoUser
	}
	return api.ReplyJSON(r, tokensOf(user))
}

func (s *Server) addUserToken(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Username string `json:"username"`
		tokenOrder
	}](s.access, r)
	if err != nil {
		return err
	}
	return s.issueToken(r, body.Username, body.tokenOrder)
}

func (s *Server) removeUserToken(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Username string    `json:"username"`
		Token    acl.Token `json:"token"`
	}](s.access, r)
	if err != nil {
		return err
	}
	return r.Conclude(s.access.RemoveToken(body.Username, body.Token))
}
