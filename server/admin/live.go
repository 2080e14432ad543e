package admin

import (
	"context"
	"errors"
	"time"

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
}

// Former names, for the programs that use them.
type (
	Examined   = DoctorQueries
	Watched    = ConsoleQueries
	Errands    = LocalTasks
	TokenOrder = TokenRequest
)
