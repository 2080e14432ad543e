// Package rules is what SQLite and PostgreSQL must do alike: how messages share the
// room, and in what steps and within what bounds they are read and erased.
package rules

import (
	"fmt"
	"iter"
	"time"

	"github.com/tacet-push/tacet/broker"
)

// Both databases work in steps of these sizes, and have these bounds.
const (
	LabelWindow       = 4096 // how many messages back a retry or a replacement is recognised
	MaxOldPushes      = 100  // for one endpoint
	MaxEndpoints      = 4 << 20
	PageMessages      = 256 // a replay holds one page in memory, and no read stays open between pages
	PageBytes         = 256 << 10
	ScheduledPerPage  = 32
	ReleasesPerCommit = 256
	RowsPerStep       = 256  // of expiry, which lets commits through between its steps
	RevisedAtOnce     = 1000 // records in one transaction
)

// Paged yields the messages of one page after another. It can be used once.
func Paged(next func() (page []*broker.Message, more bool, _ error)) iter.Seq2[*broker.Message, error] {
	return func(yield func(*broker.Message, error) bool) {
		for {
			page, more, err := next()
			if err != nil {
				yield(nil, err)
				return
			}
			for _, m := range page {
				if !yield(m, nil) {
					return
				}
			}
			if !more {
				return
			}
		}
	}
}

// DueTime turns a stored time into the zero Time if nothing is due.
func DueTime(unix int64) time.Time {
	if unix == 0 {
		return time.Time{}
	}
	return time.Unix(unix, 0)
}

// ClockFloor is the least place at which a store may open. It grows by 125,000
// a second, faster than messages come, so a database that was restored from an
// old copy, or lost, still issues no ID twice.
func ClockFloor(now time.Time) broker.Seq {
	epoch := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	return broker.Seq(max(0, now.Sub(epoch)/(8*time.Microsecond)))
}

// A diskError is a failure of the disk or of a file, so the same request may succeed later.
type diskError struct{ error }

func (e diskError) Unwrap() error      { return e.error }
func (diskError) Is(target error) bool { return target == broker.ErrUnavailable }

// Unavailable says where err happened, and makes it match broker.ErrUnavailable.
func Unavailable(where string, err error) error { return diskError{fmt.Errorf("%s: %w", where, err)} }
