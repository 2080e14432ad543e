//go:build linux

package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
)

var onPostgres = flag.Bool("postgres", false, "put every server on one PostgreSQL with its default settings, in place of SQLite")

// postgres is nil without -postgres.
var postgres *testpg.Server

// startPostgres also lowers the targets: the database does much of the work for both sides.
func startPostgres(workloads []workload) (stop func(), _ error) {
	if !*onPostgres {
		return func() {}, nil
	}
	for _, w := range workloads {
		for i, f := range w.figures {
			if f.target.relative {
				w.figures[i].target = target{}
			}
		}
	}
	throughput.figures[0].target = times(2)

	program, err := testpg.Find()
	if err != nil {
		return nil, fmt.Errorf(`%w; run "bash .ci/install postgresql"`, err)
	}
	folder, err := filepath.Abs(*dataFolder)
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	if postgres, err = testpg.New(program, folder, address); err != nil {
		return nil, err
	}
	return postgres.Close, nil
}

// chooseStore gives the server its files, or an empty database.
func (s *server) chooseStore() (err error) {
	if postgres == nil {
		s.env = append(s.env, "NTFY_CACHE_FILE=cache.db", "NTFY_AUTH_FILE=auth.db")
		return nil
	}
	s.databaseURL, err = postgres.NewDatabase()
	s.env = slices.DeleteFunc(s.env, func(variable string) bool { return strings.Contains(variable, "STARTUP_QUERIES") })
	s.env = append(s.env, "NTFY_DATABASE_URL="+s.databaseURL, "TACET_STORAGE_KEY_FILE=tacet.key")
	return err
}

// ceiling leaves out HTTP, to find what the database allows however many nodes there are.
var ceiling = workload{
	name: "ceiling", servers: []string{"tacet"},
	figures: []figure{
		{label: "Three writers with full batches: pushes committed", unit: "per s"},
		{label: "The same: the slowest writer's share", unit: "%"},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		s.kill()
		if postgres == nil {
			return []float64{math.NaN(), math.NaN()}, nil
		}
		var committed [3]float64
		var writers errgroup.Group
		start := time.Now()
		for node := range committed {
			writers.Go(func() (err error) {
				committed[node], err = s.commitUntil(ctx, node, start.Add(*duration))
				return err
			})
		}
		err := writers.Wait()
		all := committed[0] + committed[1] + committed[2]
		return []float64{all / time.Since(start).Seconds(), 100 * slices.Min(committed[:]) / all}, err
	},
}

func (s *server) commitUntil(ctx context.Context, node int, end time.Time) (committed float64, _ error) {
	const fullBatch, endpoints = 512, 10000
	database, err := storage.OpenPostgres(ctx, s.databaseURL, filepath.Join(s.folder, "tacet.key"), slog.Default())
	if err != nil {
		return 0, err
	}
	defer database.Close()
	store, err := database.Messages(math.MaxInt64)
	content := broker.Opaque([]byte(strings.Repeat("x", 200)))
	for n := 0; err == nil && ctx.Err() == nil && time.Now().Before(end); committed += fullBatch {
		batch := &broker.Batch{Now: time.Now()}
		for range fullBatch {
			n++
			m := broker.NewMessage(topic.Name(endpoint(n%endpoints)), content)
			m.Push = true
			batch.Publications = append(batch.Publications, &broker.Publication{Message: m, TTL: time.Hour, Once: fmt.Sprint(node, " ", n)})
		}
		err = store.Commit(batch)
	}
	return committed, err
}
