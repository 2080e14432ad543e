package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/autopush"
	"github.com/tacet-push/tacet/server/stream"
	"github.com/tacet-push/tacet/webpush"
)

var (
	errUnsigned  = api.Error{Code: 40190, Text: "unauthorized: this endpoint takes only pushes with a valid VAPID signature"}
	errMessageID = api.ErrBadRequest.Because(errors.New("a message's ID is 12 letters and digits"))
)

// OpenAutopush reads the table of channels, and turns the protocol on. It must come before the first request.
func (s *Server) OpenAutopush(channels records.Table) (err error) {
	s.autopush, err = autopush.Open(autopush.Parts{
		Origins: append([]origin.Origin{s.config.BaseURL}, s.config.BaseURLAliases...), Endpoints: s.config.UnifiedPush.Topics,
		Table: channels, Access: s.access, Budgets: s.budgets, Broker: s.broker, Tracer: s.tracer, Warnings: &s.warnings,
	})
	if err == nil {
		s.metrics.Gauge("tacet_autopush_channels", "Channels that autopush clients have registered.", s.autopush.Channels)
	}
	return err
}

// SweepChannels erases the autopush channels that have expired or lost their owners. Calls must not overlap.
func (s *Server) SweepChannels(ctx context.Context, now time.Time) error {
	return s.autopush.Upkeep(ctx, topic.DayOf(now))
}

func (s *Server) autopushRoutes() []api.Route {
	const channel = "/" + topic.ChannelPath + "{topic}"
	routes := []api.Route{
		{Methods: api.Write, Path: channel, Handle: s.pushToChannel, Reach: config.ReachPushes},
		{Methods: api.Delete, Path: channel + "/{name}", Handle: s.withdrawPush, Reach: config.ReachPushes},
	}
	// The handler checks the reach and the login itself, since a wrong token must not refuse the upgrade.
	for _, path := range []string{"/v1/autopush", "/v1/autopush/{token}"} {
		routes = append(routes, api.Route{Methods: api.Get, Path: path, Handle: s.connectAutopush, Reach: config.ReachPushes, Public: true})
	}
	return routes
}

// connectAutopush refuses the upgrade only to a client that is outside. Any other refusal
// would crash KUnifiedPush, or tie it to this URL.
func (s *Server) connectAutopush(r *api.Request) error {
	if s.autopush == nil {
		return api.ErrNotFound
	}
	loginErr := s.identifyClient(r)
	if errors.Is(loginErr, api.ErrOutside) {
		return loginErr
	}
	if err := stream.WebSocket.Check(r.Writer, r.Request); err != nil {
		return err
	}
	if slices.Contains(websocket.Subprotocols(r.Request), autopush.Subprotocol) {
		r.Writer.Header().Set("Sec-Websocket-Protocol", autopush.Subprotocol)
	}
	rd, err := s.admitClient(r, loginErr)
	if err != nil {
		s.warnOfRefusal(r.Context(), err)
		return stream.HangUp(r.Writer, r.Request)
	}
	if err = s.streams.Converse(r.Writer, r.Request, rd, rd.session); err != nil {
		s.budgets.Unsubscribe(rd.seat)
	}
	return err
}

// identifyClient lets a client in as far as any reader. It says that a token is wrong
// only if that is sure, since the client then gives up its channels.
func (s *Server) identifyClient(r *api.Request) error {
	read := &api.Route{Devices: true}
	err := s.enter(read, r)
	if _, malformed := acl.ParseToken(r.Token); errors.Is(err, api.ErrOutside) && s.config.Private.Devices && r.Token != "" && malformed != nil {
		return acl.ErrLogin
	}
	if !errors.Is(err, acl.ErrLogin) || !s.config.IsCluster() {
		return err
	}
	if err := s.autopush.Refresh(); err != nil {
		return err
	}
	return s.enter(read, r)
}

// admitClient fails only for a reason that may pass.
func (s *Server) admitClient(r *api.Request, loginErr error) (_ *reader, err error) {
	wrongToken := errors.Is(loginErr, acl.ErrLogin)
	switch {
	case wrongToken:
		r.Visitor = s.budgets.Visitor(acl.Caller{}, r.Address)
	case loginErr != nil:
		return nil, loginErr
	}
	switch {
	case s.config.BaseURL.IsZero():
		return nil, errNoBaseURL
	case s.phase.Load() == shedding:
		return nil, errDraining
	case !r.Visitor.LoggedIn():
		if err := s.budgets.Request(r.Visitor); err != nil {
			return nil, err
		}
	}
	rd := &reader{server: s, caller: r.Visitor.Caller, session: s.autopush.NewSession(r.Visitor, wrongToken)}
	rd.seat, err = s.budgets.Subscribe(r.Visitor, r.Visitor.LoggedIn())
	return rd, err
}

// mayPushToChannel asks no access rule: a channel's URL cannot be guessed, and is the right to send.
func (s *Server) mayPushToChannel(to target) error {
	if s.autopush == nil {
		return errGone
	}
	err := s.autopush.MaySend(to.topic, to.header)
	if errors.Is(err, autopush.ErrGone) {
		return errGone
	}
	if cause, unsigned := errors.AsType[autopush.SignatureError](err); unsigned {
		return errUnsigned.Because(cause)
	}
	return err
}

func (s *Server) pushToChannel(r *api.Request) error {
	name := topic.Channel(r.TopicList)
	p, err := s.publish(r.Context(), s.forApp(targetOf(r, name)), func() (*broker.Publication, error) { return s.composeForChannel(r, name) })
	if err != nil {
		s.tracer.Note(name, trace.Refused, "a Web Push: "+reason(err))
		if api.Public(err).Code == errUnsigned.Code {
			r.Writer.Header().Set("WWW-Authenticate", "vapid")
		}
		return err
	}
	webpush.Accept(r.Writer.Header(), s.autopush.URL(name)+"/"+string(p.Message.ID), max(p.TTL, p.Wait))
	r.Writer.WriteHeader(http.StatusCreated)
	return nil
}

// composeForChannel reads Web Push's headers, and none of ntfy's parameters.
func (s *Server) composeForChannel(r *api.Request, name topic.Name) (*broker.Publication, error) {
	ttl, wait := s.config.CacheDuration, s.config.UnifiedPush.Retention
	if ttl == 0 {
		wait = 0
	}
	terms, err := webpush.ParseTerms(r.Header, max(ttl, wait))
	if err != nil {
		return nil, api.ErrBadRequest.Because(err)
	}
	body, err := r.ReadBody(maxPush(s.config), errPushTooLarge)
	if err != nil {
		return nil, err
	}
	content, err := autopush.Content(r.Header, body)
	if err != nil {
		return nil, api.ErrBadRequest.Because(err)
	}
	return &broker.Publication{Message: broker.NewMessage(name, content), TTL: min(ttl, terms.TTL), Wait: min(wait, terms.TTL), Replaces: terms.Topic}, nil
}

// withdrawPush serves the Location of a push, which only its sender has been told.
func (s *Server) withdrawPush(r *api.Request) error {
	id, valid := broker.ParseID(r.Name)
	if !valid {
		return errMessageID
	}
	if err := s.budgets.Request(r.Visitor); err != nil {
		return err
	}
	if err := s.broker.Remove(r.Context(), topic.Channel(r.TopicList), id); err != nil {
		return err
	}
	r.Writer.WriteHeader(http.StatusNoContent)
	return nil
}
