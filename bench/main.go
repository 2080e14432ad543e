//go:build linux

// Command bench measures tacet beside ntfy and a bare relay. It drives each
// server from outside, over loopback, through ntfy's command line and API.
//
//	go run ./bench [flags] [WORKLOAD...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	ntfyBinary  = flag.String("ntfy", "ntfy", "the ntfy `program`")
	tacetBinary = flag.String("tacet", "", "the tacet `program` (default: build this checkout)")
	only        = flag.String("servers", "tacet,tuned,shipped,floor", "the servers to measure")
	runs        = flag.Int("runs", 3, "runs of each workload, of which the median is shown")
	dataFolder  = flag.String("dir", ".", "the `folder` for databases; it must be on a real disk for fsync to count")
	duration    = flag.Duration("duration", 5*time.Second, "how long a steady load is measured")
	idleWindow  = flag.Duration("idle", 2*time.Minute, "how long the packets of idle connections are counted")
	idlePings   = flag.Duration("ping", 45*time.Second, "websocket-keepalive-interval while packets are counted")
	profileAddr = flag.String("profile", "", "a loopback `address` for the server's profiler")
)

// A workload measures a few figures on a freshly installed server.
type workload struct {
	name    string
	figures []figure
	servers []string // if not for all of them
	run     func(context.Context, *server) ([]float64, error)
}

// targets are run by default, and the others by name or with "all".
var (
	targets = []workload{throughput, latency, logins, crash, churn, idleWebSockets, idleStreams, idleAutopush, ackedThroughput}
	others  = []workload{
		idleTLS, throughputTLS, reconnectTLS, keepalives, flooded, idleTunnel, tunnelRestart, battery, invitedPhone,
		manyLogins, fanOut(1000), fanOut(10000), history(100000), history(1000000), replay, wakeTriggers, marmotTokens, ceiling,
		manyUsers, manyTokens, manyStreams, manyPeers,
	}
)

func main() {
	if os.Getenv(relayVariable) != "" {
		runRelay()
		return
	}
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./bench [flags] [WORKLOAD...]\n\nBy default: %s\nAlso: %s, or all\n\n", names(targets), names(others))
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	workloads, err := chooseWorkloads(flag.Args())
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(*dataFolder, "bench-data-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	stopPostgres, err := startPostgres(workloads)
	if err != nil {
		return err
	}
	defer stopPostgres()
	subjects, err := chooseSubjects(ctx, strings.Split(*only, ","), folder)
	if err != nil {
		return err
	}

	var rows []row
	for _, w := range workloads {
		measured, failure := measure(ctx, w, subjects, folder)
		rows, err = append(rows, measured...), errors.Join(err, failure)
	}
	return errors.Join(err, report(os.Stdout, subjects, rows))
}

func chooseWorkloads(wanted []string) (chosen []workload, _ error) {
	all := slices.Concat(targets, others)
	switch {
	case *runs < 1:
		return nil, errors.New("-runs must be 1 or more")
	case len(wanted) == 0:
		return targets, nil
	case slices.Contains(wanted, "all"):
		return all, nil
	}
	for _, name := range wanted {
		i := slices.IndexFunc(all, func(w workload) bool { return w.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no workload %q; there are: %s", name, names(all))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func names(workloads []workload) string {
	var list []string
	for _, w := range workloads {
		list = append(list, w.name)
	}
	return strings.Join(list, " ")
}

// measure takes the servers in turn within each run, so that a change in the
// machine's mood touches them all.
func measure(ctx context.Context, w workload, subjects []subject, folder string) (rows []row, err error) {
	for _, f := range w.figures {
		rows = append(rows, row{figure: f, samples: make(map[string][]float64)})
	}
	for n := range *runs {
		for _, s := range subjects {
			if ctx.Err() != nil || w.servers != nil && !slices.Contains(w.servers, s.name) {
				continue
			}
			fmt.Fprintf(os.Stderr, "%-13s %d/%d %-8s", w.name, n+1, *runs, s.name)
			values, failure := once(ctx, w, s, folder)
			if failure != nil {
				fmt.Fprintln(os.Stderr, "failed")
				err = errors.Join(err, fmt.Errorf("%s on %s: %w", w.name, s.name, failure))
				continue
			}
			for i, v := range values {
				rows[i].samples[s.name] = append(rows[i].samples[s.name], v)
				fmt.Fprintf(os.Stderr, " %s %s;", number(v), rows[i].unit)
			}
			fmt.Fprintln(os.Stderr)
		}
	}
	return rows, err
}

// once closes every client when it returns, by ending their context.
func once(ctx context.Context, w workload, s subject, folder string) ([]float64, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute+*idleWindow+*duration)
	server, err := install(ctx, s, folder)
	defer func() {
		server.remove()
		cancel()
		server.clients.Wait()
	}()
	if err != nil {
		return nil, err
	}
	return w.run(ctx, server)
}
