package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The heap may grow by this much between collections, or by this share of it.
const (
	heapHeadroom   = 10 << 20
	leastGCPercent = 33
	mostGCPercent  = 300
)

// paceCollector replaces Go's rule of letting the heap double, unless GOGC is
// set. That rule collects a small heap many times a second under load, and
// doubles what every idle phone costs in a large one.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticks := time.Tick(time.Second)
	for current := 100; ; {
		metrics.Read(live)
		percent := int(min(max(100*heapHeadroom/(1+live[0].Value.Uint64()), leastGCPercent), mostGCPercent))
		if percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
