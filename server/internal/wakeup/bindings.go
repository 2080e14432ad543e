// Package wakeup serves the routes by which a device asks to be woken: through a wake
// gateway, or as a browser with Web Push. It sends no wake itself.
package wakeup

import (
	"errors"
	"fmt"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/wake/bridge"
	"github.com/tacet-push/tacet/webpush/browser"
)

const maxBindingBody = 4 << 10

// Refusals of a binding.
var (
	errBinding         = api.Error{Code: 40097, Text: "invalid request: not a wake binding"}
	ErrDevice          = errBinding.Because(errors.New("a device's name is 1 to 64 letters, digits, _ and -"))
	errTooManyBindings = api.Error{Code: 42997, Text: "limit reached: " + bridge.ErrTooMany.Error()}
)

// Handlers answer the routes.
type Handlers struct {
	Config   *config.Config
	Access   *acl.Manager
	Budgets  *acl.Budgets
	Bridge   *bridge.Bridge    // nil without auth-file
	Browsers *browser.Registry // nil unless they are notified
}

// Routes lists them.
func (h *Handlers) Routes() []api.Route {
	return []api.Route{
		{Methods: api.Post, Path: "/v1/webpush", Handle: h.changeBrowser(h.subscribeBrowser)},
		{Methods: api.Delete, Path: "/v1/webpush", Handle: h.changeBrowser(h.unsubscribeBrowser)},
		{Methods: api.Write, Path: "/v1/wake", Handle: h.withBinding(h.bind)},
		{Methods: api.Delete, Path: "/v1/wake", Handle: h.withBinding(h.unbind)},
	}
}

type bindingRequest struct {
	Topic      topic.Name `json:"topic"`
	Device     string     `json:"device"`
	Gateway    string     `json:"gateway"`
	Capability string     `json:"capability"`
	Expires    int64      `json:"expires"`
}

// withBinding takes the topic from the body, which no proxy's log holds.
func (h *Handlers) withBinding(handle func(bridge.Device, bindingRequest) error) api.Handler {
	return func(r *api.Request) error {
		switch {
		case len(h.Config.Wake.Gateways) == 0:
			return api.ErrNotFound.Because(errors.New("this server has no wake-gateways"))
		case !r.Visitor.LoggedIn():
			return api.ErrUnauthorized
		}
		if err := h.Budgets.Request(r.Visitor); err != nil {
			return err
		}
		body, err := api.ReadJSON[bindingRequest](r, maxBindingBody)
		switch {
		case err != nil:
			return err
		case !api.IsTopic(string(body.Topic)):
			return errBinding.Because(topic.ErrName)
		case !api.IsTopic(body.Device):
			return ErrDevice
		}
		return r.Conclude(handle(bridge.Device{Caller: r.Visitor.Caller, Name: body.Device}, body))
	}
}

// bind does not refuse an endpoint that another user owns, just as a subscription does
// not. Ownership is checked at each push, so such a binding never wakes its device.
func (h *Handlers) bind(d bridge.Device, body bindingRequest) error {
	switch {
	case api.Disallowed(h.Config, body.Topic):
		return api.ErrTopicDisallowed
	case !h.Access.Snapshot().Allows(d.Caller, acl.Read, body.Topic):
		return api.ErrForbidden
	}
	gateway, err := origin.Parse(body.Gateway)
	if err != nil {
		return errBinding.Because(fmt.Errorf("gateway: %w", err))
	}
	var grant komms.Grant
	if err := grant.Capability.UnmarshalText([]byte(body.Capability)); err != nil {
		return errBinding.Because(err)
	}
	if body.Expires != 0 {
		grant.Expires = time.Unix(body.Expires, 0)
	}
	return bindingError(h.Bridge.Bind(d, body.Topic, gateway, grant))
}

func (h *Handlers) unbind(d bridge.Device, body bindingRequest) error {
	return bindingError(h.Bridge.Unbind(d, body.Topic))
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
