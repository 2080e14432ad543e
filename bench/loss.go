//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var crash = workload{
	name: "crash", servers: withAccounts,
	figures: []figure{{"kill -9 under load: accepted pushes lost", "pushes", zero}},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		const endpoints = 100
		var mu sync.Mutex
		accepted := make(map[int]bool)
		var load errgroup.Group
		load.Go(func() error {
			return s.flood(ctx, func(int) bool { return true }, func(h *homeserver, push int) error {
				if err := h.notify(endpoint(push%endpoints), push); err != nil {
					return err
				}
				mu.Lock()
				defer mu.Unlock()
				accepted[push] = true
				return nil
			})
		})
		_ = sleep(ctx, 2500*time.Millisecond)
		s.kill()
		if err := load.Wait(); len(accepted) == 0 {
			return nil, err // any other is the kill
		}
		if err := s.start(ctx); err != nil {
			return nil, err
		}
		for i := range endpoints {
			var stored bytes.Buffer
			if err := s.get(ctx, "/"+endpoint(i)+"/json?poll=1", &stored); err != nil {
				return nil, err
			}
			for event := range bytes.Lines(stored.Bytes()) {
				push, _ := pushNumber(event)
				delete(accepted, push)
			}
		}
		return []float64{float64(len(accepted))}, nil
	},
}

const (
	churnPhones = 50
	churnPushes = 100 // to each
	churnPause  = 20 * time.Millisecond
	quiet       = 3 * time.Second // longer than any server holds a push back
)

// churn gives each phone one sender, so the true order is that of the numbers.
var churn = workload{
	name: "churn", servers: withAccounts,
	figures: []figure{
		{"Phones resume every few pushes, of 5,000: missed", "pushes", zero},
		{"The same: repeated", "pushes", zero},
		{"The same: out of order", "pushes", zero},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		var missed, repeated, late atomic.Int64
		err := inParallel(churnPhones, churnPhones, func(i int) error {
			received, err := s.churnOne(ctx, endpoint(i))
			t := check(received, churnPushes)
			missed.Add(t.missed)
			repeated.Add(t.repeated)
			late.Add(t.late)
			return err
		})
		return []float64{float64(missed.Load()), float64(repeated.Load()), float64(late.Load())}, err
	},
}

func (s *server) churnOne(ctx context.Context, topic string) (received []int, err error) {
	var sender errgroup.Group
	var sent atomic.Bool
	sender.Go(func() error {
		defer sent.Store(true)
		h, err := s.homeserver(ctx)
		for push := 0; push < churnPushes && err == nil; push++ {
			err = cmp.Or(h.notify(topic, push), sleep(ctx, churnPause))
		}
		return err
	})
	defer func() { err = errors.Join(err, sender.Wait()) }()

	// As in the Android app, the cursor is the newest push that it had not seen.
	cursor, seen := "all", make(map[int]bool)
	for {
		p, err := s.subscribe(ctx, topic, "ws", cursor)
		if err != nil {
			return nil, err
		}
		for goal := len(seen) + 1 + len(seen)%5; len(seen) < goal; {
			finished := sent.Load()
			_ = p.conn.SetReadDeadline(time.Now().Add(quiet))
			event, err := p.next()
			if os.IsTimeout(err) {
				if finished {
					return received, nil
				}
				break
			} else if err != nil {
				return nil, err
			}
			var m struct{ ID string }
			if push, ok := pushNumber(event); ok && json.Unmarshal(event, &m) == nil {
				received = append(received, push)
				if !seen[push] {
					cursor, seen[push] = m.ID, true
				}
			}
		}
		_ = p.conn.Close()
	}
}

// A tally is what went wrong for one phone.
type tally struct{ missed, repeated, late int64 }

// check compares what a phone received with the numbers below sent, in order.
func check(received []int, sent int) (t tally) {
	seen, newest := make(map[int]bool), -1
	for _, push := range received {
		if seen[push] {
			t.repeated++
		} else if push < newest {
			t.late++
		}
		seen[push], newest = true, max(newest, push)
	}
	t.missed = int64(sent - len(seen))
	return t
}
