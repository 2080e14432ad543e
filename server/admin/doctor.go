package admin

import (
	"context"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// DoctorQueries are what the doctor asks of a running server.
type DoctorQueries interface {
	Exposure() Exposure
	StartProbe() (Probe, error)
	EndProbe(Probe) Sightings
}

// The doctor's operations.
var (
	GetExposure = live("exposure", func(_ context.Context, s Running, _ None) (Exposure, error) { return s.Exposure(), nil })
	StartProbe  = live("start-probe", func(_ context.Context, s Running, _ None) (Probe, error) { return s.StartProbe() })
	EndProbe    = live("end-probe", func(_ context.Context, s Running, p Probe) (Sightings, error) { return s.EndProbe(p), nil })
)

// An Exposure is what a running server offers, and to whom.
type Exposure struct {
	BaseURL        string
	HasAccounts    bool
	PrivateReading bool // only the tunnel and private-networks may read
	Default        acl.Permission
	Rules          []EndpointAccess
}

// An EndpointAccess says who may use a new endpoint under one of unifiedpush-topics.
type EndpointAccess struct {
	Pattern   topic.Pattern
	Anonymous acl.Permission
	HasReader bool
}

// A Probe is a secret that opens one stream of each kind, with no messages, from
// any address and with no login.
type Probe string

// ProbeTopic is where probes are answered. To a proxy it looks like any endpoint.
const ProbeTopic = "upTacetDoctor0"

// Path returns the path and query of the probe's "json" or "ws" stream.
func (p Probe) Path(kind string) string {
	return "/" + ProbeTopic + "/" + kind + "?probe=" + string(p)
}

// Sightings are the requests for a probe that reached the server; nil if one did not.
type Sightings struct{ JSON, WebSocket *Sighting }

// A Sighting is how a request looked when it arrived.
type Sighting struct {
	Peer        netip.AddrPort // zero on a Unix socket
	Forwarded   netip.Addr     // the last one in proxy-forwarded-header, if any
	BehindProxy bool
	Trusted     bool // with behind-proxy, this peer's header is believed
	Inside      bool // the client was taken to be in private-networks
}
