package server

import (
	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

var (
	errPermission = apiError{code: 40025, text: "invalid request: not a permission"}

	paramDeleteMessages = newParam("x-delete-messages", "delete-messages")
)

func (s *Server) reserve(r *request) error {
	body, err := readChange[struct {
		Topic    string `json:"topic"`
		Everyone string `json:"everyone"`
	}](s, r)
	if err != nil {
		return err
	}
	name, err := topic.Parse(body.Topic)
	if err != nil {
		return err
	}
	everyone, err := acl.ParsePermission(body.Everyone)
	if err != nil {
		return errPermission.because(err)
	}
	if s.disallowed(name) {
		return errTopicDisallowed
	}
	return r.conclude(s.access.Reserve(r.visitor.Name(), acl.Reservation{Topic: name, Everyone: everyone}))
}

// unreserve erases first, while the reservation still keeps others out.
func (s *Server) unreserve(r *request) error {
	name := topic.Name(r.topicList)
	if r.flag(paramDeleteMessages, false) && r.visitor.User().Reserved(name) {
		if err := s.eraseTopics(r.Context(), name); err != nil {
			return err
		}
	}
	return r.conclude(s.access.Unreserve(r.visitor.Name(), name))
}
