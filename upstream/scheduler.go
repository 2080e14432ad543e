package upstream

import (
	"container/heap"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

const (
	maxWaiting      = 1 << 16 // jobs in a share, and its destinations
	maxBacklog      = 100     // jobs for one destination
	maxInFlight     = 64      // tries at once in a share
	maxLaneInFlight = 2 * maxInFlight
	usefulFor       = time.Hour
	stopGrace       = 2 * time.Second
	never           = 24 * time.Hour
)

// A scheduler decides when each of a lane's jobs is tried. One goroutine owns it.
// A destination has one try in flight at most, so its jobs keep their order.
type scheduler struct {
	*Lane
	destinations map[digest]*destination

	tries   sync.WaitGroup
	results chan result

	pausedUntil time.Time
	refusals    int // pauses since the last success; while there are any, tries go one by one
	pauses      int // ever
}

type result struct {
	Outcome
	to     *destination
	job    *job
	pauses int // when the try began
}

func newScheduler(l *Lane) *scheduler {
	return &scheduler{Lane: l, destinations: make(map[digest]*destination), results: make(chan result, maxLaneInFlight)}
}

func (s *scheduler) run(ctx context.Context) {
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer s.tries.Wait()
	defer abort()
	timer := time.NewTimer(never)
	defer timer.Stop()
	stop := ctx.Done()
	var deadline <-chan time.Time
	for {
		timer.Reset(min(s.dispatch(sending, s.proven), s.dispatch(sending, s.unproven)))
		if deadline != nil && s.idle() {
			return
		}
		select {
		case j := <-s.proven.incoming:
			s.admitAll(s.unproven) // an earlier job for the same destination may be there
			s.admit(j)
		case j := <-s.unproven.incoming:
			s.admit(j)
		case r := <-s.results:
			s.settle(r)
		case <-timer.C:
		case <-stop:
			stop, deadline = nil, time.After(stopGrace)
			s.makeAllDue()
		case <-deadline:
			return
		}
	}
}

func (s *scheduler) idle() bool { return s.proven.inFlight+s.unproven.inFlight == 0 }

// admit queues a job, or merges it into a waiting job that does the same.
func (s *scheduler) admit(j *job) {
	d, known := s.destinations[j.key]
	if !known {
		d = &destination{key: j.key, share: s.shareOf(j.key)}
	}
	if duplicate := d.duplicate(j); duplicate != nil {
		duplicate.Wake, duplicate.asked = j.Wake, j.asked
		s.counts.Count(Coalesced)
		d.reorder()
		return
	}
	switch {
	case len(d.jobs) >= maxBacklog:
		s.take(d) // the oldest goes, so that the last message is still announced
		s.drop("too many wait for one destination")
	case d.share.jobs >= maxWaiting, !known && len(d.share.due)+d.share.inFlight >= maxWaiting:
		s.drop("the queue is full")
		return
	}
	j.due = j.asked
	if j.Window > 0 {
		j.due = latest(j.due, d.quietUntil)
	}
	j.due = j.due.Add(rand.N(s.queue.settings.Delay + 1))
	d.jobs = append(d.jobs, j)
	s.count(d, 1)
	if !known {
		s.destinations[j.key] = d
		heap.Push(&d.share.due, d)
	} else {
		d.reorder()
	}
}

func (s *scheduler) admitAll(sh *share) {
	for range len(sh.incoming) {
		s.admit(<-sh.incoming)
	}
}

// count notes a change in the number of a destination's jobs.
func (s *scheduler) count(d *destination, jobs int) {
	d.share.jobs += jobs
	s.waiting.Add(int64(jobs))
}

func (s *scheduler) take(d *destination) *job {
	j := d.jobs[0]
	d.jobs = slices.Delete(d.jobs, 0, 1)
	s.count(d, -1)
	return j
}

// dispatch begins every try of a share that is due, and returns the time until the next.
func (s *scheduler) dispatch(ctx context.Context, sh *share) time.Duration {
	for len(sh.due) > 0 && sh.inFlight < maxInFlight && (s.refusals == 0 || s.idle()) {
		d, now := sh.due[0], time.Now()
		switch wait := latest(d.due(), s.pausedUntil).Sub(now); {
		case wait > 0:
			return wait
		case len(d.jobs) == 0:
			heap.Pop(&sh.due)
			delete(s.destinations, d.key)
		case s.discardFirst(d, now):
			heap.Fix(&sh.due, 0)
		case sh.bookTurn(now).After(now):
			return sh.turn.Sub(now)
		default:
			heap.Pop(&sh.due)
			s.begin(ctx, d, now)
		}
	}
	return never
}

// discardFirst removes a destination's first job if it is not worth a try.
func (s *scheduler) discardFirst(d *destination, now time.Time) bool {
	switch j := d.jobs[0]; {
	case s.isRefused(j):
		s.counts.Count(Suppressed)
	case !now.Before(j.expiry()):
		s.drop("they could not be sent in time")
	default:
		return false
	}
	s.take(d)
	return true
}

func (s *scheduler) begin(ctx context.Context, d *destination, now time.Time) {
	r := result{to: d, job: s.take(d), pauses: s.pauses}
	d.quietUntil = now.Add(r.job.Window)
	d.pay(s.queue.settings.PerDestination, now)
	d.share.turn = time.Time{}
	d.share.inFlight++
	s.tries.Go(func() {
		r.Outcome = s.try(ctx, r.job)
		s.results <- r
	})
}

// settle puts a destination back on its share's heap, with its job if that gets another try.
func (s *scheduler) settle(r result) {
	d, now := r.to, time.Now()
	current := r.pauses == s.pauses // a try from before the last pause says nothing new
	d.share.inFlight--
	d.share.jobs -= len(d.jobs)
	d.share = s.shareOf(d.key) // if the upstream accepted this try, the destination is now proven
	d.share.jobs += len(d.jobs)
	switch {
	case r.Class == Reauth:
		r.job.renewed = true
	case r.Class != Later:
		d.failures = 0
		if current {
			s.refusals = 0
		}
	case !r.everyone:
		d.failures++
		d.notBefore = latest(d.notBefore, now.Add(r.backOff(d.failures)))
	case current:
		s.pauses++
		s.refusals++
		s.pausedUntil = now.Add(r.backOff(s.refusals))
	default:
		s.pausedUntil = latest(s.pausedUntil, now.Add(r.wait))
	}
	if r.Class == Reauth || r.Class == Later {
		s.requeue(d, r.job)
	}
	heap.Push(&d.share.due, d)
}

func (s *scheduler) requeue(d *destination, j *job) {
	if duplicate := d.duplicate(j); duplicate != nil {
		j.Wake, j.asked = duplicate.Wake, duplicate.asked
		d.jobs = slices.DeleteFunc(d.jobs, func(other *job) bool { return other == duplicate })
		s.counts.Count(Coalesced)
	} else {
		s.count(d, 1)
	}
	d.jobs = slices.Insert(d.jobs, 0, j)
}

// makeAllDue ends every window and delay, so that a stop does not swallow trailing wakes.
func (s *scheduler) makeAllDue() {
	s.admitAll(s.unproven)
	s.admitAll(s.proven)
	for _, d := range s.destinations {
		for _, j := range d.jobs {
			j.due = j.asked
		}
	}
	heap.Init(&s.proven.due)
	heap.Init(&s.unproven.due)
}
