package server

import (
	"sync"
	"time"

	"github.com/tacet-push/tacet/server/internal/api"
)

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

func (h *history) totals() (published int64, perSecond float64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	first, last := h.samples[0], h.samples[len(h.samples)-1]
	return last.published, float64(last.published-first.published) / max(1, last.at.Sub(first.at).Seconds())
}

// serve answers from the last upkeep. A live count would tell anyone the moment of each push.
func (h *history) serve(r *api.Request) error {
	published, rate := h.totals()
	return api.ReplyJSON(r, struct {
		Messages int64   `json:"messages"`
		Rate     float64 `json:"messages_rate"`
	}{published, rate})
}
