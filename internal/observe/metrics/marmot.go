package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// A TriggerResult is what became of an event from a Marmot relay.
type TriggerResult string

// The results for an event.
const (
	TriggerAccepted TriggerResult = "accepted"
	TriggerRepeated TriggerResult = "repeated"
	TriggerStale    TriggerResult = "stale"
	TriggerLimited  TriggerResult = "limited"
	TriggerInvalid  TriggerResult = "invalid"
	TriggerUnwanted TriggerResult = "unwanted" // not what was subscribed to, or of a dialect that is off
)

// A ChunkResult is what became of one chunk of a trigger.
type ChunkResult string

// The results for a chunk.
const (
	ChunkQueued  ChunkResult = "queued"
	ChunkSkipped ChunkResult = "skipped" // padding, damage, or a device that was named already
	ChunkRefused ChunkResult = "refused" // a token that is dead, malformed or for a provider with no key
)

// Marmot counts the work of the Marmot server.
type Marmot struct{ triggers, chunks *prometheus.CounterVec }

// Marmot adds those counters, and may be called once.
func (m *Metrics) Marmot() Marmot {
	byResult := func(name, help string) *prometheus.CounterVec {
		return promauto.With(m.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"result"})
	}
	return Marmot{
		byResult("tacet_marmot_triggers_total", "Events from Marmot relays, by what became of them."),
		byResult("tacet_marmot_chunks_total", "Chunks of accepted Marmot triggers, by what became of them."),
	}
}

// Trigger counts one event.
func (m Marmot) Trigger(result TriggerResult) { m.triggers.WithLabelValues(string(result)).Inc() }

// Chunk counts one chunk.
func (m Marmot) Chunk(result ChunkResult) { m.chunks.WithLabelValues(string(result)).Inc() }
