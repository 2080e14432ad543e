package server

import (
	"context"
	"errors"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

func (s *Server) accountRoutes() []api.Route {
	return []api.Route{
		{Methods: api.Get, Path: "/v1/config", Handle: s.showConfig},
		{Methods: api.Get, Path: "/config.js", Handle: s.showConfigScript},
		{Methods: api.Get, Path: "/v1/account", Handle: s.showAccount},
		{Methods: api.Post, Path: "/v1/account", Handle: s.withAccounts(s.signUp)},
		{Methods: api.Delete, Path: "/v1/account", Handle: s.forUser(s.closeAccount)},
		{Methods: api.Post, Path: "/v1/account/password", Handle: s.forUser(s.changePassword)},
		{Methods: api.Post, Path: "/v1/account/login", Handle: s.forUser(s.synced(s.logIn))},
		{Methods: api.Post, Path: "/v1/account/token", Handle: s.forUser(s.synced(s.addOwnToken))},
		{Methods: api.Patch, Path: "/v1/account/token", Handle: s.forUser(s.synced(s.changeOwnToken))},
		{Methods: api.Delete, Path: "/v1/account/token", Handle: s.forUser(s.synced(s.removeOwnToken))},
		{Methods: api.Patch, Path: "/v1/account/settings", Handle: s.forUser(s.synced(s.changeSettings))},
		{Methods: api.Post, Path: "/v1/account/subscription", Handle: s.forUser(s.synced(s.addSubscription))},
		{Methods: api.Patch, Path: "/v1/account/subscription", Handle: s.forUser(s.synced(s.renameSubscription))},
		{Methods: api.Delete, Path: "/v1/account/subscription", Handle: s.forUser(s.synced(s.removeSubscription))},
		{Methods: api.Post, Path: "/v1/account/reservation", Handle: s.forUser(s.synced(s.reserve))},
		{Methods: api.Delete, Path: "/v1/account/reservation/{topic}", Handle: s.forUser(s.synced(s.unreserve))},

		{Methods: api.Get, Path: "/v1/version", Handle: s.forAdmin(showVersion)},
		{Methods: api.Get, Path: "/v1/users", Handle: s.forAdmin(s.listUsers)},
		{Methods: api.Post, Path: "/v1/users", Handle: s.forAdmin(s.addUser)},
		{Methods: api.Put, Path: "/v1/users", Handle: s.forAdmin(s.putUser)},
		{Methods: api.Delete, Path: "/v1/users", Handle: s.forAdmin(s.removeUser)},
		{Methods: api.Write, Path: "/v1/users/access", Handle: s.forAdmin(s.setRule)},
		{Methods: api.Delete, Path: "/v1/users/access", Handle: s.forAdmin(s.resetRules)},
		{Methods: api.Get, Path: "/v1/users/tokens", Handle: s.forAdmin(s.listUserTokens)},
		{Methods: api.Post, Path: "/v1/users/tokens", Handle: s.forAdmin(s.addUserToken)},
		{Methods: api.Delete, Path: "/v1/users/tokens", Handle: s.forAdmin(s.removeUserToken)},
		{Methods: api.Get, Path: "/v1/tiers", Handle: s.listTiers},
		{Methods: api.Post, Path: "/v1/tiers", Handle: s.forAdmin(s.saveTier(s.access.AddTier))},
		{Methods: api.Put, Path: "/v1/tiers", Handle: s.forAdmin(s.saveTier(s.access.ReplaceTier))},
		{Methods: api.Delete, Path: "/v1/tiers", Handle: s.forAdmin(s.removeTier)},
	}
}

// refusalCodes are the codes of the errors whose own texts are safe to show.
var refusalCodes = map[error]int{
	acl.ErrPassword:            40000,
	acl.ErrLabel:               40000,
	acl.ErrScope:               40000,
	acl.ErrTierLimit:           40000,
	topic.ErrName:              40009,
	topic.ErrPattern:           40009,
	acl.ErrNoTier:              40030,
	acl.ErrNoUser:              40031,
	acl.ErrEveryone:            40031,
	acl.ErrTierCode:            40062,
	acl.ErrTierTooSmall:        40063,
	acl.ErrAdminRule:           40064,
	acl.ErrNoToken:             40065,
	acl.ErrHintAmbiguous:       40065,
	acl.ErrNeedsTier:           40101,
	acl.ErrNotReserved:         40101,
	acl.ErrUserExists:          40901,
	acl.ErrTopicTaken:          40902,
	acl.ErrDeclaredUser:        40905,
	acl.ErrDeclaredRule:        40905,
	acl.ErrDeclaredToken:       40906,
	acl.ErrTierExists:          40909,
	acl.ErrTierInUse:           40910,
	acl.ErrTooMany:             40990,
	acl.ErrTooManyReservations: 42907,
	acl.ErrUnreadable:          api.ErrUnavailable.Code,
}

// withAccounts hides a route where there is no auth-file, and gives the manager's
// refusals their codes.
func (s *Server) withAccounts(handle api.Handler) api.Handler {
	return func(r *api.Request) error {
		if !s.config.HasAccounts() {
			return api.ErrNotFound
		}
		err := handle(r)
		for refusal, code := range refusalCodes {
			if errors.Is(err, refusal) {
				return api.Error{Code: code, Text: refusal.Error()}
			}
		}
		return err
	}
}

// forUser admits a caller to change its own account. That is a write to disk, and
// so is paid for.
func (s *Server) forUser(handle api.Handler) api.Handler {
	return s.withAccounts(func(r *api.Request) error {
		switch {
		case !r.Visitor.LoggedIn():
			return api.ErrUnauthorized
		case r.Visitor.Limited():
			return api.ErrForbidden
		}
		if err := s.budgets.Request(r.Visitor); err != nil {
			return err
		}
		return handle(r)
	})
}

func (s *Server) forAdmin(handle api.Handler) api.Handler {
	return s.withAccounts(func(r *api.Request) error {
		if !s.isAdmin(r) {
			return api.ErrUnauthorized
		}
		return handle(r)
	})
}

func (s *Server) isAdmin(r *api.Request) bool { return s.access.Snapshot().IsAdmin(r.Visitor.Caller) }

// synced tells the user's other apps about a change that succeeded.
func (s *Server) synced(handle api.Handler) api.Handler {
	return func(r *api.Request) error {
		if err := handle(r); err != nil {
			return err
		}
		news := broker.NewMessage(r.Visitor.User().SyncTopic, broker.Content{Event: broker.EventMessage, Text: `{"event":"sync"}`})
		_ = s.broker.Publish(context.WithoutCancel(r.Context()), &broker.Publication{Message: news}) // the change stands
		return nil
	}
}
