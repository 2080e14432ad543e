package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/stream"
	"github.com/tacet-push/tacet/wake/bridge"
)

const maxBindingBody = 4 << 10

var (
	paramWakeDevice = api.NewParam("x-wake-device", "wake-device")

	errBinding         = api.Error{Code: 40097, Text: "invalid request: not a wake binding"}
	errWakeDevice      = errBinding.Because(errors.New("a device's name is 1 to 64 letters, digits, _ and -"))
	errTooManyBindings = api.Error{Code: 42997, Text: "limit reached: " + bridge.ErrTooMany.Error()}
)

func (s *Server) bridgeRoutes() []api.Route {
	return []api.Route{
		{Methods: api.Write, Path: "/v1/wake", Handle: s.withBinding(s.bind)},
		{Methods: api.Delete, Path: "/v1/wake", Handle: s.withBinding(s.unbind)},
	}
}

func (s *Server) hasBridge() bool { return len(s.config.Wake.Gateways) > 0 }

type bindingOrder struct {
	Topic      topic.Name `json:"topic"`
	Device     string     `json:"device"`
	Gateway    string     `json:"gateway"`
	Capability string     `json:"capability"`
	Expires    int64      `json:"expires"`
}

// withBinding takes the topic from the body, which no proxy's log holds.
func (s *Server) withBinding(handle func(bridge.Device, bindingOrder) error) api.Handler {
	return func(r *api.Request) error {
		switch {
		case !s.hasBridge():
			return api.ErrNotFound.Because(errors.New("this server has no wake-gateways"))
		case !r.Visitor.LoggedIn():
			return api.ErrUnauthorized
		}
		if err := s.budgets.Request(r.Visitor); err != nil {
			return err
		}
		order, err := api.ReadJSON[bindingOrder](r, maxBindingBody)
		switch {
		case err != nil:
			return err
		case !api.IsTopic(string(order.Topic)):
			return errBinding.Because(topic.ErrName)
		case !api.IsTopic(order.Device):
			return errWakeDevice
		}
		return r.Conclude(handle(bridge.Device{Caller: r.Visitor.Caller, Name: order.Device}, order))
	}
}

// bind accepts another's endpoint, as a subscription does. Its pushes then wake nobody.
func (s *Server) bind(d bridge.Device, order bindingOrder) error {
	switch {
	case api.Disallowed(s.config, order.Topic):
		return api.ErrTopicDisallowed
	case !s.access.Snapshot().Allows(d.Caller, acl.Read, order.Topic):
		return api.ErrForbidden
	}
	gateway, err := origin.Parse(order.Gateway)
	if err != nil {
		return errBinding.Because(fmt.Errorf("gateway: %w", err))
	}
	var grant komms.Grant
	if err := grant.Capability.UnmarshalText([]byte(order.Capability)); err != nil {
		return errBinding.Because(err)
	}
	if order.Expires != 0 {
		grant.Expires = time.Unix(order.Expires, 0)
	}
	return bindingError(s.bridge.Bind(d, order.Topic, gateway, grant))
}

func (s *Server) unbind(d bridge.Device, order bindingOrder) error {
	return bindingError(s.bridge.Unbind(d, order.Topic))
}

func bindingError(err error) error {
	switch {
	case err == nil, errors.Is(err, acl.ErrLogin):
		return err
	case errors.Is(err, bridge.ErrGateway), errors.Is(err, bridge.ErrExpired):
		return errBinding.Because(err)
	case errors.Is(err, bridge.ErrTooMany):
		return errTooManyBindings
	}
	return fmt.Errorf("%w: %w", broker.ErrUnavailable, err)
}

// attend lets a WebSocket that names its device spare it the wakes for what it
// confirms. One with a filter cannot, since it does not get every message.
func (s *Server) attend(r *api.Request, req *stream.Request[*reader]) error {
	rd := req.Grant
	if !s.hasBridge() || req.Format != stream.WebSocket || req.Poll || rd.filter != nil || !rd.caller.LoggedIn() {
		return nil
	}
	switch name := r.Param(paramWakeDevice); {
	case api.IsTopic(name):
		rd.presence = s.bridge.Attend(bridge.Device{Caller: rd.caller, Name: name}, rd.topics)
		req.Confirm = rd.presence.Confirm
	case name != "":
		return errWakeDevice
	}
	return nil
}
