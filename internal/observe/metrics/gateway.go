package metrics

import "github.com/prometheus/client_golang/prometheus"

// PlatformGateway is that of the broker's triggers to wake gateways.
const PlatformGateway Platform = "gateway"

// A Verdict is what the wake gateway made of a call. Its caller is never told.
type Verdict string

// The verdicts.
const (
	VerdictIssued     Verdict = "issued"
	VerdictRefused    Verdict = "refused"
	VerdictQueued     Verdict = "queued"
	VerdictWithdrawn  Verdict = "withdrawn"
	VerdictMalformed  Verdict = "malformed"
	VerdictInvalid    Verdict = "invalid"
	VerdictExpired    Verdict = "expired"
	VerdictRevoked    Verdict = "revoked"
	VerdictReplayed   Verdict = "replayed"
	VerdictOverQuota  Verdict = "over_quota"
	VerdictUnroutable Verdict = "unroutable"
	VerdictFailed     Verdict = "failed"
)

// Verdicts adds the gateway's counter, and returns what counts one call.
func (m *Metrics) Verdicts() func(Verdict) {
	calls := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "tacet_gateway_calls_total", Help: "Calls to the wake gateway, by what became of them.",
	}, []string{"verdict"})
	m.Registry.MustRegister(calls)
	return func(v Verdict) { calls.WithLabelValues(string(v)).Inc() }
}
