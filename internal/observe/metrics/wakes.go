package metrics

import "github.com/prometheus/client_golang/prometheus"

// A Platform is the kind of upstream that a wake goes to.
type Platform string

// The platforms.
const (
	PlatformBrowser  Platform = "browser"
	PlatformRelay    Platform = "relay"
	PlatformFirebase Platform = "firebase"
	PlatformAPNs     Platform = "apns"
	PlatformFCM      Platform = "fcm"
)

// A WakeClass is what became of a try, or why a wake had none.
type WakeClass string

// The classes. Package upstream says what the first seven mean.
const (
	WakeSent       WakeClass = "sent"
	WakeDead       WakeClass = "dead"
	WakeSuspect    WakeClass = "suspect"
	WakeReauth     WakeClass = "reauth"
	WakeLater      WakeClass = "later"
	WakeConfig     WakeClass = "config"
	WakeBug        WakeClass = "bug"
	WakeCoalesced  WakeClass = "coalesced"
	WakeSuppressed WakeClass = "suppressed"
	WakeDropped    WakeClass = "dropped"
)

var wakeClasses = []WakeClass{WakeSent, WakeDead, WakeSuspect, WakeReauth, WakeLater, WakeConfig, WakeBug, WakeCoalesced, WakeSuppressed, WakeDropped}

// Wakes counts one platform's wakes.
type Wakes struct {
	byClass  map[WakeClass]prometheus.Counter
	firebase *Outcome // ntfy's counters, for that platform alone
}

// Wakes returns a platform's counters, which are reported from then on.
func (m *Metrics) Wakes(platform Platform) Wakes {
	w := Wakes{byClass: make(map[WakeClass]prometheus.Counter)}
	for _, class := range wakeClasses {
		w.byClass[class] = m.wakes.WithLabelValues(string(platform), string(class))
	}
	if platform == PlatformFirebase {
		w.firebase = &m.firebase
	}
	return w
}

// Count notes one wake, or one try of it.
func (w Wakes) Count(class WakeClass) {
	w.byClass[class].Inc()
	switch {
	case w.firebase == nil:
	case class == WakeSent:
		w.firebase.success.Inc()
	case class == WakeConfig, class == WakeBug, class == WakeDropped:
		w.firebase.failure.Inc()
	}
}
