package account

import (
	"cmp"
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

type userView struct {
	Username string      `json:"username"`
	Role     acl.Role    `json:"role"`
	Tier     string      `json:"tier,omitempty"`
	Grants   []grantView `json:"grants,omitempty"`
}

type grantView struct {
	Topic      topic.Pattern  `json:"topic"`
	Permission acl.Permission `json:"permission"`
}

func (h *Handlers) listUsers(r *api.Request) error {
	snapshot := h.Access.Snapshot()
	var users []userView
	for _, u := range snapshot.Users() {
		user := userView{Username: u.Name, Role: u.Role}
		if u.Tier != nil {
			user.Tier = u.Tier.Code
		}
		for _, rule := range snapshot.Rules(u) {
			user.Grants = append(user.Grants, grantView{rule.Pattern, rule.Permission})
		}
		users = append(users, user)
	}
	return api.ReplyJSON(r, users)
}

// A userRequest is the body of a request to make, change or remove a user.
type userRequest struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Hash     string `json:"hash"`
	Tier     string `json:"tier"`
}

func (u userRequest) hasPassword() bool { return u.Password != "" || u.Hash != "" }

func (h *Handlers) addUser(r *api.Request, body userRequest) error {
	if body.hasPassword() && h.Access.Snapshot().User(body.Username) != nil && body.Username != acl.Everyone {
		return acl.ErrUserExists
	}
	return h.saveUser(r, body, false)
}

func (h *Handlers) putUser(r *api.Request, body userRequest) error {
	user := h.Access.Snapshot().User(body.Username)
	switch {
	case !body.hasPassword() && body.Tier == "":
		return api.ErrBadRequest.Because(errors.New("give a password, a hash or a tier"))
	case user != nil && user.Role == acl.RoleAdmin:
		return api.ErrForbidden.Because(errNotRegular)
	}
	return h.saveUser(r, body, user != nil)
}

// saveUser checks the name and the tier first, so that a mistake leaves no half-made user.
func (h *Handlers) saveUser(r *api.Request, body userRequest, exists bool) error {
	if err := acl.CheckUserName(body.Username); err != nil {
		return api.ErrBadRequest.Because(err)
	}
	if body.Tier != "" && body.Tier != acl.NoTier && h.Access.Snapshot().Tier(body.Tier) == nil {
		return acl.ErrNoTier
	}
	if !exists || body.hasPassword() {
		hash, err := h.requestedHash(r, body)
		switch {
		case err != nil:
		case exists:
			err = h.by(r).SetPassword(body.Username, hash)
		default:
			err = h.by(r).AddUser(body.Username, acl.RoleUser, hash)
		}
		if err != nil {
			return err
		}
	}
	if body.Tier == "" {
		return r.ReplySuccess()
	}
	return r.Conclude(h.by(r).SetTier(body.Username, body.Tier))
}

func (h *Handlers) requestedHash(r *api.Request, body userRequest) (acl.PasswordHash, error) {
	if body.Hash == "" {
		return h.newPassword(r, body.Password)
	}
	hash, err := acl.ParsePasswordHash(body.Hash)
	if err != nil {
		return "", errHash.Because(err)
	}
	return hash, nil
}

func (h *Handlers) removeUser(r *api.Request, body userRequest) error {
	if user := h.Access.Snapshot().User(body.Username); user != nil && user.Role != acl.RoleUser {
		return api.ErrUnauthorized.Because(errNotRegular)
	}
	return r.Conclude(h.by(r).RemoveUser(body.Username))
}

type ruleRequest struct {
	Username   string        `json:"username"`
	Topic      topic.Pattern `json:"topic"`
	Permission string        `json:"permission"`
}

// withRule insists on a user, since to the manager an empty name means all of them.
func (h *Handlers) withRule(change func(*api.Request, ruleRequest) error) api.Handler {
	return withBody(h, func(r *api.Request, body ruleRequest) error {
		if h.Access.Snapshot().User(body.Username) == nil {
			return acl.ErrNoUser
		}
		return r.Conclude(change(r, body))
	})
}

func (h *Handlers) setRule(r *api.Request, body ruleRequest) error {
	permission, err := acl.ParsePermission(body.Permission)
	if err != nil {
		return errPermission.Because(err)
	}
	return h.by(r).SetRule(body.Username, body.Topic, permission)
}

func (h *Handlers) resetRules(r *api.Request, body ruleRequest) error {
	return h.by(r).ResetRules(body.Username, body.Topic)
}

func (h *Handlers) listUserTokens(r *api.Request) error {
	user := h.Access.Snapshot().User(r.Param(paramUsername))
	if user == nil {
		return acl.ErrNoUser
	}
	return api.ReplyJSON(r, tokensOf(user))
}

type userTokenRequest struct {
	Username string `json:"username"`
	tokenRequest
}

func (h *Handlers) addUserToken(r *api.Request, body userTokenRequest) error {
	return h.issueToken(r, body.Username, body.tokenRequest)
}

type tokenRemoval struct {
	Username string    `json:"username"`
	Token    acl.Token `json:"token"`
}

func (h *Handlers) removeUserToken(r *api.Request, body tokenRemoval) error {
	return r.Conclude(h.by(r).RemoveToken(body.Username, body.Token))
}

// A TierView is a tier as the API shows and takes it.
type TierView struct {
	Code   string      `json:"code"`
	Name   string      `json:"name"`
	Limits *LimitsView `json:"limits,omitempty"`
}

// listTiers answers others than admins with 404, as an ntfy with no price list does.
func (h *Handlers) listTiers(r *api.Request) error {
	if !h.isAdmin(r) {
		return api.ErrNotFound
	}
	tiers := []TierView{}
	for _, t := range h.Access.Snapshot().Tiers() {
		tiers = append(tiers, TierView{Code: t.Code, Name: t.Name, Limits: new(limitsOf(t.Quota))})
	}
	return api.ReplyJSON(r, tiers)
}

func (h *Handlers) saveTier(save func(acl.Tier) error) api.Handler {
	return withBody(h, func(r *api.Request, body TierView) error {
		limits := cmp.Or(body.Limits, &LimitsView{})
		return r.Conclude(save(acl.Tier{Code: body.Code, Name: cmp.Or(body.Name, body.Code), Quota: limits.quota()}))
	})
}

func (h *Handlers) removeTier(r *api.Request, body TierView) error {
	return r.Conclude(h.Access.RemoveTier(body.Code))
}
