package upstream

import (
	"container/heap"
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

	index int // in its share's heap; -1 while a job is being sent
}

// due returns when it has a job to send or to give up, or else when it can be forgotten.
func (d *destination) due() time.Time {
	if len(d.jobs) > 0 {
		return slices.MinFunc([]time.Time{latest(d.jobs[0].due, d.notBefore), d.jobs[0].expiry()}, time.Time.Compare)
	}
	return latest(d.quietUntil, d.notBefore, d.paidUntil)
}

// reorder moves it to its place in the heap, after a change to its jobs.
func (d *destination) reorder() {
	if d.index >= 0 {
		heap.Fix(&d.share.due, d.index)
	}
}

// pay charges one try to its quota.
func (d *destination) pay(quota ratelimit.Rate, now time.Time) {
	d.paidUntil = latest(d.paidUntil, now).Add(quota.Replenish)
	d.notBefore = d.paidUntil.Add(-time.Duration(quota.Burst-1) * quota.Replenish)
}

// duplicate returns a waiting job that does all that j would, or nil.
func (d *destination) duplicate(j *job) *job {
	if i := slices.IndexFunc(d.jobs, func(other *job) bool { return other.Kind == j.Kind }); i >= 0 && j.Window > 0 {
		return d.jobs[i]
	}
	return nil
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// A dueHeap orders destinations by when they are due, soonest first.
type dueHeap []*destination

func (h dueHeap) Len() int           { return len(h) }
func (h dueHeap) Less(i, j int) bool { return h[i].due().Before(h[j].due()) }

func (h dueHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *dueHeap) Push(item any) {
	d := item.(*destination)
	d.index, *h = len(*h), append(*h, d)
}

func (h *dueHeap) Pop() any {
	last := len(*h) - 1
	d := (*h)[last]
	d.index, *h = -1, slices.Delete(*h, last, last+1)
	return d
}
