package upstream

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// flood asks for n made-up destinations to be woken, each for an event of its own.
func (b *bench) flood(n int, send func(context.Context) Outcome) {
	for i := range n {
		to := "made up " + strconv.Itoa(i)
		_ = b.lane.Add(Wake{To: to, Send: send, once: b.lane.digest(to)})
		if i%1000 == 0 {
			synctest.Wait()
		}
	}
	synctest.Wait()
}

func TestAnAcceptedTokenKeepsItsShareOfTheQuota(t *testing.T) {
	onBench(t, config.Upstream{Overall: ratelimit.Rate{Burst: 8, Replenish: time.Second}}, func(b *bench) {
		b.add(b.wake("phone", "first"), 0)
		time.Sleep(10 * time.Second)
		b.flood(1000, func(context.Context) Outcome { return Outcome{Class: Suspect} })
		time.Sleep(1500 * time.Millisecond)
		for _, label := range []string{"burst", "turn", "turn", "turn"} {
			b.add(b.wake("phone", label), 0)
		}
		b.expect("first@0s burst@11.5s turn@12s turn@14s turn@16s")
	})
}

func TestAnAcceptedTokenPassesAFullAndStalledQueue(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		b.add(b.wake("phone", "first"), 0)
		time.Sleep(time.Second)
		b.flood(maxWaiting+2000, func(ctx context.Context) Outcome { <-ctx.Done(); return Outcome{Class: Suspect} })
		b.add(b.wake("phone", "second"), 0)
		if tries := b.after(time.Second); len(tries) != 2 || tries[1].at != time.Second {
			b.Errorf("got %v", tries)
		}
	})
}

func TestMadeUpTokensEraseNothingAboutAcceptedOnes(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		event := b.wake("phone", "event")
		event.once = b.lane.digest("event")
		b.add(b.wake("phone", "first"), 0)
		time.Sleep(time.Second)
		b.add(b.wake("tablet", "first"), 0)
		b.add(b.wake("tablet", "dead", Outcome{Class: Dead}), 0)
		time.Sleep(time.Second)
		b.add(event, 0)

		b.flood(2*maxRemembered+1, func(context.Context) Outcome { return Outcome{Class: Dead} })
		b.add(event, 0)
		if err := b.lane.Add(b.wake("tablet", "forgotten")); !errors.Is(err, ErrRetired) {
			b.Errorf("the dead tablet gave %v", err)
		}
		b.expect("first@0s first@1s dead@1.1s event@2s")
	})
}
