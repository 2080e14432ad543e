package account

import (
	"cmp"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

var (
	errSubscribed = api.Error{Code: 40903, Text: "conflict: the account already has that subscription"}

	paramBaseURL = api.NewParam("x-baseurl", "baseurl")
	paramTopic   = api.NewParam("x-topic", "topic")
)

// changeSettings leaves alone what the body leaves out.
func (h *Handlers) changeSettings(r *api.Request) error {
	body, err := api.ReadChange[struct {
		Language     *string           `json:"language"`
		Notification *acl.Notification `json:"notification"`
	}](h.Access, r)
	if err != nil {
		return err
	}
	return r.Conclude(h.Access.ChangeSettings(r.Visitor.Name(), func(settings *acl.Settings) error {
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

func (h *Handlers) addSubscription(r *api.Request) error {
	return h.saveSubscription(r, func(settings *acl.Settings, sub acl.Subscription) error {
		if settings.Index(sub) >= 0 {
			return errSubscribed
		}
		settings.Subscriptions = append(settings.Subscriptions, sub)
		return nil
	})
}

func (h *Handlers) renameSubscription(r *api.Request) error {
	return h.saveSubscription(r, func(settings *acl.Settings, sub acl.Subscription) error {
		i := settings.Index(sub)
		if i < 0 {
			return api.ErrNotFound
		}
		settings.Subscriptions[i] = sub
		return nil
	})
}

// saveSubscription has the body put in its place, and answers with it.
func (h *Handlers) saveSubscription(r *api.Request, place func(*acl.Settings, acl.Subscription) error) error {
	sub, err := api.ReadChange[acl.Subscription](h.Access, r)
	if err != nil {
		return err
	}
	if err := h.Access.ChangeSettings(r.Visitor.Name(), func(settings *acl.Settings) error { return place(settings, sub) }); err != nil {
		return err
	}
	return api.ReplyJSON(r, sub)
}

func (h *Handlers) removeSubscription(r *api.Request) error {
	sub := acl.Subscription{BaseURL: r.Param(paramBaseURL), Topic: topic.Name(r.Param(paramTopic))}
	return r.Conclude(h.Access.ChangeSettings(r.Visitor.Name(), func(settings *acl.Settings) error {
		if i := settings.Index(sub); i >= 0 {
			settings.Subscriptions = slices.Delete(settings.Subscriptions, i, i+1)
		}
		return nil
	}))
}
