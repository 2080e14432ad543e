package server

import (
	"net/http"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

// A target is where a visitor wants to publish, and what kind of message.
type target struct {
	visitor acl.Visitor
	topic   topic.Name
	reach   config.Reach // unset for a message that did not come over HTTP
	header  http.Header  // likewise; it may hold the sender's signature
	opaque  bool         // the message is for an app to read: Matrix, Web Push or up=1
	push    bool         // it is opaque, and the topic is an endpoint
	delayed bool
}

func targetOf(r *api.Request, name topic.Name) target {
	return target{visitor: r.Visitor, topic: name, reach: r.Reach, header: r.Header}
}

// forApp marks a message as opaque. This is the one place that decides what is a push.
func (s *Server) forApp(to target) target {
	to.opaque, to.push = true, s.isEndpoint(to.topic)
	return to
}

func (s *Server) isEndpoint(name topic.Name) bool {
	return name.IsChannel() || s.config.UnifiedPush.Topics.Matches(name)
}

// endpointPays reports whether the message is charged to the endpoint, not to the sender.
// A delayed push takes up room for days, so its sender pays as for any message.
func (to target) endpointPays() bool { return to.push && !to.delayed }

var errGone = api.Error{Code: 41002, Text: "the endpoint is gone: its device was removed, or its app gave it up"}

// mayWrite is the access check of every message. It charges nothing.
func (s *Server) mayWrite(to target) error {
	switch {
	case api.Disallowed(s.config, to.topic):
		return api.ErrTopicDisallowed
	case to.reach == config.ReachPushes && !to.endpointPays():
		return api.ErrOutside
	case to.topic.IsChannel():
		return s.autopush.mayPush(to)
	case !s.access.Snapshot().Allows(to.visitor.Caller, acl.Write, to.topic):
		return api.ErrForbidden
	case to.push && s.config.UnifiedPush.Ownership && s.access.Gone(to.topic):
		return errGone
	}
	return nil
}

// An admission is the permission to publish one message, which has been paid for.
type admission struct {
	target
	charge acl.Charge // to be refunded if no message comes of it
}

// admitWrite checks access, and charges a push to its endpoint and anything else
// to its visitor. It needs no body, so it comes before one is read.
func (s *Server) admitWrite(to target) (a admission, err error) {
	a.target = to
	if !to.endpointPays() { // a refused request costs too, so that guessing is slow
		if err := s.budgets.Request(to.visitor); err != nil {
			return a, err
		}
	}
	if err := s.mayWrite(to); err != nil {
		return a, err
	}
	if to.endpointPays() {
		a.charge, err = s.budgets.ChargePush(to.visitor, to.topic, s.broker.WasRead(to.topic))
	} else if err = s.payForTopic(to.visitor, to.topic); err == nil {
		a.charge, err = s.budgets.ChargeMessage(to.visitor)
	}
	return a, err
}

// payForTopic charges for an ordinary topic if it is new. The budgets forget their
// topics in a restart, so one that has stored messages does not count as new.
func (s *Server) payForTopic(v acl.Visitor, name topic.Name) error {
	if s.budgets.UseTopic(name) {
		return nil
	}
	stored, err := s.broker.HasMessages(name)
	if err != nil {
		return err
	}
	if stored {
		s.budgets.RestoreTopic(name)
		return nil
	}
	return s.budgets.Topic(v, name)
}
