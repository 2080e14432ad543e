package admin

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/topic"
)

// ErrNotRunning is the answer to an operation that only a running server can do.
var ErrNotRunning = errors.New("no server is running with these settings")

// A Running server is what the live operations ask.
type Running interface {
	Status() Status
	Tracer() *trace.Tracer
	Describe(topic.Name) string
	DoctorQueries
	ConsoleQueries
	LocalTasks
	HealthQueries
}

// The live operations.
var (
	GetStatus  = live("status", func(_ context.Context, s Running, _ None) (Status, error) { return s.Status(), nil })
	StartTrace = live("start-trace", func(_ context.Context, s Running, name topic.Name) (Trace, error) {
		handle, err := s.Tracer().Watch(name)
		return Trace{Handle: handle, State: s.Describe(name)}, err
	})
	FollowTrace = live("follow-trace", func(ctx context.Context, s Running, handle string) ([]trace.Event, error) {
		return s.Tracer().Next(ctx, handle)
	})

	liveOperations = []operation{GetStatus, StartTrace, FollowTrace, GetExposure, StartProbe, EndProbe}
)

// A Trace has begun, on a topic that stood as State says.
type Trace struct{ Handle, State string }

// A Status is a server's totals.
type Status struct {
	Version string
	Started time.Time

	Streams, Published, Endpoints int64
	Stored, Held                  int64 // messages
	StoredBytes, SizeLimit        int64

	Figures metrics.Figures
	Heard   map[string]time.Time // when each device last sent a packet; nil without a tunnel

	CertificateExpires time.Time `json:",omitzero"`  // of the server's own, if it has one
	CertificateProblem string    `json:",omitempty"` // why it could not be got or replaced

	Backup *Backup `json:",omitempty"` // nil without backup-dir
}

// A Backup is the state of those that a server makes itself.
type Backup struct {
	Newest  time.Time `json:",omitzero"`
	Problem string    `json:",omitempty"` // why the last try failed
}

type (
	// Examined is the former name of DoctorQueries.
	Examined = DoctorQueries
	// Watched is the former name of ConsoleQueries.
	Watched = ConsoleQueries
	// Errands is the former name of LocalTasks.
	Errands = LocalTasks
	// TokenOrder is the former name of TokenRequest.
	TokenOrder = TokenRequest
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
	Open           []acl.Decision // each of everyone's rules, and the default, that lets a topic be read with no login

	Unapplied       config.Changes // between the settings file and the server
	SettingsProblem string         // why that file could not be applied
}

// An EndpointAccess says who may use a new endpoint under one of unifiedpush-topics.
type EndpointAccess struct {
	Pattern   topic.Pattern
	Anonymous acl.Permission
	HasReader bool
	Shareable bool // an account that is no device may read it, and several phones may use such a one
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
