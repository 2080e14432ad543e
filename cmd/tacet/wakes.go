package main

import (
	"context"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/bridge"
	"github.com/tacet-push/tacet/webpush/browser"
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

// openBrowsers comes before the server, and so stops after the broker.
func (d *daemon) openBrowsers(context.Context) error {
	if !d.settings.NotifiesBrowsers() {
		return nil
	}
	table, err := d.stores.Browsers()
	if err != nil {
		return err
	}
	d.browsers, err = browser.Open(browser.Parts{Config: d.settings, Table: table, Access: d.access, Queue: d.wakes, Metrics: d.metrics, Log: d.log})
	if err != nil {
		return err
	}
	d.metrics.Gauge("tacet_browser_subscriptions", "Browsers that are notified by Web Push.", d.browsers.Len)
	d.start(d.browsers.Run)
	return nil
}

// openWakeBridge comes before the server, and so stops after the broker's last commit.
// It is opened with no wake-gateways too, so that earlier bindings are still erased in their time.
func (d *daemon) openWakeBridge(context.Context) (err error) {
	if !d.settings.HasAccounts() {
		return nil
	}
	d.bridge, err = bridge.New(bridge.Parts{
		Config: d.settings, Access: d.access, Bindings: d.stores.Bindings(), Queue: d.wakes, Metrics: d.metrics, Log: d.log,
	})
	if err == nil {
		d.start(d.bridge.Run)
	}
	return err
}
