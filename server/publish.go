package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/webpush"
)

// A composer makes the publication of a message that has been admitted. It may read a body.
type composer func() (*broker.Publication, error)

// publish is the one path of every message.
func (s *Server) publish(ctx context.Context, to target, compose composer) (*broker.Publication, error) {
	admitted, err := s.admitWrite(to)
	if err != nil {
		s.metrics.Published.Count(err)
		notePush(s.health, to, err)
		return nil, err
	}
	return s.publishAdmitted(ctx, admitted, compose)
}

// publishAdmitted is the second half of publish. Work that is not done is not charged.
func (s *Server) publishAdmitted(ctx context.Context, to admission, compose composer) (p *broker.Publication, err error) {
	defer func() {
		s.metrics.Published.Count(err)
		notePush(s.health, to.target, err)
		if err != nil || p.Repeat {
			to.charge.Refund()
		}
	}()
	if p, err = compose(); err != nil {
		return nil, err
	}
	p.Opaque, p.Message.Push = to.opaque, to.push
	p.Sender, p.LoggedIn = broker.Sender(to.visitor.Sender()), to.visitor.LoggedIn()
	p.Early = to.charge.Early()

	s.traceAcceptance(to.target, p)
	start := time.Now()
	if err := s.broker.Publish(ctx, p); err != nil {
		return nil, countNoRoom(s.metrics, err)
	}
	took := time.Since(start)
	s.traceCommit(p)
	s.metrics.PublishSeconds.Observe(took.Seconds())
	s.metrics.LastPublish.Set(float64(took.Milliseconds()))
	// In a cluster the phone may be on another node.
	if to.push && !p.Repeat && p.Message.Expires == 0 && !s.config.IsCluster() && s.broker.Subscribers(to.topic) == 0 {
		s.metrics.NotStored.Add(1)
	}
	if to.opaque {
		s.metrics.UnifiedPush.Inc()
	}
	return p, nil
}

// countNoRoom counts an error if it is a refusal of the store's, and returns what the client is told.
func countNoRoom(m *metrics.Metrics, err error) error {
	switch {
	case errors.Is(err, broker.ErrTooManyHeld):
		m.NoRoom(string(broker.RoomUnread))
	case errors.Is(err, broker.ErrEndpointFull):
		m.NoRoom(string(broker.RoomEndpoint))
		return api.Error{Code: api.ErrFull.Code, Text: err.Error(), RetryAfter: api.ErrFull.RetryAfter}
	case errors.Is(err, broker.ErrSenderFull):
		m.NoRoom(string(broker.RoomSender))
		return api.Error{Code: api.ErrFull.Code, Text: err.Error(), RetryAfter: api.ErrFull.RetryAfter}
	case errors.Is(err, broker.ErrFull):
		m.NoRoom(string(broker.RoomStore))
	}
	return err
}

// publishPlain serves the routes that take a message from parameters and the body.
func (s *Server) publishPlain(r *api.Request) error { return s.newPublishRequest(r).publish() }

func (s *Server) publishJSON(r *api.Request) error {
	body, err := api.ReadJSON[publishJSONBody](r, 2*s.Config().MessageSizeLimit)
	if err != nil {
		return err
	}
	pr := s.newPublishRequest(r)
	if err := body.override(pr); err != nil {
		return err
	}
	return pr.publish()
}

func (pr *publishRequest) publish() error {
	s, r := pr.server, pr.from
	to := targetOf(r, pr.topic)
	to.delayed = pr.delay != ""
	if pr.opaque && pr.pollID == "" {
		to = s.forApp(to)
	}
	compose := pr.composeMessage
	if to.push {
		compose = pr.composePush
	}
	p, err := s.publish(r.Context(), to, compose)
	if err != nil {
		if api.Public(err).Status() == http.StatusForbidden && webpush.Recognise(r.Header) {
			s.warnOfForbiddenWebPush(to)
		}
		s.removeUnpublished(pr.upload, err)
		return err
	}
	s.outbox.Notify(pr.mailTo, p.Message)
	status := http.StatusOK
	if webpush.Recognise(r.Header) {
		status = http.StatusCreated
		webpush.Accept(r.Writer.Header(), s.config.BaseURL.String()+"/v1/messages/"+string(p.Message.ID), max(p.TTL, p.Wait))
	}
	return r.Reply(status, p.Message.AppendJSON(nil))
}

// composeMessage does all that ntfy's parameters ask for. The body comes last, so
// that a client which waits for "100 Continue" is refused before it sends one.
func (pr *publishRequest) composeMessage() (_ *broker.Publication, err error) {
	if err := pr.checkParams(); err != nil {
		return nil, err
	}
	if pr.pollID != "" {
		pr.mailTo = ""
	}
	if err := pr.server.outbox.Reserve(pr.from.Visitor, pr.mailTo); err != nil {
		return nil, err
	}
	if err := pr.readBody(); err != nil {
		return nil, err
	}
	return pr.publication(), nil
}

// publishEvent serves the routes that clear or delete a sequence's notification.
func (s *Server) publishEvent(event broker.Event) api.Handler {
	return func(r *api.Request) error {
		to := targetOf(r, topic.Name(r.TopicList))
		p, err := s.publishContent(r.Context(), to, broker.Content{Event: event, SequenceID: r.Name})
		if err != nil {
			return err
		}
		return r.Reply(http.StatusOK, p.Message.AppendJSON(nil))
	}
}

// publishContent is publish for content that is ready, and is kept for the usual time.
func (s *Server) publishContent(ctx context.Context, to target, content broker.Content) (*broker.Publication, error) {
	return s.publish(ctx, to, func() (*broker.Publication, error) {
		ttl := s.budgets.Quota(to.visitor.User()).MessageExpiry
		return &broker.Publication{Message: broker.NewMessage(to.topic, content), TTL: ttl, Wait: s.config.UnifiedPush.Retention}, nil
	})
}
