// Package metrics declares what the server counts, under ntfy's names where
// ntfy has one. Every label is from a fixed set: none holds a topic, a user or
// an address.
package metrics

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// An Outcome counts the successes and failures of one kind of work.
type Outcome struct{ Success, Failure prometheus.Counter }

// Count notes one success, or one failure.
func (o Outcome) Count(err error) {
	if err == nil {
		o.Success.Inc()
	} else {
		o.Failure.Inc()
	}
}

// Metrics is one server's registry.
type Metrics struct {
	Published, Matrix      Outcome
	MailSent, MailReceived Outcome
	Firebase               Outcome
	Wakes                  *prometheus.CounterVec   // by platform and class
	WakeSeconds            *prometheus.HistogramVec // by platform
	UnifiedPush            prometheus.Counter
	LastPublish            prometheus.Gauge
	PublishSeconds         prometheus.Histogram

	NotStored atomic.Int64 // pushes that were only for an open stream, and met none

	Registry *prometheus.Registry
	Handler  http.Handler // serves it to Prometheus

	requests, drops, ends, noRoom *prometheus.CounterVec
	forbidden                     prometheus.Counter
	happened                      sync.Map // from a fault's name to the last time.Time
}

// New returns a registry in which everything is zero.
func New() *Metrics {
	m := &Metrics{Registry: prometheus.NewRegistry()}
	m.Registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Handler = promhttp.HandlerFor(m.Registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
	with := promauto.With(m.Registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	outcome := func(name, what string) Outcome {
		return Outcome{counter(name+"_success", what+" that succeeded."), counter(name+"_failure", what+" that failed.")}
	}
	labelled := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.Published = outcome("ntfy_messages_published", "Publications")
	m.Matrix = outcome("ntfy_matrix_published", "Matrix notifications")
	m.MailSent = outcome("ntfy_emails_sent", "Outgoing mails")
	m.MailReceived = outcome("ntfy_emails_received", "Incoming mails")
	m.Firebase = outcome("ntfy_firebase_published", "Firebase messages")
	outcome("ntfy_calls_made", "Phone calls") // none are made, but dashboards ask
	m.UnifiedPush = counter("ntfy_unifiedpush_published_success", "UnifiedPush messages published.")
	m.LastPublish = with.NewGauge(prometheus.GaugeOpts{Name: "ntfy_message_publish_duration_ms", Help: "Time that the last publication took."})
	m.PublishSeconds = with.NewHistogram(prometheus.HistogramOpts{
		Name: "tacet_publish_duration_seconds", Help: "Time to commit a message and fan it out.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 2, 15),
	})
	m.requests = labelled("ntfy_http_requests_total", "Requests answered.", "http_code", "ntfy_code", "http_method")
	m.drops = labelled("tacet_matrix_dropped_total", "Matrix notifications not published, by reason.", "reason")
	m.noRoom = labelled("tacet_cache_refused_total", "Messages refused for lack of room, by whose room was full.", "full")
	m.forbidden = counter("tacet_web_push_forbidden_total", "Web Push messages to endpoints that were refused with 403.")
	m.Lost("not_stored", m.NotStored.Load)
	m.ends = labelled("tacet_streams_ended_total", "Streams that have ended, by reason.", "reason")
	m.Wakes = labelled("tacet_wakes_total", "Wakes and their tries, by platform and by what became of them.", "platform", "class")
	m.WakeSeconds = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "tacet_wake_latency_seconds", Help: "Time from asking for a wake until its upstream accepts it.",
		Buckets: []float64{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30, 60, 300, 900, 3600},
	}, []string{"platform"})
	return m
}

// Gauge adds a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() int64) {
	m.Registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help},
		func() float64 { return float64(read()) }))
}

// Lost adds one reason why pushes go without having arrived. Its count is read at each scrape.
func (m *Metrics) Lost(reason string, read func() int64) {
	m.Registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "tacet_pushes_lost_total", Help: "Pushes that went without being known to have arrived, by reason.",
		ConstLabels: prometheus.Labels{"reason": reason},
	}, func() float64 { return float64(read()) }))
}

// WebPushForbidden counts a Web Push that the rules refused.
func (m *Metrics) WebPushForbidden() {
	m.forbidden.Inc()
	m.happened.Store("web push forbidden", time.Now())
}

// Request counts an answer under its ntfy code, which is 20000 for any success.
func (m *Metrics) Request(method string, code int) {
	text := strconv.Itoa(code)
	m.requests.WithLabelValues(text[:3], text, method).Inc()
}

// Dropped counts a Matrix notification that was not published.
func (m *Metrics) Dropped(why string) {
	m.drops.WithLabelValues(why).Inc()
	m.happened.Store("matrix "+why, time.Now())
}

// Ended counts the end of a stream.
func (m *Metrics) Ended(why string) { m.ends.WithLabelValues(why).Inc() }

// NoRoom counts a message that was refused because a part of the store was full.
func (m *Metrics) NoRoom(room string) {
	m.noRoom.WithLabelValues(room).Inc()
	m.happened.Store("full "+room, time.Now())
}

// CounterBy adds a counter with one label, and returns what counts one for a value of that label.
func CounterBy[Value ~string](m *Metrics, label, name, help string) func(Value) {
	counter := promauto.With(m.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	return func(v Value) { counter.WithLabelValues(string(v)).Inc() }
}
