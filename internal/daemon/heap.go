package daemon

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// A headroom is how much the heap may grow between collections: by a size or by
// a share of itself, whichever is more.
type headroom struct{ bytes, percent uint64 }

var (
	whileBusy  = headroom{32 << 20, 33}
	whileQuiet = headroom{2 << 20, 10}
)

const (
	busyRate      = 4 << 20 // bytes allocated in a second
	mostGCPercent = 300
	settleTime    = 5 // quiet seconds, after which the memory that a rush took is given back
)

// paceCollector replaces Go's rule of letting the heap double, unless GOGC is
// set. That rule collects a small heap many times a second under load, and
// doubles what every idle phone costs in a large one.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	ticks := time.Tick(time.Second)
	for current, before, quietFor := 100, uint64(0), 0; ; {
		metrics.Read(samples)
		live, allocated, room := samples[0].Value.Uint64(), samples[1].Value.Uint64(), whileQuiet
		quietFor++
		if allocated-before > busyRate {
			room, quietFor = whileBusy, 0
		}
		before = allocated
		if quietFor == settleTime {
			runtime.GC() // pools keep their buffers through one collection
			debug.FreeOSMemory()
		}
		percent := int(min(max(100*room.bytes/(1+live), room.percent), mostGCPercent))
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
