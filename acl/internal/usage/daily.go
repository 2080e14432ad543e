// Package usage counts, in memory, what has been used lately: the amounts of a day, and topics.
package usage

import (
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

const day = 24 * time.Hour

// Daily counts what each key has spent since midnight UTC. The zero value is ready for use.
type Daily struct {
	mu    sync.Mutex
	today time.Time
	byKey map[ratelimit.Key]int64
}

// Spend adds n unless that passes most. It then returns the time until the count starts afresh.
func (d *Daily) Spend(k ratelimit.Key, n, most int64) (wait time.Duration, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	spent, known := d.current()[k]
	if n > most-spent {
		return time.Until(d.today.Add(day)), false
	}
	if !known {
		ratelimit.MakeRoom(d.byKey, ratelimit.MaxKeys)
	}
	d.byKey[k] = spent + n
	return 0, true
}

// Refund gives one back, unless the day has changed since.
func (d *Daily) Refund(k ratelimit.Key) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.current()[k]--
	if d.byKey[k] <= 0 {
		delete(d.byKey, k) // so that refused spenders take no room
	}
}

// Spent returns a key's count.
func (d *Daily) Spent(k ratelimit.Key) int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current()[k]
}

func (d *Daily) current() map[ratelimit.Key]int64 {
	if today := time.Now().Truncate(day); !today.Equal(d.today) {
		d.today, d.byKey = today, make(map[ratelimit.Key]int64)
	}
	return d.byKey
}
