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
	firstAsked time.Time
	asked, due time.Time // asked moves on when a later wake is merged into it
	renewed    bool      // a credential was already renewed for it
}

// expiry is when the job is given up, and its token forgotten.
func (j *job) expiry() time.Time {
	if j.brief {
		return latest(j.asked, j.due).Add(briefFor)
	}
	return j.asked.Add(usefulFor)
}

// Add queues a wake, and never waits. Its only error is ErrRetired: a wake that
// is dropped for any other reason is counted, and is no concern of the caller's.
func (l *Lane) Add(w Wake) error {
	now := time.Now()
	j := &job{Wake: w, key: l.digest(w.To), firstAsked: now, asked: now}
	if l.isRetired(j) {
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

// isRetired reports whether a job's destination has died since it was registered.
func (l *Lane) isRetired(j *job) bool {
	since, dead := l.retiredOf(j).Get(j.key)
	return dead && !j.Registered.After(since)
}

func (l *Lane) retiredOf(j *job) *recent.Map[digest, time.Time] {
	if j.brief {
		return l.shareOf(j.key).retiredBriefly
	}
	return l.shareOf(j.key).retired
}

// isRefused reports whether the provider has lately refused the job's destination.
func (l *Lane) isRefused(j *job) bool {
	_, suppressed := l.shareOf(j.key).suppressed.Get(j.key)
	return suppressed || l.isRetired(j)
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
		l.counts.latency.Observe(time.Since(j.firstAsked).Seconds())
	case Dead:
		if o.since.IsZero() {
			o.since = time.Now()
		}
		l.retiredOf(j).Put(j.key, o.since)
		if j.Retired != nil && l.isRetired(j) {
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
