package upstream

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/tacet-push/tacet/internal/observe/metrics"
)

// A Platform is the kind of upstream that a wake goes to.
type Platform string

// The platforms.
const (
	PlatformBrowser  Platform = "browser"
	PlatformRelay    Platform = "relay"
	PlatformFirebase Platform = "firebase"
	PlatformAPNs     Platform = "apns"
	PlatformFCM      Platform = "fcm"
	PlatformGateway  Platform = "gateway" // a wake gateway, which the broker triggers
)

// Counts are one platform's counters of wakes.
type Counts struct {
	byClass  map[Class]prometheus.Counter
	latency  prometheus.Observer
	firebase *metrics.Outcome // ntfy's counters, for that platform alone
}

// Counts returns a platform's counters, which are reported from then on.
func (q *Queue) Counts(platform Platform) Counts {
	c := Counts{byClass: make(map[Class]prometheus.Counter), latency: q.metrics.WakeSeconds.WithLabelValues(string(platform))}
	for _, class := range []Class{Sent, Dead, Suspect, Reauth, Later, Config, Bug, Coalesced, Suppressed, Dropped} {
		c.byClass[class] = q.metrics.Wakes.WithLabelValues(string(platform), string(class))
	}
	if platform == PlatformFirebase {
		c.firebase = &q.metrics.Firebase
	}
	return c
}

// Count notes one wake, or one try of it.
func (c Counts) Count(class Class) {
	c.byClass[class].Inc()
	switch {
	case c.firebase == nil:
	case class == Sent:
		c.firebase.Success.Inc()
	case class == Config, class == Bug, class == Dropped:
		c.firebase.Failure.Inc()
	}
}
