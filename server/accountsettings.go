package server

import (
	"cmp"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

var (
	errSubscribed = apiError{code: 40903, text: "conflict: the account already has that subscription"}

	paramBaseURL = newParam("x-baseurl", "baseurl")
	paramTopic   = newParam("x-topic", "topic")
)

// changeSettings leaves alone what the body leaves out.
func (s *Server) changeSettings(r *request) error {
	body, err := readChange[struct {
		Language     *string           `json:"language"`
		Notification *acl.Notification `json:"notification"`
	}](s, r)
	if err != nil {
		return err
	}
	return r.conclude(s.access.ChangeSettings(r.visitor.Name(), func(settings *acl.Settings) error {
		settings.Language = *cmp.Or(body.Language, &settings.Language)
		if given := body.Notification; given != nil {
			old := cmp.Or(settings.Notification, given)
			settings.Notification = &acl.Notification{
				Sound:       cmp.Or(given.Sound, old.Sound),
				MinPriority: cmp.Or(given.MinPriority, old.MinPriority),
				DeleteAfter: cmp.Or(given.DeleteAfter, old.DeleteAfter),
			}
		}
		return nil
	}))
}

func (s *Server) addSubscription(r *request) error {
	return s.saveSubscription(r, func(settings *acl.Settings, sub acl.Subscription) error {
		if settings.Index(sub) >= 0 {
			return errSubscribed
		}
		settings.Subscriptions = append(settings.Subscriptions, sub)
		return nil
	})
}

func (s *Server) renameSubscription(r *request) error {
	return s.saveSubscription(r, func(settings *acl.Settings, sub acl.Subscription) error {
		i := settings.Index(sub)
		if i < 0 {
			return errNotFound
		}
		settings.Subscriptions[i] = sub
		return nil
	})
}

// saveSubscription has the body put in its place, and answers with it.
func (s *Server) saveSubscription(r *request, place func(*acl.Settings, acl.Subscription) error) error {
	sub, err := readChange[acl.Subscription](s, r)
	if err != nil {
		return err
	}
	if err := s.access.ChangeSettings(r.visitor.Name(), func(settings *acl.Settings) error { return place(settings, sub) }); err != nil {
		return err
	}
	return replyJSON(r, sub)
}

func (s *Server) removeSubscription(r *request) error {
	sub := acl.Subscription{BaseURL: r.param(paramBaseURL), Topic: topic.Name(r.param(paramTopic))}
	return r.conclude(s.access.ChangeSettings(r.visitor.Name(), func(settings *acl.Settings) error {
		if i := settings.Index(sub); i >= 0 {
			settings.Subscriptions = slices.Delete(settings.Subscriptions, i, i+1)
		}
		return nil
	}))
}
