package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/tacet-push/tacet/server/internal/api"
)

// The phases of a node.
const (
	serving  int32 = iota
	leaving        // /v1/ready says no, and all else still works
	shedding       // streams are being ended, and no new ones taken
)

var errDraining = api.Error{Code: 50301, Text: "this node is stopping", RetryAfter: time.Second}

// ready tells a load balancer whether to send requests here.
func (s *Server) ready(r *api.Request) error {
	state := struct {
		Ready    bool `json:"ready"`
		Draining bool `json:"draining"`
		Database bool `json:"database"`
	}{Draining: s.phase.Load() != serving, Database: s.broker.Ready()}
	status := http.StatusServiceUnavailable
	if state.Ready = state.Database && !state.Draining; state.Ready {
		status = http.StatusOK
	}
	r.Writer.Header().Set("Cache-Control", "no-store")
	object, _ := json.Marshal(state)
	return r.Reply(status, object)
}

// Drain stops being ready, gives the load balancer time to notice, and then ends
// the streams one by one, so that their clients do not all come back at once.
// Publishing works throughout.
func (s *Server) Drain(ctx context.Context) {
	s.phase.Store(leaving)
	select {
	case <-ctx.Done():
	case <-time.After(s.config.Cluster.DrainDelay):
		s.phase.Store(shedding)
		s.streams.Shed(ctx, s.config.Cluster.DrainDuration)
	}
}

// rateSamples is how many manager intervals the message rate looks back.
const rateSamples = 10

// A history is the count of published messages at the start, and at the last few upkeeps.
type history struct {
	mu      sync.Mutex
	samples []sample
}

type sample struct {
	at        time.Time
	published int64
}

func (h *history) add(s sample) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.samples = append(h.samples[max(0, len(h.samples)+1-rateSamples):], s)
}

// serve answers from the last upkeep. A live count would tell anyone the moment of each push.
func (h *history) serve(r *api.Request) error {
	h.mu.Lock()
	first, last := h.samples[0], h.samples[len(h.samples)-1]
	h.mu.Unlock()
	return api.ReplyJSON(r, struct {
		Messages int64   `json:"messages"`
		Rate     float64 `json:"messages_rate"`
	}{last.published, float64(last.published-first.published) / max(1, last.at.Sub(first.at).Seconds())})
}
