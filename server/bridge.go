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
	"github.com/tacet-push/tacet/server/stream"
	"github.com/tacet-push/tacet/wake/bridge"
)

const maxBindingBody = 4 << 10

var (
	paramWakeDevice = newParam("x-wake-device", "wake-device")

	errBinding         = apiError{code: 40097, text: "invalid request: not a wake binding"}
	errWakeDevice      = errBinding.because(errors.New("a device's name is 1 to 64 letters, digits, _ and -"))
	errTooManyBindings = apiError{code: 42997, text: "limit reached: " + bridge.ErrTooMany.Error()}
)

func (s *Server) bridgeRoutes() []route {
	return []route{
		{methods: write, path: "/v1/wake", handle: s.withBinding(s.bind)},
		{methods: remove, path: "/v1/wake", handle: s.withBinding(s.unbind)},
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
func (s *Server) withBinding(handle func(bridge.Device, bindingOrder) error) func(*request) error {
	return func(r *request) error {
		switch {
		case !s.hasBridge():
			return errNotFound.because(errors.New("this server has no wake-gateways"))
		case !r.visitor.LoggedIn():
			return errUnauthorized
		}
		if err := s.budgets.Request(r.visitor); err != nil {
			return err
		}
		order, err := readJSON[bindingOrder](r, maxBindingBody)
		switch {
		case err != nil:
			return err
		case !isTopic(string(order.Topic)):
			return errBinding.because(topic.ErrName)
		case !isTopic(order.Device):
			return errWakeDevice
		}
		return r.conclude(handle(bridge.Device{Caller: r.visitor.Caller, Name: order.Device}, order))
	}
}

// bind accepts another's endpoint, as a subscription does. Its pushes then wake nobody.
func (s *Server) bind(d bridge.Device, order bindingOrder) error {
	switch {
	case s.disallowed(order.Topic):
		return errTopicDisallowed
	case !s.access.Snapshot().Allows(d.Caller, acl.Read, order.Topic):
		return errForbidden
	}
	gateway, err := origin.Parse(order.Gateway)
	if err != nil {
		return errBinding.because(fmt.Errorf("gateway: %w", err))
	}
	var grant komms.Grant
	if err := grant.Capability.UnmarshalText([]byte(order.Capability)); err != nil {
		return errBinding.because(err)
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
		return errBinding.because(err)
	case errors.Is(err, bridge.ErrTooMany):
		return errTooManyBindings
	}
	return fmt.Errorf("%w: %w", broker.ErrUnavailable, err)
}

// attend lets a WebSocket that names its device spare it the wakes for what it
// confirms. One with a filter cannot, since it does not get every message.
func (s *Server) attend(r *request, req *stream.Request[*reader]) error {
	rd := req.Grant
	if !s.hasBridge() || req.Format != stream.WebSocket || req.Poll || rd.filter != nil || !rd.caller.LoggedIn() {
		return nil
	}
	switch name := r.param(paramWakeDevice); {
	case isTopic(name):
		rd.presence = s.bridge.Attend(bridge.Device{Caller: rd.caller, Name: name}, rd.topics)
		req.Confirm = rd.presence.Confirm
	case name != "":
		return errWakeDevice
	}
	return nil
}
