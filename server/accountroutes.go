package server

import (
	"context"
	"errors"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

const maxAccountBody = 32 << 10

func (s *Server) accountRoutes() []route {
	return []route{
		{methods: get, path: "/v1/config", handle: s.showConfig},
		{methods: get, path: "/config.js", handle: s.showConfigScript},
		{methods: get, path: "/v1/account", handle: s.showAccount},
		{methods: post, path: "/v1/account", handle: s.withAccounts(s.signUp)},
		{methods: remove, path: "/v1/account", handle: s.forUser(s.closeAccount)},
		{methods: post, path: "/v1/account/password", handle: s.forUser(s.changePassword)},
		{methods: post, path: "/v1/account/login", handle: s.forUser(s.synced(s.logIn))},
		{methods: post, path: "/v1/account/token", handle: s.forUser(s.synced(s.addOwnToken))},
		{methods: patch, path: "/v1/account/token", handle: s.forUser(s.synced(s.changeOwnToken))},
		{methods: remove, path: "/v1/account/token", handle: s.forUser(s.synced(s.removeOwnToken))},
		{methods: patch, path: "/v1/account/settings", handle: s.forUser(s.synced(s.changeSettings))},
		{methods: post, path: "/v1/account/subscription", handle: s.forUser(s.synced(s.addSubscription))},
		{methods: patch, path: "/v1/account/subscription", handle: s.forUser(s.synced(s.renameSubscription))},
		{methods: remove, path: "/v1/account/subscription", handle: s.forUser(s.synced(s.removeSubscription))},
		{methods: post, path: "/v1/account/reservation", handle: s.forUser(s.synced(s.reserve))},
		{methods: remove, path: "/v1/account/reservation/{topic}", handle: s.forUser(s.synced(s.unreserve))},

		{methods: get, path: "/v1/version", handle: s.forAdmin(showVersion)},
		{methods: get, path: "/v1/users", handle: s.forAdmin(s.listUsers)},
		{methods: post, path: "/v1/users", handle: s.forAdmin(s.addUser)},
		{methods: put, path: "/v1/users", handle: s.forAdmin(s.putUser)},
		{methods: remove, path: "/v1/users", handle: s.forAdmin(s.removeUser)},
		{methods: write, path: "/v1/users/access", handle: s.forAdmin(s.setRule)},
		{methods: remove, path: "/v1/users/access", handle: s.forAdmin(s.resetRules)},
		{methods: get, path: "/v1/users/tokens", handle: s.forAdmin(s.listUserTokens)},
		{methods: post, path: "/v1/users/tokens", handle: s.forAdmin(s.addUserToken)},
		{methods: remove, path: "/v1/users/tokens", handle: s.forAdmin(s.removeUserToken)},
		{methods: get, path: "/v1/tiers", handle: s.listTiers},
		{methods: post, path: "/v1/tiers", handle: s.forAdmin(s.saveTier(s.access.AddTier))},
		{methods: put, path: "/v1/tiers", handle: s.forAdmin(s.saveTier(s.access.ReplaceTier))},
		{methods: remove, path: "/v1/tiers", handle: s.forAdmin(s.removeTier)},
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
	acl.ErrUnreadable:          errUnavailable.code,
}

// withAccounts hides a route where there is no auth-file, and gives the manager's
// refusals their codes.
func (s *Server) withAccounts(handle func(*request) error) func(*request) error {
	return func(r *request) error {
		if !s.config.HasAccounts() {
			return errNotFound
		}
		err := handle(r)
		for refusal, code := range refusalCodes {
			if errors.Is(err, refusal) {
				return apiError{code: code, text: refusal.Error()}
			}
		}
		return err
	}
}

// forUser admits a caller to change its own account. That is a write to disk, and
// so is paid for.
func (s *Server) forUser(handle func(*request) error) func(*request) error {
	return s.withAccounts(func(r *request) error {
		switch {
		case !r.visitor.LoggedIn():
			return errUnauthorized
		case r.visitor.Limited():
			return errForbidden
		}
		if err := s.budgets.Request(r.visitor); err != nil {
			return err
		}
		return handle(r)
	})
}

func (s *Server) forAdmin(handle func(*request) error) func(*request) error {
	return s.withAccounts(func(r *request) error {
		if !s.isAdmin(r) {
			return errUnauthorized
		}
		return handle(r)
	})
}

func (s *Server) isAdmin(r *request) bool { return s.access.Snapshot().IsAdmin(r.visitor.Caller) }

// synced tells the user's other apps about a change that succeeded.
func (s *Server) synced(handle func(*request) error) func(*request) error {
	return func(r *request) error {
		if err := handle(r); err != nil {
			return err
		}
		news := broker.NewMessage(r.visitor.User().SyncTopic, broker.Content{Event: broker.EventMessage, Text: `{"event":"sync"}`})
		_ = s.broker.Publish(context.WithoutCancel(r.Context()), &broker.Publication{Message: news}) // the change stands
		return nil
	}
}

// readChange is readJSON for a change to accounts. A slow body must not let a
// caller act after it has lost its credential or its role.
func readChange[T any](s *Server, r *request) (T, error) {
	wasAdmin := s.isAdmin(r)
	value, err := readJSON[T](r, maxAccountBody)
	if !s.access.Snapshot().Recognises(r.visitor.Caller) || wasAdmin && !s.isAdmin(r) {
		return value, errUnauthorized
	}
	return value, err
}

// conclude answers a change that has no result.
func (r *request) conclude(err error) error {
	if err != nil {
		return err
	}
	return r.replySuccess()
}
