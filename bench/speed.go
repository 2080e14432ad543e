//go:build linux

package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	busyPhones = 1000
	warmUp     = time.Second
	steadyRate = 1000 // pushes a second
)

var throughput = workload{
	name: "throughput",
	figures: []figure{
		{"64 senders to 1,000 WebSockets: delivered", "per s", times(3.5)},
		{"The same: server CPU per push", "µs", fraction(5)},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) { return s.throughput(ctx, "ws") },
}

func (s *server) throughput(ctx context.Context, format string) ([]float64, error) {
	phones := &fleet{size: busyPhones, format: format}
	if err := phones.connect(ctx, s); err != nil {
		return nil, err
	}
	var stop atomic.Bool
	var load errgroup.Group
	load.Go(func() error { return s.flood(ctx, func(int) bool { return !stop.Load() }, phones.notifyNext) })

	_ = sleep(ctx, warmUp)
	start, cpu, before := time.Now(), s.cpu(), phones.arrived.Load()
	_ = sleep(ctx, *duration)
	took, cpu, delivered := time.Since(start), s.cpu()-cpu, float64(phones.arrived.Load()-before)
	stop.Store(true)
	return []float64{delivered / took.Seconds(), float64(cpu.Microseconds()) / delivered}, errors.Join(load.Wait(), phones.intact())
}

var latency = workload{
	name: "latency",
	figures: []figure{
		{"1,000 pushes a second, from due time to arrival: p99", "ms", fraction(1)},
		{label: "The same: median", unit: "ms"},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) { return s.latencies(ctx, 0) },
}

// latencies returns the p99 and the median of a steady load, to the endpoints from first on.
func (s *server) latencies(ctx context.Context, first int) ([]float64, error) {
	const skipped = int(warmUp/time.Second) * steadyRate
	delays, err := s.steadyLoad(ctx, first, upTo(skipped+int(2*duration.Seconds()*steadyRate)))
	if err != nil {
		return nil, err
	}
	return []float64{quantile(delays[skipped:], 0.99), quantile(delays[skipped:], 0.5)}, nil
}

// steadyLoad sends pushes on a fixed timetable, whether or not the server keeps
// up, to phones on the endpoints from first on. It returns how many milliseconds
// after its due time each push arrived.
func (s *server) steadyLoad(ctx context.Context, first int, more func(push int) bool) ([]float64, error) {
	const most = 600 * steadyRate
	var mu sync.Mutex
	arrivals := make([]time.Duration, most)
	epoch := time.Now()
	phones := &fleet{size: busyPhones, format: "ws", topic: func(i int) string { return endpoint(first + i) }, received: func(push int) {
		mu.Lock()
		defer mu.Unlock()
		arrivals[push] = time.Since(epoch)
	}}
	if err := phones.connect(ctx, s); err != nil {
		return nil, err
	}

	queue := make(chan int, most)
	var load errgroup.Group
	for range senders {
		h, err := s.homeserver(ctx)
		load.Go(func() error {
			for push := range queue {
				if err == nil {
					err = h.notify(endpoint(first+push%busyPhones), push)
				}
			}
			return err
		})
	}
	start, sent := time.Since(epoch), 0
	due := func(push int) time.Duration { return start + time.Duration(push)*time.Second/steadyRate }
	for ; sent < most && more(sent) && ctx.Err() == nil; sent++ {
		sleepUntil(epoch.Add(due(sent)))
		queue <- sent
	}
	close(queue)
	if err := load.Wait(); err != nil {
		return nil, err
	}
	if err := phones.await(ctx, sent); err != nil {
		return nil, err
	}
	mu.Lock()
	defer mu.Unlock()
	delays := make([]float64, sent)
	for push := range delays {
		delays[push] = milliseconds(arrivals[push] - due(push))
	}
	return delays, nil
}

// sleepUntil asks the kernel, since Go's timers can be a millisecond late.
func sleepUntil(t time.Time) {
	runtime.Gosched() // or a sender that was just woken would wait for this thread
	for wait := time.Until(t); wait > 0; wait = time.Until(t) {
		_ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(wait))), nil)
	}
}

func fanOut(subscribers int) workload {
	const pushes = 20
	return workload{
		name:    fmt.Sprint("fanout-", subscribers),
		servers: withAccounts,
		figures: []figure{
			{label: fmt.Sprintf("One topic with %d subscribers: until all have a push", subscribers), unit: "ms"},
			{label: "The same: until the publisher is answered", unit: "ms"},
		},
		run: func(ctx context.Context, s *server) ([]float64, error) {
			phones := &fleet{size: subscribers, format: "ws", topic: func(int) string { return endpoint(0) }}
			h, err := s.homeserver(ctx)
			if err != nil {
				return nil, err
			}
			if err := phones.connect(ctx, s); err != nil {
				return nil, err
			}
			var delivered, answered []float64
			for push := range pushes {
				start := time.Now()
				if err := h.notify(endpoint(0), push); err != nil {
					return nil, err
				}
				answered = append(answered, milliseconds(time.Since(start)))
				if err := phones.await(ctx, (push+1)*subscribers); err != nil {
					return nil, err
				}
				delivered = append(delivered, milliseconds(time.Since(start)))
			}
			return []float64{quantile(delivered, 0.5), quantile(answered, 0.5)}, nil
		},
	}
}

var (
	logins     = loginStorm("logins", 500, fraction(50), withAccounts)
	manyLogins = loginStorm("logins-10000", 10000, target{}, []string{"tacet"})
)

func loginStorm(name string, size int, must target, servers []string) workload {
	return workload{
		name: name, servers: servers,
		figures: []figure{{fmt.Sprintf("%d phones log in at once with one password after a restart", size), "s", must}},
		run: func(ctx context.Context, s *server) ([]float64, error) {
			if err := s.restart(ctx); err != nil {
				return nil, err
			}
			s.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(userName+":"+password))
			start := time.Now()
			// ntfy drops a few connections in such a storm, and a phone would try again.
			err := (&fleet{size: size, atOnce: size, retries: 2, format: "ws"}).connect(ctx, s)
			return []float64{time.Since(start).Seconds()}, err
		},
	}
}
