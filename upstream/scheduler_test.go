package upstream

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/observe/metrics"
)

// A bench is a running queue with two lanes, in virtual time.
type bench struct {
	*testing.T
	queue       *Queue
	lane, other *Lane
	stop        func()
	start       time.Time

	mu    sync.Mutex
	tries []attempt
}

type attempt struct {
	label string
	at    time.Duration
}

func onBench(t *testing.T, settings config.Upstream, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{T: t, queue: NewQueue(settings, metrics.New(), slog.New(slog.DiscardHandler)), start: time.Now()}
		b.lane, b.other = b.queue.NewLane(PlatformAPNs, "one"), b.queue.NewLane(PlatformFCM, "other")
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { b.queue.Run(ctx) })
		b.stop = func() { cancel(); running.Wait() }
		defer b.stop()
		test(b)
	})
}

// wake returns a wake whose tries take 100 ms and have these outcomes, and then succeed.
func (b *bench) wake(to, label string, outcomes ...Outcome) Wake {
	return Wake{To: to, Send: func(context.Context) Outcome {
		b.mu.Lock()
		b.tries = append(b.tries, attempt{label, time.Since(b.start)})
		b.mu.Unlock()
		time.Sleep(100 * time.Millisecond)
		o := append(outcomes, Outcome{Class: Sent})[0]
		outcomes = outcomes[min(1, len(outcomes)):]
		return o
	}}
}

func (b *bench) add(w Wake, window time.Duration) {
	b.Helper()
	if w.Window = window; b.lane.Add(w) != nil {
		b.Fatalf("%s is retired", w.To)
	}
	synctest.Wait()
}

// after lets time pass, and returns the tries so far.
func (b *bench) after(wait time.Duration) []attempt {
	time.Sleep(wait)
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.tries)
}

func (b *bench) expect(want string) {
	b.Helper()
	var got []string
	for _, try := range b.after(3 * time.Hour) {
		got = append(got, fmt.Sprint(try.label, "@", try.at))
	}
	if fmt.Sprint(got) != "["+want+"]" || b.queue.Len() != 0 {
		b.Errorf("got %s with %d waiting, want [%s]", got, b.queue.Len(), want)
	}
}

func TestABurstBecomesOneWakeAndATrailingOne(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		for i := range 9 {
			b.add(b.wake("phone", strconv.Itoa(i)), 10*time.Second)
			time.Sleep(time.Second)
		}
		b.add(b.wake("tablet", "tablet"), 10*time.Second)
		time.Sleep(time.Minute)
		b.add(b.wake("phone", "late"), 10*time.Second)
		b.expect("0@0s tablet@9s 8@10s late@1m9s")
	})
}

func TestWakesOfDifferentKindsAreNotMerged(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		for _, kind := range []string{"a", "a", "b", "a", "b"} {
			w := b.wake("phone", kind)
			w.Kind = kind
			b.add(w, time.Second)
		}
		b.expect("a@0s a@1s b@1.1s")
	})
}

func TestQuotasDelayWakesAndKeepTheirOrder(t *testing.T) {
	quota := ratelimit.Rate{Burst: 2, Replenish: time.Second}
	onBench(t, config.Upstream{PerDestination: quota}, func(b *bench) {
		for i := range 4 {
			b.add(b.wake("phone", strconv.Itoa(i)), 0)
		}
		b.add(b.wake("tablet", "tablet"), 0)
		b.expect("0@0s tablet@0s 1@100ms 2@1s 3@2s")
	})
	onBench(t, config.Upstream{Overall: quota}, func(b *bench) {
		b.add(b.wake("a", "a"), 0)
		_ = b.other.Add(b.wake("b", "b"))
		synctest.Wait()
		b.add(b.wake("c", "c"), 0)
		b.expect("a@0s b@0s c@1s")
	})
}

func TestAFloodInOneLaneLeavesTheOthersTheirTurns(t *testing.T) {
	onBench(t, config.Upstream{Overall: ratelimit.Rate{Burst: 10, Replenish: time.Second}}, func(b *bench) {
		for i := range 1000 {
			_ = b.other.Add(Wake{To: strconv.Itoa(i), Send: func(context.Context) Outcome { return Outcome{Class: Suspect} }})
		}
		time.Sleep(10500 * time.Millisecond)
		for _, to := range []string{"a", "b", "c"} {
			b.add(b.wake(to, "honest"), 0)
		}
		b.expect("honest@12s honest@14s honest@16s")
	})
}

func TestAFullBacklogLosesItsOldest(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		for i := range 500 {
			b.add(b.wake("phone", strconv.Itoa(i)), 0)
		}
		if tries := b.after(time.Hour); len(tries) != 1+maxBacklog || tries[1].label != "400" || tries[maxBacklog].label != "499" {
			b.Errorf("got %v", tries)
		}
	})
}

func TestAStalledUpstreamIsBoundedAndHoldsUpNoOther(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		stall := func(ctx context.Context) Outcome { <-ctx.Done(); return Unanswered(ctx.Err()) }
		for i := range maxWaiting + 2000 {
			if _ = b.lane.Add(Wake{To: strconv.Itoa(i), Send: stall}); i%1000 == 0 {
				synctest.Wait()
			}
		}
		_ = b.other.Add(b.wake("phone", "phone"))
		if tries := b.after(time.Second); len(tries) != 1 || tries[0].at != 0 || b.queue.Len() != maxWaiting-maxInFlight {
			b.Errorf("got %v with %d waiting", tries, b.queue.Len())
		}
	})
}

func TestBackOffGrowsAndEndsAfterAnHour(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		b.add(b.wake("phone", "", slices.Repeat([]Outcome{{Class: Later}}, 100)...), 0)
		tries := b.after(3 * time.Hour)
		for i := 1; i < len(tries); i++ {
			gap, most := tries[i].at-tries[i-1].at-100*time.Millisecond, min(time.Second<<i, longestBackOff)
			if gap < most/2 || gap >= most {
				b.Errorf("retry %d came after %s, want from half of %s to all of it", i, gap, most)
			}
		}
		if last := tries[len(tries)-1].at; last < 45*time.Minute || last > time.Hour || b.queue.Len() != 0 {
			b.Errorf("the last try was at %s, and %d wait", last, b.queue.Len())
		}
	})
}

func TestADevicesPauseIsItsOwn(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		b.add(b.wake("phone", "first", Outcome{Class: Later, wait: time.Minute}), time.Second)
		time.Sleep(2 * time.Second)
		b.add(b.wake("phone", "second"), time.Second)
		b.add(b.wake("tablet", "tablet"), time.Second)
		if tries := b.after(time.Hour); len(tries) != 3 || tries[1] != (attempt{"tablet", 2 * time.Second}) || tries[2].label != "second" || tries[2].at/time.Second/2 != 30 {
			b.Errorf("got %v", tries)
		}
	})
}

func TestAfterAPauseOnePingGoesFirst(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		full := Outcome{Class: Later, everyone: true, wait: time.Minute}
		b.add(b.wake("a", "a", full, full), 0)
		time.Sleep(50 * time.Millisecond)
		b.add(b.wake("b", "b"), 0) // its success is older than the pause, and does not end it
		time.Sleep(time.Second)
		for _, to := range []string{"c", "d", "e"} {
			b.add(b.wake(to, to), 0)
		}
		tries := b.after(time.Hour)
		if len(tries) != 7 || tries[2].at < time.Minute || tries[3].at < 2*time.Minute {
			b.Fatalf("got %v", tries)
		}
		if rest := tries[3].at + 100*time.Millisecond; tries[4].at != rest || tries[6].at != rest {
			b.Errorf("the others did not follow together: %v", tries)
		}
	})
}

func TestOutcomesThatEndAWake(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		for _, class := range []Class{Config, Bug, Suspect} {
			b.add(b.wake(string(class), string(class), Outcome{Class: class}), 0)
			time.Sleep(time.Second)
			b.add(b.wake(string(class), "again"), 0)
		}
		b.add(b.wake("reauth", "reauth", slices.Repeat([]Outcome{{Class: Reauth}}, 3)...), 0)
		time.Sleep(time.Hour)
		b.add(b.wake(string(Suspect), "forgiven"), 0)
		got := b.after(time.Second)
		count := func(label string) int {
			return len(slices.DeleteFunc(slices.Clone(got), func(try attempt) bool { return try.label != label }))
		}
		if len(got) != 8 || count("again") != 2 || count("reauth") != 2 || count("forgiven") != 1 {
			b.Errorf("got %v", got)
		}
	})
}

func TestADeadDeviceIsRetiredUntilItRegistersAgain(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		retired := make(chan bool, 2)
		w := b.wake("phone", "dead", Outcome{Class: Dead})
		w.Retired = func() { retired <- true }
		b.add(w, 0)
		b.add(b.wake("phone", "queued behind it"), 0)
		time.Sleep(48 * time.Hour)
		if w.Registered = b.start; !errors.Is(b.lane.Add(w), ErrRetired) || len(retired) != 1 {
			b.Error("it was not retired")
		}
		w.Registered = time.Now()
		b.add(w, 0)
		b.expect("dead@0s dead@48h0m0s")
	})
}

func TestADeathBeforeTheRegistrationRetiresNothing(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		w := b.wake("phone", "try", Outcome{Class: Dead, since: b.start.Add(-time.Hour)})
		w.Registered, w.Retired = b.start, func() { b.Error("it was retired") }
		b.add(w, 0)
		time.Sleep(time.Second)
		b.add(w, 0)
		b.expect("try@0s try@1s")
	})
}

func TestMarmotsTokensAreHeldForMinutes(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		marmot := func(to string, first Outcome) Wake {
			w := marmotPayload{}.plan(new(App))
			w.To, w.Send = to, b.wake(to, to, first).Send
			return w
		}
		dead := marmot("dead", Outcome{Class: Dead})
		b.add(dead, 0)
		time.Sleep(time.Second)
		b.add(marmot("waiting", Outcome{Class: Later, wait: 24 * time.Hour}), 0)
		if b.after(9 * time.Minute); !errors.Is(b.lane.Add(dead), ErrRetired) || b.queue.Len() != 1 {
			b.Error("they were forgotten at once")
		}
		if b.after(time.Minute); b.queue.Len() != 0 {
			b.Error("a token is still held after ten minutes")
		}
		b.add(dead, 0)
		b.expect("dead@0s waiting@1s dead@10m1s")
	})
}

func TestLatencyRunsFromTheAskingToTheAcceptance(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		for range 3 { // one at once, and two that become one when the window ends
			b.add(b.wake("phone", "sent"), 10*time.Second)
			time.Sleep(time.Second)
		}
		b.add(b.wake("other", "refused", Outcome{Class: Config}), 0)
		b.after(time.Minute)
		page := httptest.NewRecorder()
		b.queue.metrics.Handler.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
		for _, want := range []string{`_count{platform="apns"} 2`, `_sum{platform="apns"} 9.2`} {
			if !strings.Contains(page.Body.String(), "tacet_wake_latency_seconds"+want) {
				b.Errorf("there is no %s", want)
			}
		}
	})
}

func TestDelayBlursTiming(t *testing.T) {
	onBench(t, config.Upstream{Delay: time.Minute}, func(b *bench) {
		for i := range 60 {
			b.add(b.wake(strconv.Itoa(i), ""), 0)
		}
		if tries := b.after(time.Minute); len(tries) != 60 || tries[59].at-tries[0].at < 30*time.Second {
			b.Errorf("got %v", tries)
		}
	})
}

func TestStoppingSendsTrailingWakes(t *testing.T) {
	onBench(t, config.Upstream{}, func(b *bench) {
		b.add(b.wake("phone", "first"), time.Minute)
		b.add(b.wake("phone", "trailing"), time.Minute)
		b.stop()
		b.expect("first@0s trailing@100ms")
	})
}
