package server

import (
	"errors"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
	"github.com/tacet-push/tacet/webpush/browser"
)

const maxBrowserTopics = 50

var (
	errBrowserBody     = apiError{code: 40038, text: "invalid request: not a Web Push subscription"}
	errBrowserService  = apiError{code: 40039, text: "invalid request: " + browser.ErrService.Error()}
	errBrowserTopics   = apiError{code: 40040, text: "invalid request: a browser can be notified of 50 topics at most"}
	errTooManyBrowsers = apiError{code: 40990, text: "conflict: " + browser.ErrTooMany.Error()}
)

// A browserOrder is the body of both requests to /v1/webpush.
type browserOrder struct {
	Endpoint, Auth, P256DH string
	Topics                 []topic.Name
}

// changeBrowser serves /v1/webpush, which is no sequence of the topic v1 even while it is off.
func (s *Server) changeBrowser(change func(*request, browserOrder) error) func(*request) error {
	return func(r *request) error {
		if s.browsers == nil {
			return errNotFound
		}
		if err := s.budgets.Request(r.visitor); err != nil {
			return err
		}
		order, err := readChange[browserOrder](s, r)
		switch {
		case errors.Is(err, errUnauthorized):
			return err
		case err != nil:
			return apiError{code: errBrowserBody.code, text: publicError(err).text}
		case order.Endpoint == "":
			return errBrowserBody.because(errors.New("it has no endpoint"))
		}
		switch err := change(r, order); {
		case errors.Is(err, webpush.ErrKeys):
			return errBrowserBody.because(err)
		case errors.Is(err, browser.ErrService):
			return errBrowserService
		case errors.Is(err, browser.ErrNotOwner):
			return errForbidden.because(err)
		case errors.Is(err, browser.ErrTooMany):
			return errTooManyBrowsers
		default:
			return r.conclude(err)
		}
	}
}

func (s *Server) subscribeBrowser(r *request, o browserOrder) error {
	switch {
	case o.Auth == "" || o.P256DH == "":
		return webpush.ErrKeys
	case len(o.Topics) > maxBrowserTopics:
		return errBrowserTopics
	case slices.ContainsFunc(o.Topics, func(name topic.Name) bool { return !isTopic(string(name)) }):
		return errTopic
	case slices.ContainsFunc(o.Topics, s.disallowed):
		return errTopicDisallowed
	case !s.access.Snapshot().Allows(r.visitor.Caller, acl.Read, o.Topics...):
		return errForbidden
	}
	return s.browsers.Subscribe(r.visitor.Caller, s.budgets.Network(r.address),
		webpush.Subscription{Endpoint: o.Endpoint, Auth: o.Auth, P256DH: o.P256DH, Topics: o.Topics})
}

func (s *Server) unsubscribeBrowser(r *request, o browserOrder) error {
	return s.browsers.Unsubscribe(r.visitor.Caller, o.Endpoint, o.Auth)
}
