package turns

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A crowd's requests each work for a second.
type crowd struct {
	sync.WaitGroup
	queue   *Queue[int]
	refused atomic.Int64
}

func (c *crowd) send(ctx context.Context, sender int) {
	c.Go(func() {
		leave, ok := c.queue.Enter(ctx, sender)
		if !ok {
			c.refused.Add(1)
			return
		}
		time.Sleep(time.Second)
		leave()
	})
	synctest.Wait()
}

func TestOneSenderNeitherFillsTheQueueNorDelaysAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := &crowd{queue: NewQueue[int](2, 100)}, time.Now()
		defer c.Wait()
		for range 103 {
			c.send(t.Context(), 1)
		}
		if n := c.refused.Load(); n != 3 {
			t.Errorf("%d were refused at once, want 3", n)
		}
		leave, ok := c.queue.Enter(t.Context(), 2)
		if !ok {
			t.Fatal("the newcomer was refused")
		}
		leave()
		if waited := time.Since(start); waited != time.Second {
			t.Errorf("the newcomer waited %s, want one turn", waited)
		}
	})
}

func TestManySendersAreBoundedAndLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &crowd{queue: NewQueue[int](1, 10)}
		ctx, cancel := context.WithTimeout(t.Context(), 4500*time.Millisecond)
		defer cancel()
		c.send(ctx, 0)
		for sender := range 22 {
			c.send(ctx, sender)
		}
		early := c.refused.Load()
		c.Wait()
		if all := c.refused.Load(); early != 3 || all != 18 {
			t.Errorf("%d were refused at once and %d in all, want 3 and 18", early, all)
		}
		if q := c.queue; q.queued+len(q.lanes)+len(q.inside) != 0 {
			t.Errorf("%d requests, %d senders and %d turns remain", q.queued, len(q.lanes), len(q.inside))
		}
	})
}
