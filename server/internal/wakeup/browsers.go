package wakeup

import (
	"errors"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/webpush"
	"github.com/tacet-push/tacet/webpush/browser"
)

const maxBrowserTopics = 50

var (
	errBrowserBody     = api.Error{Code: 40038, Text: "invalid request: not a Web Push subscription"}
	errBrowserService  = api.Error{Code: 40039, Text: "invalid request: " + browser.ErrService.Error()}
	errBrowserTopics   = api.Error{Code: 40040, Text: "invalid request: a browser can be notified of 50 topics at most"}
	errTooManyBrowsers = api.Error{Code: 40990, Text: "conflict: " + browser.ErrTooMany.Error()}
)

// A browserOrder is the body of both requests to /v1/webpush.
type browserOrder struct {
	Endpoint, Auth, P256DH string
	Topics                 []topic.Name
}

// changeBrowser serves /v1/webpush, which is no sequence of the topic v1 even while it is off.
func (h *Handlers) changeBrowser(change func(*api.Request, browserOrder) error) api.Handler {
	return func(r *api.Request) error {
		if h.Browsers == nil {
			return api.ErrNotFound
		}
		if err := h.Budgets.Request(r.Visitor); err != nil {
			return err
		}
		order, err := api.ReadChange[browserOrder](h.Access, r)
		switch {
		case errors.Is(err, api.ErrUnauthorized):
			return err
		case err != nil:
			return api.Error{Code: errBrowserBody.Code, Text: api.Public(err).Text}
		case order.Endpoint == "":
			return errBrowserBody.Because(errors.New("it has no endpoint"))
		}
		switch err := change(r, order); {
		case errors.Is(err, webpush.ErrKeys):
			return errBrowserBody.Because(err)
		case errors.Is(err, browser.ErrService):
			return errBrowserService
		case errors.Is(err, browser.ErrNotOwner):
			return api.ErrForbidden.Because(err)
		case errors.Is(err, browser.ErrTooMany):
			return errTooManyBrowsers
		default:
			return r.Conclude(err)
		}
	}
}

func (h *Handlers) subscribeBrowser(r *api.Request, o browserOrder) error {
	switch {
	case o.Auth == "" || o.P256DH == "":
		return webpush.ErrKeys
	case len(o.Topics) > maxBrowserTopics:
		return errBrowserTopics
	case slices.ContainsFunc(o.Topics, func(name topic.Name) bool { return !api.IsTopic(string(name)) }):
		return api.ErrTopic
	case slices.ContainsFunc(o.Topics, func(name topic.Name) bool { return api.Disallowed(h.Config, name) }):
		return api.ErrTopicDisallowed
	case !h.Access.Snapshot().Allows(r.Visitor.Caller, acl.Read, o.Topics...):
		return api.ErrForbidden
	}
	return h.Browsers.Subscribe(r.Visitor.Caller, h.Budgets.Network(r.Address),
		webpush.Subscription{Endpoint: o.Endpoint, Auth: o.Auth, P256DH: o.P256DH, Topics: o.Topics})
}

func (h *Handlers) unsubscribeBrowser(r *api.Request, o browserOrder) error {
	return h.Browsers.Unsubscribe(r.Visitor.Caller, o.Endpoint, o.Auth)
}
