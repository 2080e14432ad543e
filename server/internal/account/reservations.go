package account

import (
	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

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
	return r.Conclude(h.Access.Reserve(r.Visitor.Name(), acl.Reservation{Topic: name, Everyone: everyone}))
}

// unreserve erases first, while the reservation still keeps others out.
func (h *Handlers) unreserve(r *api.Request) error {
	name := topic.Name(r.TopicList)
	if r.Flag(paramDeleteMessages, false) && r.Visitor.User().Reserved(name) {
		if err := h.EraseTopics(r.Context(), name); err != nil {
			return err
		}
	}
	return r.Conclude(h.Access.Unreserve(r.Visitor.Name(), name))
}
