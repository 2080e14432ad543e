package main

import (
	"context"
	"log/slog"
	"os"
	"time"
)

// A job is periodic work. Each has a goroutine of its own, so that one which
// waits for a bucket or a database holds up no other.
type job struct {
	name string
	do   func(ctx context.Context, now time.Time) error
	wake <-chan struct{} // if set, it also runs the job between ticks
}

func (d *daemon) jobs() []job {
	if !d.settings.HasBroker() {
		return nil
	}
	changed := make(chan struct{}, 1)
	d.access.Watch(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	jobs := []job{
		{name: "messages", do: d.messages.Expire},
		{name: "endpoints", do: d.server.Upkeep},
		{name: "budgets", do: func(_ context.Context, now time.Time) error { d.server.Sweep(now); return nil }},
		{name: "removed users", do: func(context.Context, time.Time) error { return d.access.EraseRemains() }, wake: changed},
	}
	if d.attachments != nil {
		jobs = append(jobs, job{name: "attachments", do: func(_ context.Context, now time.Time) error { return d.attachments.Expire(now) }})
	}
	if d.bridge != nil {
		jobs = append(jobs, job{name: "wake bindings", do: func(context.Context, time.Time) error { return d.bridge.Sweep() }})
	}
	if d.browsers != nil {
		jobs = append(jobs, job{name: "browsers", do: func(_ context.Context, now time.Time) error { return d.browsers.Upkeep(now) }})
	}
	return jobs
}

func (j job) repeat(ctx context.Context, interval time.Duration, log *slog.Logger) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-j.wake:
		}
		j.run(ctx, log)
	}
}

func (j job) run(ctx context.Context, log *slog.Logger) {
	if err := j.do(ctx, time.Now()); err != nil && ctx.Err() == nil {
		log.Warn("Upkeep failed, and will be tried again", "tag", "manager", "job", j.name, "error", err)
	}
}

// startJobs returns once the jobs that can be woken have caught up with what
// happened while the server was stopped.
func (d *daemon) startJobs(ctx context.Context, jobs []job) {
	for _, j := range jobs {
		if j.wake != nil {
			j.run(ctx, d.log)
		}
		d.start(func(ctx context.Context) { j.repeat(ctx, d.settings.ManagerInterval, d.log) })
	}
}

// maintain watches the clock, and reloads the log level when asked.
func (d *daemon) maintain(ctx context.Context, reload <-chan os.Signal) {
	ticker := time.NewTicker(d.settings.ManagerInterval)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-reload:
			d.reloadLogLevel()
		case now := <-ticker.C:
			warnOfClockJump(d.log, now.Round(0).Sub(last.Round(0)), now.Sub(last))
			last = now
		}
	}
}

// warnOfClockJump compares how far the clock has moved with the time that has passed.
func warnOfClockJump(log *slog.Logger, moved, passed time.Duration) {
	switch jump := (moved - passed).Round(time.Second); {
	case jump > time.Minute:
		log.Warn("The clock jumped forward, or the machine slept: what is stored expires and falls due that much sooner", "by", jump.String())
	case jump < -time.Minute:
		log.Warn("The clock jumped back: what is stored expires and falls due that much later", "by", (-jump).String())
	}
}
