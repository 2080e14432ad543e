package main

import (
	"context"
	"log/slog"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/trace"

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

// connectWakes offers each committed message to every part that can wake a device.
func (d *daemon) connectWakes(b *broker.Broker, tracer *trace.Tracer) {
	watch := func(announce func(*broker.Publication) bool, note string) {
		b.Watch(func(p *broker.Publication) {
			if announce(p) && tracer.Active() {
				tracer.Note(p.Message.Topic, trace.Woken, string(p.Message.ID)+" "+note)
			}
		})
	}
	if d.wakers.Relay != nil {
		watch(d.wakers.Relay.Announce, "is queued for upstream-base-url")
	}
	if d.wakers.Firebase != nil {
		watch(d.wakers.Firebase.Announce, "is queued for Firebase")
	}
	if len(d.settings.Wake.Gateways) > 0 {
		watch(func(p *broker.Publication) bool { return d.bridge.Committed(p.Message) }, "goes to the topic's wake bindings")
	}
	if d.browsers != nil {
		watch(d.browsers.Announce, "is queued for browsers")
	}
}
