package daemon

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	rushRate   = 8 << 20 // bytes allocated in a second
	settleTime = 5       // seconds after a rush, when the memory that it took is given back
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
	for current, before, sinceRush := 0, uint64(0), 0; ; sinceRush++ {
		metrics.Read(samples)
		live, allocated := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		rate := allocated - before
		before = allocated
		if percent := gcPercent(live, rate); percent != current { // setting it stops the world
			debug.SetGCPercent(percent)
			current = percent
		}
		if rate > rushRate {
			sinceRush = 0
		} else if sinceRush == settleTime {
			runtime.GC() // pools keep their buffers through one collection
			debug.FreeOSMemory()
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// gcPercent lets the heap grow by what half a second allocates. That is at least 2 MiB and
// a tenth, at most 32 MiB or a third, and never more than fourfold.
func gcPercent(live, rate uint64) int {
	headroom := min(max(rate/2, 2<<20, live/10), max(32<<20, live/3))
	return int(min(100*headroom/(1+live), 300))
}
