package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/client"
)

// A gateway is an item of wake-gateways.
type gateway struct {
	config.WakeGateway
	network upstream.Network
	lane    *upstream.Lane
}

// send makes one try, which nothing but the capability links to another.
func (g gateway) send(ctx context.Context, capability client.Capability) upstream.Outcome {
	route := client.Gateway{Origin: g.Origin.String(), Pin: g.Pin, Relay: g.Relay, Key: g.Key, Roots: g.network.Roots, Dial: g.network.Isolated().Dial}
	err := route.Trigger(ctx, capability)
	if status, ok := errors.AsType[client.StatusError](err); ok {
		o := upstream.Answered(&http.Response{StatusCode: int(status)}, "")
		if o.Class == upstream.Sent { // a gateway's only success is 202
			o.Class = upstream.Config
		}
		return o
	} else if err != nil {
		return upstream.Unanswered(err)
	}
	return upstream.Outcome{Class: upstream.Sent}
}

// Probe tries a gateway as a trigger would, with a capability that wakes nobody.
func Probe(ctx context.Context, g config.WakeGateway, network upstream.Network) upstream.Probe {
	var nobody client.Capability
	rand.Read(nobody[:])
	return upstream.Probe{Upstream: "the wake gateway " + g.Origin.String(), Outcome: gateway{WakeGateway: g, network: network}.send(ctx, nobody)}
}
