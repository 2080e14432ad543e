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

type settingsChange struct {
	Language      *string            `json:"language"`
	Notification  *acl.Notification  `json:"notification"`
	Subscriptions []acl.Subscription `json:"subscriptions"`
}

// changeSettings leaves alone what the body leaves out.
func (h *Handlers) changeSettings(r *api.Request, body settingsChange) error {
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
		for _, sub := range body.Subscriptions {
			mergeSubscription(settings, sub)
		}
		return nil
	}))
}

// mergeSubscription adds a subscription, or changes those of its fields that are given.
func mergeSubscription(settings *acl.Settings, sub acl.Subscription) {
	i := settings.Index(sub)
	if i < 0 {
		settings.Subscriptions = append(settings.Subscriptions, sub)
		return
	}
	old := &settings.Subscriptions[i]
	old.DisplayName, old.Read = cmp.Or(sub.DisplayName, old.DisplayName), cmp.Or(sub.Read, old.Read)
}

func addSubscription(settings *acl.Settings, sub acl.Subscription) error {
	if settings.Index(sub) >= 0 {
		return errSubscribed
	}
	settings.Subscriptions = append(settings.Subscriptions, sub)
	return nil
}

func renameSubscription(settings *acl.Settings, sub acl.Subscription) error {
	i := settings.Index(sub)
	if i < 0 {
		return api.ErrNotFound
	}
	settings.Subscriptions[i].DisplayName = sub.DisplayName
	return nil
}

// saveSubscription lets place put the body into the caller's settings, and answers with it.
func (h *Handlers) saveSubscription(place func(*acl.Settings, acl.Subscription) error) api.Handler {
	return withBody(h, func(r *api.Request, sub acl.Subscription) error {
		if err := h.Access.ChangeSettings(r.Visitor.Name(), func(settings *acl.Settings) error { return place(settings, sub) }); err != nil {
			return err
		}
		return api.ReplyJSON(r, sub)
	})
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

var (
	errPermission = api.Error{Code: 40025, Text: "invalid request: not a permission"}

	paramDeleteMessages = api.NewParam("x-delete-messages", "delete-messages")
)

type reservationRequest struct {
	Topic    string `json:"topic"`
	Everyone string `json:"everyone"`
}

func (h *Handlers) reserve(r *api.Request, body reservationRequest) error {
	name, err := topic.Parse(body.Topic)
	if err != nil {
		return err
	}
	everyone, err := acl.ParsePermission(body.Everyone)
	if err != nil {
		return errPermission.Because(err)
	}
	if api.Disallowed(h.Config, name) {
		return api.ErrTopicDisallowed
	}
	return r.Conclude(h.by(r).Reserve(r.Visitor.Name(), acl.Reservation{Topic: name, Everyone: everyone}))
}

// unreserve erases first, while the reservation still keeps others out.
func (h *Handlers) unreserve(r *api.Request) error {
	name := topic.Name(r.TopicList)
	if r.Flag(paramDeleteMessages, false) && r.Visitor.User().Reserved(name) {
		if err := h.EraseTopics(r.Context(), name); err != nil {
			return err
		}
	}
	return r.Conclude(h.by(r).Unreserve(r.Visitor.Name(), name))
}
