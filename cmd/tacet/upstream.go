package main

import (
	"context"
	"log/slog"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/upstream"
)

// openWakes comes before all that asks for wakes or adds a lane, and runWakes after.
func (d *daemon) openWakes(context.Context) (err error) {
	d.wakes = upstream.NewQueue(d.settings.Upstream, d.metrics, d.log)
	d.metrics.Gauge("tacet_wake_queue_length", "Wakes that wait for a try.", d.wakes.Len)
	if d.wakers, err = d.wakes.Open(); err != nil {
		return err
	}
	if relay := d.settings.Upstream.Relay; d.wakers.Relay != nil && len(relay.Topics) == 0 {
		d.log.Info("Messages ping the upstream, but UnifiedPush (up*) does not unless upstream-topics lists it", "upstream-base-url", relay.URL.String())
	} else if d.wakers.Relay != nil {
		d.log.Info("Only the topics in upstream-topics ping the upstream, and UnifiedPush (up*) only if it is listed", "upstream-base-url", relay.URL.String())
	}
	// The queue starts last and stops last, so that it sends what the others leave in it.
	d.runWakes = d.prepare(d.wakes.Run)
	if d.wakers.Firebase != nil {
		d.start(d.wakers.Firebase.KeepAlive)
	}
	return nil
}

// idleSenders reads the providers' keys for a command that wakes nobody.
func idleSenders(settings *config.Config) (upstream.Senders, error) {
	return upstream.NewQueue(settings.Upstream, metrics.New(), slog.New(slog.DiscardHandler)).Open()
}
