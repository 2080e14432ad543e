//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// history stores pushes that all expire in the same second, which takes the TTL
// header that ntfy ignores.
func history(stored int) workload {
	return workload{
		name: fmt.Sprint("history-", stored), servers: []string{"tacet"},
		figures: []figure{
			{label: fmt.Sprintf("%d stored pushes: start-up", stored), unit: "s"},
			{label: "The same: resident memory", unit: "MiB"},
			{label: "The same: a resume from the latest ID, median", unit: "ms"},
			{label: "The same: erasing them all", unit: "s"},
			{label: "The same: 1,000 pushes a second meanwhile, p99", unit: "ms"},
			{label: "The same: slowest push meanwhile", unit: "ms"},
		},
		run: func(ctx context.Context, s *server) ([]float64, error) {
			if err := s.readEndpoints(ctx); err != nil {
				return nil, err
			}
			expiry := time.Now().Unix() + 10 + int64(stored/7000)
			err := s.flood(ctx, upTo(stored), func(h *homeserver, push int) error {
				return h.webPush(endpoint(push%busyPhones), push, int(max(0, expiry-time.Now().Unix())))
			})
			if err != nil {
				return nil, err
			}
			start := time.Now()
			if err := s.restart(ctx, "NTFY_MANAGER_INTERVAL=5s", "NTFY_ENABLE_METRICS=true"); err != nil {
				return nil, err
			}
			values := []float64{time.Since(start).Seconds(), s.resident() / 1024}
			resume, err := s.resumeTime(ctx)
			if time.Now().Unix() >= expiry {
				err = errors.New("the pushes expired before they were all stored; this machine is too slow for the workload")
			}
			if err != nil {
				return nil, err
			}
			if err := sleep(ctx, time.Until(time.Unix(expiry-1, 0))); err != nil {
				return nil, err
			}
			during, err := s.duringExpiry(ctx, stored)
			return append(append(values, resume), during...), err
		},
	}
}

// readEndpoints gives the busy phones' endpoints their first read, so that no push is held.
func (s *server) readEndpoints(ctx context.Context) error {
	return inParallel(busyPhones, 2, func(i int) error { return s.get(ctx, "/"+endpoint(i)+"/json?poll=1", io.Discard) })
}

func (s *server) resumeTime(ctx context.Context) (float64, error) {
	var samples []float64
	for i := range 200 {
		var latest bytes.Buffer
		var m struct{ ID string }
		if err := s.get(ctx, "/"+endpoint(i)+"/json?poll=1&since=latest", &latest); err != nil {
			return 0, err
		}
		if err := json.Unmarshal(latest.Bytes(), &m); err != nil {
			return 0, err
		}
		start := time.Now()
		if _, err := s.subscribe(ctx, endpoint(i), "ws", m.ID); err != nil {
			return 0, err
		}
		samples = append(samples, milliseconds(time.Since(start)))
	}
	return quantile(samples, 0.5), nil
}

// duringExpiry keeps a steady load on until the old pushes are gone.
func (s *server) duringExpiry(ctx context.Context, stored int) ([]float64, error) {
	var sent atomic.Int64
	var erased atomic.Bool
	var began, ended time.Time
	var watcher errgroup.Group
	watcher.Go(func() error {
		defer erased.Store(true)
		for {
			var page strings.Builder
			if err := cmp.Or(sleep(ctx, 100*time.Millisecond), s.get(ctx, "/metrics", &page)); err != nil {
				return err
			}
			switch old := valueAfter(page.String(), "ntfy_messages_cached_total") - float64(sent.Load()); {
			case old > 0.99*float64(stored):
				began = time.Now()
			case old <= 0:
				ended = time.Now()
				return sleep(ctx, time.Second) // the log is emptied last
			}
		}
	})
	delays, err := s.steadyLoad(ctx, busyPhones, func(push int) bool {
		sent.Store(int64(push + 1))
		return !erased.Load()
	})
	if err := cmp.Or(err, watcher.Wait()); err != nil {
		return nil, err
	}
	took := ended.Sub(began)
	delays = delays[max(0, len(delays)-int((took+time.Second).Seconds()*steadyRate)):]
	return []float64{took.Seconds(), quantile(delays, 0.99), quantile(delays, 1)}, nil
}

var replay = workload{
	name: "replay", servers: []string{"tacet", "tuned"},
	figures: []figure{
		{label: "A replay of 100,000 pushes: time", unit: "s"},
		{label: "The same: growth of the server's peak memory", unit: "MiB"},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		const stored = 100000
		if err := s.readEndpoints(ctx); err != nil {
			return nil, err
		}
		if err := s.flood(ctx, upTo(stored), roundRobin(1)); err != nil {
			return nil, err
		}
		// The pause lets ntfy write its last batch.
		if err := cmp.Or(sleep(ctx, quiet), s.restart(ctx)); err != nil {
			return nil, err
		}
		before, start := s.peak(), time.Now()
		var events lineCounter
		if err := s.get(ctx, "/"+endpoint(0)+"/json?poll=1", &events); err != nil || events != stored {
			return nil, errors.Join(err, fmt.Errorf("%d of %d pushes were replayed", events, stored))
		}
		return []float64{time.Since(start).Seconds(), (s.peak() - before) / 1024}, nil
	},
}

type lineCounter int

func (c *lineCounter) Write(b []byte) (int, error) {
	*c += lineCounter(bytes.Count(b, []byte("\n")))
	return len(b), nil
}
