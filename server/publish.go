package server

import (
	"context"
	"net/http"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
)

// A target is where a visitor wants to publish.
type target struct {
	visitor acl.Visitor
	topic   topic.Name
	opaque  bool // the message is for an app to read: Matrix, Web Push or up=1
	delayed bool
	reach   config.Reach // unset for a message that did not come over HTTP
}

func (r *request) target(name topic.Name, opaque bool) target {
	return target{visitor: r.visitor, topic: name, opaque: opaque, reach: r.reach}
}

var errGone = apiError{code: 41002, text: "the device that had this endpoint was removed"}

// publish is the one path of every message. Only once the visitor is admitted
// does it call compose, which may read a body.
func (s *Server) publish(ctx context.Context, to target, compose func() (*broker.Publication, error)) (p *broker.Publication, err error) {
	defer func() { s.metrics.Published.Count(err) }()
	push := to.opaque && s.isEndpoint(to.topic)
	// A delayed push takes up room for days, so its sender pays as for any message.
	endpointPays := push && !to.delayed
	if err := s.admitWrite(to, endpointPays); err != nil {
		return nil, err
	}
	if p, err = compose(); err != nil {
		return nil, err
	}
	if p.Opaque, p.Message.Push = to.opaque, push; endpointPays {
		p.Sender = broker.Sender(to.visitor.Sender())
	} else if err := s.budgets.Message(to.visitor); err != nil {
		return nil, err
	}

	s.traceAcceptance(to, p)
	start := time.Now()
	if err := s.broker.Publish(ctx, p); err != nil {
		return nil, err
	}
	took := time.Since(start)
	s.traceCommit(p)
	s.metrics.PublishSeconds.Observe(took.Seconds())
	s.metrics.LastPublish.Set(float64(took.Milliseconds()))
	if to.opaque {
		s.metrics.UnifiedPush.Inc()
	}
	return p, nil
}

func (s *Server) isEndpoint(name topic.Name) bool { return s.config.UnifiedPush.Topics.Matches(name) }

// admitWrite checks access, and charges a push to its endpoint and anything else
// to its visitor.
func (s *Server) admitWrite(to target, push bool) error {
	if s.disallowed(to.topic) {
		return errTopicDisallowed
	}
	if !push {
		if to.reach == config.ReachPushes {
			return errOutside
		}
		if err := s.budgets.Request(to.visitor); err != nil {
			return err
		}
	}
	if !s.access.Snapshot().Allows(to.visitor.Caller, acl.Write, to.topic) {
		return errForbidden
	}
	if push && s.config.UnifiedPush.Ownership && s.access.Gone(to.topic) {
		return errGone
	}
	if push {
		return s.budgets.Push(to.visitor, to.topic, s.broker.WasRead(to.topic))
	}
	return s.budgets.Topic(to.visitor, to.topic)
}

// publishRequest serves the routes that take a message from parameters and the body.
func (s *Server) publishRequest(r *request) error { return s.publishOrder(r, r.order()) }

func (s *Server) publishJSON(r *request) error {
	body, err := readJSON[jsonOrder](r, 2*s.config.MessageSizeLimit)
	if err != nil {
		return err
	}
	o := r.order()
	if err := body.override(o); err != nil {
		return err
	}
	return s.publishOrder(r, o)
}

func (s *Server) publishOrder(r *request, o *order) error {
	d := &draft{order: o}
	to := r.target(o.topic, o.opaque && o.pollID == "")
	to.delayed = o.delay != ""
	p, err := s.publish(r.Context(), to, func() (*broker.Publication, error) {
		if err := s.checkOrder(r, d); err != nil {
			return nil, err
		}
		if err := s.readBody(r, d); err != nil {
			return nil, err
		}
		return d.publication(), s.payForMail(r.visitor, d.mailTo)
	})
	if err != nil {
		// After a failed commit the message may still arrive, and needs its file.
		if d.upload != "" && publicError(err) != errUnavailable {
			_ = s.uploads.Remove(d.upload) // or else it expires
		}
		return err
	}
	s.sendMail(d.mailTo, p.Message)
	status := http.StatusOK
	if webpush.Recognise(r.Header) {
		status = http.StatusCreated
		webpush.Accept(r.w.Header(), s.config.BaseURL.String()+"/v1/messages/"+string(p.Message.ID), p.TTL)
	}
	return r.reply(status, p.Message.AppendJSON(nil))
}

// publishEvent serves the routes that clear or delete a sequence's notification.
func (s *Server) publishEvent(event broker.Event) func(*request) error {
	return func(r *request) error {
		to := r.target(topic.Name(r.topicList), false)
		p, err := s.publishContent(r.Context(), to, broker.Content{Event: event, SequenceID: r.name})
		if err != nil {
			return err
		}
		return r.reply(http.StatusOK, p.Message.AppendJSON(nil))
	}
}

// publishContent is publish for content that is ready, and is kept for the usual time.
func (s *Server) publishContent(ctx context.Context, to target, content broker.Content) (*broker.Publication, error) {
	return s.publish(ctx, to, func() (*broker.Publication, error) {
		return &broker.Publication{Message: broker.NewMessage(to.topic, content), TTL: s.budgets.Quota(to.visitor.User()).MessageExpiry}, nil
	})
}
