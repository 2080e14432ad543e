package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/webpush"
)

var (
	paramMessage     = newParam("x-message", "message", "m")
	paramCache       = newParam("x-cache", "cache")
	paramUnifiedPush = newParam("x-unifiedpush", "unifiedpush", "up")
)

// emptyText stands in for a message with no text, which the apps cannot show.
const emptyText = "triggered"

// A target is where a visitor wants to publish.
type target struct {
	visitor acl.Visitor
	topic   topic.Name
	opaque  bool // the message is for an app to read: Matrix, Web Push or up=1
}

// publish is the one path of every message. Only once the visitor is admitted
// does it call compose, which may read a body.
func (s *Server) publish(ctx context.Context, to target, compose func() (*broker.Publication, error)) (p *broker.Publication, err error) {
	defer func() { s.metrics.Published.Count(err) }()
	push := to.opaque && s.isEndpoint(to.topic)
	if err := s.admitWrite(to, push); err != nil {
		return nil, err
	}
	if p, err = compose(); err != nil {
		return nil, err
	}
	if push {
		p.Message.Push, p.Sender = true, broker.Sender(to.visitor.Sender())
	} else if err := s.budgets.Message(to.visitor); err != nil {
		return nil, err
	}

	start := time.Now()
	if err := s.broker.Publish(ctx, p); err != nil {
		return nil, err
	}
	took := time.Since(start)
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
		if err := s.budgets.Request(to.visitor); err != nil {
			return err
		}
	}
	if !s.access.Snapshot().Allows(to.visitor.Caller, acl.Write, to.topic) {
		return errForbidden
	}
	if push {
		return s.budgets.Push(to.visitor, to.topic, s.broker.WasRead(to.topic))
	}
	return s.budgets.Topic(to.visitor, to.topic)
}

// publishBody serves PUT and POST to a topic.
func (s *Server) publishBody(r *request) error {
	isWebPush := webpush.Recognise(r.Header)
	to := target{visitor: r.visitor, topic: topic.Name(r.topicList), opaque: isWebPush || r.flag(paramUnifiedPush, false)}
	p, err := s.publish(r.Context(), to, func() (*broker.Publication, error) {
		if to.opaque {
			return s.composeOpaque(r, to.topic)
		}
		return s.composeText(r, to.topic)
	})
	if err != nil {
		return err
	}
	status := http.StatusOK
	if isWebPush {
		status = http.StatusCreated
		webpush.Accept(r.w.Header(), s.config.BaseURL.String()+"/v1/messages/"+string(p.Message.ID), p.TTL)
	}
	return r.reply(status, p.Message.AppendJSON(nil))
}

func (s *Server) composeOpaque(r *request, name topic.Name) (*broker.Publication, error) {
	terms, err := webpush.ParseTerms(r.Header, s.retention(r))
	if err != nil {
		return nil, errBadRequest.because(err)
	}
	body, err := r.body(s.maxPush(), errPushTooLarge)
	if err != nil {
		return nil, err
	}
	if len(body) == 0 {
		body = []byte(cmp.Or(r.param(paramMessage), emptyText))
	}
	return &broker.Publication{Message: broker.NewMessage(name, broker.Opaque(body)), TTL: terms.TTL, Replaces: terms.Topic}, nil
}

func (s *Server) maxPush() int64 { return max(webpush.MaxBody, s.config.MessageSizeLimit) }

func (s *Server) composeText(r *request, name topic.Name) (*broker.Publication, error) {
	body, err := r.body(s.config.MessageSizeLimit-1, errNoAttachments)
	if err != nil {
		return nil, err
	}
	text := cmp.Or(strings.TrimSpace(string(body)), strings.ReplaceAll(r.param(paramMessage), `\n`, "\n"), emptyText)
	if !utf8.ValidString(text) || int64(len(text)) > s.config.MessageSizeLimit {
		return nil, errNoAttachments
	}
	content := broker.Content{Event: broker.EventMessage, Text: text}
	return &broker.Publication{Message: broker.NewMessage(name, content), TTL: s.retention(r)}, nil
}

func (s *Server) retention(r *request) time.Duration {
	if !r.flag(paramCache, true) {
		return 0
	}
	return s.config.CacheDuration
}

func unifiedPushDiscovery(r *request) error {
	if !r.flag(paramUnifiedPush, false) {
		return errNotFound
	}
	return r.replyText(`{"unifiedpush":{"version":1}}`)
}
