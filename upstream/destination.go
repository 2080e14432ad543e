package upstream

import (
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// A destination is what a scheduler knows of one device or topic. It is kept
// while it has jobs, a window that is open, or quota to earn back.
type destination struct {
	key      digest
	share    *share // changes only while a job is being sent
	jobs     []*job // oldest first, without one that is being sent
	failures int    // in a row

	quietUntil time.Time // the end of its window
	notBefore  time.Time // the end of its back-off, or when its quota next allows a try
	paidUntil  time.Time // when its quota is whole again

	index int // in its share's agenda; -1 while a job is being sent
}

// due returns when it has a job to send, or else when it can be forgotten.
func (d *destination) due() time.Time {
	if len(d.jobs) > 0 {
		return latest(d.jobs[0].due, d.notBefore)
	}
	return latest(d.quietUntil, d.notBefore, d.paidUntil)
}

// pay charges one try to its quota.
func (d *destination) pay(quota ratelimit.Rate, now time.Time) {
	d.paidUntil = latest(d.paidUntil, now).Add(quota.Replenish)
	d.notBefore = d.paidUntil.Add(-time.Duration(quota.Burst-1) * quota.Replenish)
}

// twin returns a waiting job that does all that j would, or nil.
func (d *destination) twin(j *job) *job {
	if i := slices.IndexFunc(d.jobs, func(other *job) bool { return other.Kind == j.Kind }); i >= 0 && j.Window > 0 {
		return d.jobs[i]
	}
	return nil
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// An agenda is a heap of destinations, soonest first.
type agenda []*destination

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].due().Before(a[j].due()) }

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].index, a[j].index = i, j
}

func (a *agenda) Push(item any) {
	d := item.(*destination)
	d.index, *a = len(*a), append(*a, d)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	d := (*a)[last]
	d.index, *a = -1, slices.Delete(*a, last, last+1)
	return d
}
