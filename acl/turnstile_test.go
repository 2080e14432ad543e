package acl

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTurnstileRefusesAtOnceWhenItsQueueIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, timeout := newTurnstile(1), make(chan time.Time)
		var refused atomic.Int64
		var queued sync.WaitGroup
		gate.enter(timeout)
		for range maxAwaitingCheck + 3 {
			queued.Go(func() {
				if gate.enter(timeout) {
					gate.leave()
				} else {
					refused.Add(1)
				}
			})
		}
		synctest.Wait()
		early := refused.Load()
		gate.leave()
		if queued.Wait(); early != 3 || refused.Load() != 3 {
			t.Errorf("%d were refused at once and %d in all, want 3 and 3", early, refused.Load())
		}
	})
}
