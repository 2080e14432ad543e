// Package account serves the routes of ntfy's account API: a caller's own account, with
// its tokens, settings and mail addresses, and for admins the users and tiers.
package account

import (
	"context"
	"errors"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/mailout"
)

// Handlers answer the account routes.
type Handlers struct {
	Config      *config.Config
	Access      *acl.Manager
	Budgets     *acl.Budgets
	Broker      *broker.Broker
	Uploads     upload.Store // nil without attachment-cache-dir
	Outbox      *mailout.Outbox
	EraseTopics func(context.Context, ...topic.Name) error

	codes mail.Codes // that verify mail addresses
}

// Routes lists them.
func (h *Handlers) Routes() []api.Route {
	return []api.Route{
		{Methods: api.Get, Path: "/v1/account", Handle: h.showAccount},
		{Methods: api.Post, Path: "/v1/account", Handle: h.withAccounts(h.signUp)},
		{Methods: api.Delete, Path: "/v1/account", Handle: h.forUser(withBody(h, h.closeAccount))},
		{Methods: api.Post, Path: "/v1/account/password", Handle: h.forUser(withBody(h, h.changePassword))},
		{Methods: api.Post, Path: "/v1/account/login", Handle: h.forUser(h.synced(h.logIn))},
		{Methods: api.Post, Path: "/v1/account/token", Handle: h.forUser(h.synced(h.addOwnToken))},
		{Methods: api.Patch, Path: "/v1/account/token", Handle: h.forUser(h.synced(h.changeOwnToken))},
		{Methods: api.Delete, Path: "/v1/account/token", Handle: h.forUser(h.synced(h.removeOwnToken))},
		{Methods: api.Patch, Path: "/v1/account/settings", Handle: h.forUser(h.synced(withBody(h, h.changeSettings)))},
		{Methods: api.Post, Path: "/v1/account/subscription", Handle: h.forUser(h.synced(h.saveSubscription(addSubscription)))},
		{Methods: api.Patch, Path: "/v1/account/subscription", Handle: h.forUser(h.synced(h.saveSubscription(renameSubscription)))},
		{Methods: api.Delete, Path: "/v1/account/subscription", Handle: h.forUser(h.synced(h.removeSubscription))},
		{Methods: api.Post, Path: "/v1/account/reservation", Handle: h.forUser(h.synced(withBody(h, h.reserve)))},
		{Methods: api.Delete, Path: "/v1/account/reservation/{topic}", Handle: h.forUser(h.synced(h.unreserve))},
		{Methods: api.Put, Path: "/v1/account/email/verify", Handle: h.aboutAddress(h.sendCode)},
		{Methods: api.Put, Path: "/v1/account/email", Handle: h.aboutAddress(h.addAddress)},
		{Methods: api.Delete, Path: "/v1/account/email", Handle: h.aboutAddress(h.removeAddress)},

		{Methods: api.Get, Path: "/v1/version", Handle: h.forAdmin(showVersion)},
		{Methods: api.Get, Path: "/v1/users", Handle: h.forAdmin(h.listUsers)},
		{Methods: api.Post, Path: "/v1/users", Handle: h.forAdmin(withBody(h, h.addUser))},
		{Methods: api.Put, Path: "/v1/users", Handle: h.forAdmin(withBody(h, h.putUser))},
		{Methods: api.Delete, Path: "/v1/users", Handle: h.forAdmin(withBody(h, h.removeUser))},
		{Methods: api.Write, Path: "/v1/users/access", Handle: h.forAdmin(h.withRule(h.setRule))},
		{Methods: api.Delete, Path: "/v1/users/access", Handle: h.forAdmin(h.withRule(h.resetRules))},
		{Methods: api.Get, Path: "/v1/users/tokens", Handle: h.forAdmin(h.listUserTokens)},
		{Methods: api.Post, Path: "/v1/users/tokens", Handle: h.forAdmin(withBody(h, h.addUserToken))},
		{Methods: api.Delete, Path: "/v1/users/tokens", Handle: h.forAdmin(withBody(h, h.removeUserToken))},
		{Methods: api.Get, Path: "/v1/tiers", Handle: h.listTiers},
		{Methods: api.Post, Path: "/v1/tiers", Handle: h.forAdmin(h.saveTier(h.Access.AddTier))},
		{Methods: api.Put, Path: "/v1/tiers", Handle: h.forAdmin(h.saveTier(h.Access.ReplaceTier))},
		{Methods: api.Delete, Path: "/v1/tiers", Handle: h.forAdmin(withBody(h, h.removeTier))},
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
func (h *Handlers) withAccounts(handle api.Handler) api.Handler {
	return func(r *api.Request) error {
		if !h.Config.HasAccounts() {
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

// forUser admits a caller to change its own account, and charges for the write to disk.
func (h *Handlers) forUser(handle api.Handler) api.Handler {
	return h.withAccounts(func(r *api.Request) error {
		switch {
		case !r.Visitor.LoggedIn():
			return api.ErrUnauthorized
		case r.Visitor.Limited():
			return api.ErrForbidden
		}
		if err := h.Budgets.Request(r.Visitor); err != nil {
			return err
		}
		return handle(r)
	})
}

func (h *Handlers) forAdmin(handle api.Handler) api.Handler {
	return h.withAccounts(func(r *api.Request) error {
		if !h.isAdmin(r) {
			return api.ErrUnauthorized
		}
		return handle(r)
	})
}

// by returns the manager through which a request makes its changes.
func (h *Handlers) by(r *api.Request) *acl.Manager { return h.Access.As(r.Actor()) }

func (h *Handlers) isAdmin(r *api.Request) bool { return h.Access.Snapshot().IsAdmin(r.Visitor.Caller) }

// synced tells the user's other apps about a change that succeeded.
func (h *Handlers) synced(handle api.Handler) api.Handler {
	return func(r *api.Request) error {
		if err := handle(r); err != nil {
			return err
		}
		news := broker.NewMessage(r.Visitor.User().SyncTopic, broker.Content{Event: broker.EventMessage, Text: `{"event":"sync"}`})
		_ = h.Broker.Publish(context.WithoutCancel(r.Context()), &broker.Publication{Message: news}) // the change stands
		return nil
	}
}

// withBody reads the JSON body that a handler needs.
func withBody[T any](h *Handlers, handle func(*api.Request, T) error) api.Handler {
	return func(r *api.Request) error {
		body, err := api.ReadChange[T](h.Access, r)
		if err != nil {
			return err
		}
		return handle(r, body)
	}
}

func showVersion(r *api.Request) error {
	commit, date := "unknown", "unknown"
	if hash, at := build.Commit(); hash != "" {
		commit, date = hash, at.Format(time.RFC3339)
	}
	return api.ReplyJSON(r, struct {
		Version string `json:"version"`
		Commit  string `json:"commit"`
		Date    string `json:"date"`
	}{build.Version(), commit, date})
}
