package daemon

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/wake/bridge"
	"github.com/tacet-push/tacet/webpush/browser"
)

// A job is periodic work. Each has a goroutine of its own, so that one which
// waits for a bucket or a database holds up no other.
type job struct {
	name    string
	do      func(ctx context.Context, now time.Time) error
	trigger <-chan struct{} // if set, it also runs the job between ticks
}

// upkeep lists a broker's jobs. The last three parts may be nil.
func upkeep(srv *server.Server, access *acl.Manager, messages storage.MessageStore,
	attachments *storage.Attachments, bindings *bridge.Bridge, browsers *browser.Registry) []job {
	jobs := []job{
		{name: "messages", do: messages.Expire},
		{name: "endpoints", do: srv.Upkeep},
		{name: "budgets", do: func(_ context.Context, now time.Time) error { srv.Sweep(now); return nil }},
		{name: "removed users", do: func(context.Context, time.Time) error { return access.EraseRemains() }, trigger: changesOf(access)},
		{name: "autopush channels", do: srv.SweepChannels, trigger: changesOf(access)},
	}
	if attachments != nil {
		jobs = append(jobs, job{name: "attachments", do: func(_ context.Context, now time.Time) error { return attachments.Expire(now) }})
	}
	if bindings != nil {
		jobs = append(jobs, job{name: "wake bindings", do: func(context.Context, time.Time) error { return bindings.Sweep() }})
	}
	if browsers != nil {
		jobs = append(jobs, job{name: "browsers", do: func(_ context.Context, now time.Time) error { return browsers.Upkeep(now) }})
	}
	return jobs
}

// changesOf returns a trigger that fires when the accounts change.
func changesOf(access *acl.Manager) <-chan struct{} {
	changed := make(chan struct{}, 1)
	access.Watch(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	return changed
}

func (j job) repeat(ctx context.Context, interval time.Duration, log *slog.Logger) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-j.trigger:
		}
		j.run(ctx, log)
	}
}

func (j job) run(ctx context.Context, log *slog.Logger) {
	if err := j.do(ctx, time.Now()); err != nil && ctx.Err() == nil {
		log.Warn("Upkeep failed, and will be tried again", "tag", "manager", "job", j.name, "error", err)
	}
}

// startJobs runs each job that has a trigger once before it returns, because what
// triggers it may have happened while the server was stopped.
func (d *Daemon) startJobs(ctx context.Context, jobs []job) {
	for _, j := range jobs {
		if j.trigger != nil {
			j.run(ctx, d.log)
		}
		d.start(func(ctx context.Context) { j.repeat(ctx, d.settings.ManagerInterval, d.log) })
	}
}

// maintain watches the clock, and reloads the settings when asked.
func (d *Daemon) maintain(ctx context.Context, hangups <-chan os.Signal) {
	ticks := time.Tick(d.settings.ManagerInterval)
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
			d.reload()
		case now := <-ticks:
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
