// Package upstream wakes phones that only a third party can reach. It has the one
// queue of wakes, and the senders behind it: an ntfy relay, APNs and FCM.
//
// A wake is best effort, and never counts as delivery. Nothing here takes a
// message's text: a payload is fixed by the settings, apart from checked IDs.
//
// It is not meant for new use outside this module.
package upstream

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
)

const (
	maxIncoming   = 4096    // wakes that a share has not looked at yet
	maxRemembered = 1 << 16 // accepted destinations of a lane, and refused ones of a share
	maxAnnounced  = 1 << 14 // events of one share whose repeats are known
	acceptedFor   = 30 * 24 * time.Hour
	retiredFor    = 30 * 24 * time.Hour
	suppressedFor = time.Hour
	briefFor      = 10 * time.Minute // in place of usefulFor and retiredFor, for a brief wake
)

// ErrRetired means that the provider has declared a destination dead.
var ErrRetired = errors.New("the provider no longer knows this device")

// A Queue holds every wake that waits. It has a lane for each upstream, so that a
// slow one holds up no other.
type Queue struct {
	// Network leads to the upstreams.
	Network Network

	settings config.Upstream
	overall  *rate.Limiter
	unproven *rate.Limiter // the part of overall that is open to destinations which were never accepted
	metrics  *metrics.Metrics
	log      *slog.Logger
	lanes    []*Lane
}

// NewQueue returns a queue with no lanes.
func NewQueue(settings config.Upstream, m *metrics.Metrics, log *slog.Logger) *Queue {
	unproven := settings.Overall
	unproven.Burst -= unproven.Burst / 4
	return &Queue{
		Network:  Network{Proxy: settings.Proxy},
		settings: settings, metrics: m, log: log,
		overall: settings.Overall.New(), unproven: unproven.New(),
	}
}

// Run sends wakes until ctx is done, and then gives those that wait a last moment.
func (q *Queue) Run(ctx context.Context) {
	var lanes sync.WaitGroup
	for _, l := range q.lanes {
		lanes.Go(func() { newScheduler(l).run(ctx) })
	}
	lanes.Wait()
}

// Len returns the number of wakes that wait.
func (q *Queue) Len() (n int64) {
	for _, l := range q.lanes {
		n += l.waiting.Load()
	}
	return n
}

// A Wake asks for one destination to be woken.
type Wake struct {
	// To names the destination. Only a keyed hash of it outlives the wake.
	To string
	// Send makes one try.
	Send func(context.Context) Outcome

	// Wakes of one Kind within a Window become one, and one more when it ends.
	// With no window, each is sent.
	Window time.Duration
	Kind   string

	// Registered is when the destination was last known to be valid, if known.
	// What the provider said of an earlier time does not count against it.
	Registered time.Time
	// Retired, if set, is called when this wake finds its destination dead.
	Retired func()

	brief bool   // its token is held for minutes only, and so is the news that it is dead
	once  digest // if set, a later wake with the same is a repeat
}

// A digest stands for a destination, under a key that lives as long as the process.
type digest [16]byte

// NewLane adds a lane, and must come before Run. The name is for the log.
func (q *Queue) NewLane(platform Platform, name string) *Lane {
	l := &Lane{
		queue: q, secret: []byte(rand.Text()), counts: q.Counts(platform),
		warnings: logging.Warnings{Log: q.log.With("tag", "upstream", "platform", string(platform), "upstream", name)},
		accepted: recent.New[digest, struct{}](acceptedFor, maxRemembered),
		proven:   newShare(q.overall), unproven: newShare(q.overall, q.unproven),
	}
	q.lanes = append(q.lanes, l)
	return l
}

func (l *Lane) digest(destination string) digest {
	mac := hmac.New(sha256.New, l.secret)
	mac.Write([]byte(destination))
	return digest(mac.Sum(nil))
}
