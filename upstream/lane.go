package upstream

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/observe/logging"
)

// tryTimeout is the least that Google asks for, and what ntfy allows its upstream.
const tryTimeout = 10 * time.Second

// A Lane takes the wakes for one upstream, and remembers whom it has accepted and refused.
type Lane struct {
	queue    *Queue
	secret   []byte
	counts   Counts
	warnings logging.Warnings

	waiting          atomic.Int64
	accepted         *recent.Map[digest, struct{}]
	proven, unproven *share // for the destinations in accepted, and for all others
}

// A job is a wake in the queue.
type job struct {
	Wake
	key        digest
	asked, due time.Time
	renewed    bool // a credential was already renewed for it
}

// Add queues a wake, and never waits. Its only error is ErrRetired: a wake that
// is dropped for any other reason is counted, and is no concern of the caller's.
func (l *Lane) Add(w Wake) error {
	j := &job{Wake: w, key: l.digest(w.To), asked: time.Now()}
	if l.isRetired(j.key, j.Registered) {
		l.counts.Count(Suppressed)
		return ErrRetired
	}
	if l.isRepeat(j) {
		l.counts.Count(Coalesced)
		return nil
	}
	select {
	case l.shareOf(j.key).incoming <- j:
	default:
		l.drop("the queue is full")
	}
	return nil
}

func (l *Lane) shareOf(key digest) *share {
	if _, ok := l.accepted.Get(key); ok {
		return l.proven
	}
	return l.unproven
}

// isRepeat notes a job's event, and reports whether it was noted before.
func (l *Lane) isRepeat(j *job) bool {
	if j.once == (digest{}) {
		return false
	}
	_, early := l.unproven.announced.Get(j.once) // its first wake may be what proved the destination
	return early || !l.shareOf(j.key).announced.Add(j.once, struct{}{})
}

// isRetired reports whether a destination has died since it was registered.
func (l *Lane) isRetired(key digest, registered time.Time) bool {
	since, dead := l.shareOf(key).retired.Get(key)
	return dead && !registered.After(since)
}

// isRefused reports whether the provider has lately refused the job's destination.
func (l *Lane) isRefused(j *job) bool {
	_, suppressed := l.shareOf(j.key).suppressed.Get(j.key)
	return suppressed || l.isRetired(j.key, j.Registered)
}

func (l *Lane) drop(why string) {
	l.counts.Count(Dropped)
	l.warnings.Warn("Wakes are being dropped: " + why)
}

// try sends a job once, and records, logs and counts its outcome. The scheduler decides on a retry.
func (l *Lane) try(ctx context.Context, j *job) Outcome {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	o := j.Send(ctx)
	if o.Class == Reauth && j.renewed {
		o = Outcome{Class: Config, Reason: o.Reason + ", for a new credential too; check the key and the clock"}
	}
	reason := slog.String("reason", o.Reason)
	switch o.Class {
	case Sent:
		l.accepted.Put(j.key, struct{}{})
	case Dead:
		if o.since.IsZero() {
			o.since = time.Now()
		}
		l.shareOf(j.key).retired.Put(j.key, o.since)
		if j.Retired != nil && l.isRetired(j.key, j.Registered) {
			j.Retired()
		}
	case Suspect:
		l.shareOf(j.key).suppressed.Put(j.key, struct{}{})
		l.warnings.Warn("A device token was refused, and is left alone for an hour. "+
			"If this happens to many, check the app's topic, environment and project in push-apps", reason)
	case Later:
		l.warnings.Warn("Wakes are being held up, and will be tried again", reason)
	case Config:
		l.warnings.Warn("Wakes are being DROPPED: the upstream refuses this server's settings; tacet doctor checks them", reason)
	case Bug:
		l.warnings.Warn("A wake was refused as malformed, which is a fault in tacet", reason)
	default:
	}
	l.counts.Count(o.Class)
	return o
}
