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

// A browserRequest is the body of both requests to /v1/webpush.
type browserRequest struct {
	Endpoint, Auth, P256DH string
	Topics                 []topic.Name
}

// changeBrowser serves /v1/webpush, even while it is off, lest that be taken for a publish to v1.
func (h *Handlers) changeBrowser(change func(*api.Request, browserRequest) error) api.Handler {
	return func(r *api.Request) error {
		if h.Browsers == nil {
			return api.ErrNotFound
		}
		if err := h.Budgets.Request(r.Visitor); err != nil {
			return err
		}
		body, err := api.ReadChange[browserRequest](h.Access, r)
		switch {
		case errors.Is(err, api.ErrUnauthorized):
			return err
		case err != nil:
			return api.Error{Code: errBrowserBody.Code, Text: api.Public(err).Text}
		case body.Endpoint == "":
			return errBrowserBody.Because(errors.New("it has no endpoint"))
		}
		switch err := change(r, body); {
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

func (h *Handlers) subscribeBrowser(r *api.Request, body browserRequest) error {
	switch {
	case body.Auth == "" || body.P256DH == "":
		return webpush.ErrKeys
	case len(body.Topics) > maxBrowserTopics:
		return errBrowserTopics
	case slices.ContainsFunc(body.Topics, func(name topic.Name) bool { return !api.IsTopic(string(name)) }):
		return api.ErrTopic
	case slices.ContainsFunc(body.Topics, func(name topic.Name) bool { return api.Disallowed(h.Config, name) }):
		return api.ErrTopicDisallowed
	case !h.Access.Snapshot().Allows(r.Visitor.Caller, acl.Read, body.Topics...):
		return api.ErrForbidden
	}
	return h.Browsers.Subscribe(r.Visitor.Caller, h.Budgets.Network(r.Address),
		webpush.Subscription{Endpoint: body.Endpoint, Auth: body.Auth, P256DH: body.P256DH, Topics: body.Topics})
}

func (h *Handlers) unsubscribeBrowser(r *api.Request, body browserRequest) error {
	return h.Browsers.Unsubscribe(r.Visitor.Caller, body.Endpoint, body.Auth)
}
