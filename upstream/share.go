package upstream

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/internal/limit/recent"
)

// A share is the part of a lane that serves one class of destinations. Anyone can
// make up a device token, so those that the upstream has accepted share no bound
// with the rest.
type share struct {
	quotas         []*rate.Limiter // each try is paid from all of them
	incoming       chan *job
	retired        *recent.Map[digest, time.Time] // since when
	retiredBriefly *recent.Map[digest, time.Time] // the same for brief wakes
	suppressed     *recent.Map[digest, struct{}]
	announced      *recent.Map[digest, struct{}]

	// The rest belongs to the scheduler's goroutine.
	due      dueHeap
	jobs     int
	inFlight int
	turn     time.Time // when the quotas allow the next try; zero until that is booked
}

func newShare(quotas ...*rate.Limiter) *share {
	return &share{
		quotas:         quotas,
		incoming:       make(chan *job, maxIncoming),
		retired:        recent.New[digest, time.Time](retiredFor, maxRemembered),
		retiredBriefly: recent.New[digest, time.Time](briefFor, maxRemembered),
		suppressed:     recent.New[digest, struct{}](suppressedFor, maxRemembered),
		announced:      recent.New[digest, struct{}](usefulFor, maxAnnounced),
	}
}

// bookTurn returns when the quotas allow the share's next try. A share books one
// turn at a time, so all of them alternate, and a flood in one starves no other.
func (s *share) bookTurn(now time.Time) time.Time {
	if s.turn.IsZero() {
		for _, quota := range s.quotas {
			s.turn = latest(s.turn, now.Add(quota.ReserveN(now, 1).DelayFrom(now)))
		}
	}
	return s.turn
}
