package server

import (
	"context"
	"errors"
	"log/slog"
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
	s.autopush.service, err = autopush.Open(autopush.Parts{
		Origins: func() []origin.Origin { return s.gateway.Load().Origins }, Endpoints: s.config.UnifiedPush.Topics,
		Table: channels, Access: s.access, Budgets: s.budgets, Broker: s.broker, Tracer: s.tracer, Warnings: &s.warnings,
		Progress: s.autopush.noteProgress,
	})
	if err == nil {
		s.metrics.Gauge("tacet_autopush_channels", "Channels that autopush clients have registered.", s.autopush.service.Channels)
	}
	return err
}

// SweepChannels erases the autopush channels that have expired or lost their owners. Calls must not overlap.
func (s *Server) SweepChannels(ctx context.Context, now time.Time) error {
	return s.autopush.service.Upkeep(ctx, topic.DayOf(now))
}

// autopushHandlers serve the socket of autopush's clients, and the URLs of their channels.
type autopushHandlers struct {
	server  *Server
	service *autopush.Service // nil until OpenAutopush
}

func (h *autopushHandlers) routes() []api.Route {
	const channel = "/" + topic.ChannelPath + "{topic}"
	routes := []api.Route{
		{Methods: api.Write, Path: channel, Handle: h.push, Reach: config.ReachPushes},
		{Methods: api.Delete, Path: channel + "/{name}", Handle: h.withdraw, Reach: config.ReachPushes},
	}
	// The handler checks the reach and the login itself, since a wrong token must not refuse the upgrade.
	for _, path := range []string{"/v1/autopush", "/v1/autopush/{token}"} {
		routes = append(routes, api.Route{Methods: api.Get, Path: path, Handle: h.connect, Reach: config.ReachPushes, Public: true})
	}
	return routes
}

// connect refuses the upgrade only to a client that is outside. Any other refusal
// would crash KUnifiedPush, or tie it to this URL.
func (h *autopushHandlers) connect(r *api.Request) error {
	if h.service == nil {
		return api.ErrNotFound
	}
	loginErr := h.identify(r)
	if loginErr != nil {
		readRefused(h.server.health, r, loginErr)
	}
	if errors.Is(loginErr, api.ErrOutside) {
		return loginErr
	}
	if err := stream.WebSocket.Check(r.Writer, r.Request); err != nil {
		return err
	}
	if slices.Contains(websocket.Subprotocols(r.Request), autopush.Subprotocol) {
		r.Writer.Header().Set("Sec-Websocket-Protocol", autopush.Subprotocol)
	}
	rd, err := h.admit(r, loginErr)
	if err != nil {
		h.server.warnOfRefusal(r.Context(), err)
		readRefused(h.server.health, r, err)
		return stream.HangUp(r.Writer, r.Request)
	}
	rd.noteAutopush()
	if err = h.server.streams.Converse(r.Writer, r.Request, rd, rd.session); err != nil {
		h.server.budgets.Unsubscribe(rd.seat)
		rd.noteEnd()
	}
	return err
}

// identify lets a client in as far as any reader. It says that a token is wrong
// only if that is sure, since the client then gives up its channels.
func (h *autopushHandlers) identify(r *api.Request) error {
	read := &api.Route{Devices: true}
	err := h.server.enter(read, r)
	if _, malformed := acl.ParseToken(r.Token); errors.Is(err, api.ErrOutside) && h.server.config.Private.Devices && r.Token != "" && malformed != nil {
		return acl.ErrLogin
	}
	if !errors.Is(err, acl.ErrLogin) || !h.server.config.IsCluster() {
		return err
	}
	if err := h.service.Refresh(); err != nil {
		return err
	}
	return h.server.enter(read, r)
}

// admit fails only for a reason that may pass.
func (h *autopushHandlers) admit(r *api.Request, loginErr error) (_ *reader, err error) {
	wrongToken := errors.Is(loginErr, acl.ErrLogin)
	switch {
	case wrongToken:
		r.Visitor = h.server.budgets.Visitor(acl.Caller{}, r.Address)
	case loginErr != nil:
		return nil, loginErr
	}
	switch {
	case h.server.config.BaseURL.IsZero():
		return nil, errNoBaseURL
	case h.server.phase.Load() == shedding:
		return nil, errDraining
	case !r.Visitor.LoggedIn():
		if err := h.server.budgets.Request(r.Visitor); err != nil {
			return nil, err
		}
	}
	rd := &reader{server: h.server, caller: r.Visitor.Caller, session: h.service.NewSession(r.Visitor, wrongToken)}
	rd.seat, err = h.server.budgets.Subscribe(r.Visitor, r.Visitor.LoggedIn())
	return rd, err
}

// noteProgress tells the health book and a device's invitation how far an autopush client has come.
func (h *autopushHandlers) noteProgress(c acl.Caller, seen acl.Progress) {
	if seen.Arrived && c.Owner() != acl.Everyone {
		h.server.health.PushArrived(c.Owner())
	}
	if err := h.server.invitations.Note(c, seen); err != nil {
		h.server.warnings.Warn("An invited device's progress could not be stored", slog.Any("error", err))
	}
}

// mayPush asks no access rule: a channel's URL cannot be guessed, and is the right to send.
func (h *autopushHandlers) mayPush(to target) error {
	if h.service == nil {
		return errGone
	}
	err := h.service.MaySend(to.topic, to.header)
	if errors.Is(err, autopush.ErrGone) {
		return errGone
	}
	if cause, unsigned := errors.AsType[autopush.SignatureError](err); unsigned {
		return errUnsigned.Because(cause)
	}
	return err
}

func (h *autopushHandlers) push(r *api.Request) error {
	name := topic.Channel(r.TopicList)
	p, err := h.server.publish(r.Context(), h.server.forApp(targetOf(r, name)), func() (*broker.Publication, error) { return h.compose(r, name) })
	if err != nil {
		h.server.tracer.Note(name, trace.Refused, "a Web Push: "+reason(err))
		if api.Public(err).Code == errUnsigned.Code {
			r.Writer.Header().Set("WWW-Authenticate", "vapid")
		}
		return err
	}
	webpush.Accept(r.Writer.Header(), h.service.URL(name)+"/"+string(p.Message.ID), max(p.TTL, p.Wait))
	r.Writer.WriteHeader(http.StatusCreated)
	return nil
}

// compose reads Web Push's headers, and none of ntfy's parameters.
func (h *autopushHandlers) compose(r *api.Request, name topic.Name) (*broker.Publication, error) {
	ttl, wait := h.server.config.CacheDuration, h.server.config.UnifiedPush.Retention
	if ttl == 0 {
		wait = 0
	}
	terms, err := webpush.ParseTerms(r.Header, max(ttl, wait))
	if err != nil {
		return nil, api.ErrBadRequest.Because(err)
	}
	body, err := r.ReadBody(maxPush(h.server.config), errPushTooLarge)
	if err != nil {
		return nil, err
	}
	content, err := autopush.Content(r.Header, body)
	if err != nil {
		return nil, api.ErrBadRequest.Because(err)
	}
	return &broker.Publication{Message: broker.NewMessage(name, content), TTL: min(ttl, terms.TTL), Wait: min(wait, terms.TTL), Replaces: terms.Topic}, nil
}

// withdraw serves the Location of a push, which only its sender has been told.
func (h *autopushHandlers) withdraw(r *api.Request) error {
	id, valid := broker.ParseID(r.Name)
	if !valid {
		return errMessageID
	}
	if err := h.server.budgets.Request(r.Visitor); err != nil {
		return err
	}
	if err := h.server.broker.Remove(r.Context(), broker.Reference{Topic: topic.Channel(r.TopicList), ID: id}); err != nil {
		return err
	}
	r.Writer.WriteHeader(http.StatusNoContent)
	return nil
}
