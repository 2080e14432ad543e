package daemon

import (
	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/storage"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/bridge"
	"github.com/tacet-push/tacet/webpush/browser"
)

// openWakes returns the one queue of wakes, and the senders that the settings ask for.
func (d *Daemon) openWakes() (*upstream.Queue, upstream.Senders, error) {
	queue := upstream.NewQueue(d.settings.Upstream, d.Metrics, d.log)
	d.Metrics.Gauge("tacet_wake_queue_length", "Wakes that wait for a try.", queue.Len)
	senders, err := queue.Open()
	if err != nil {
		return nil, senders, err
	}
	relay := d.settings.Upstream.Relay
	if senders.Relay != nil && len(relay.Topics) == 0 {
		d.log.Info("Messages ping the upstream, but UnifiedPush (up*) does not unless upstream-topics lists it", "upstream-base-url", relay.URL.String())
	} else if senders.Relay != nil {
		d.log.Info("Only the topics in upstream-topics ping the upstream, and UnifiedPush (up*) only if it is listed", "upstream-base-url", relay.URL.String())
	}
	// The queue starts when every part has added its lanes. It stops after them, and sends what they leave in it.
	d.whenServing = append(d.whenServing, d.prepare(queue.Run))
	if senders.Firebase != nil {
		d.start(senders.Firebase.KeepAlive)
	}
	return queue, senders, nil
}

// connectWakes offers each committed message to every part that can wake a device.
func connectWakes(b *broker.Broker, tracer *trace.Tracer, senders upstream.Senders, bindings *bridge.Bridge, browsers *browser.Registry) {
	watch := func(announce func(*broker.Publication) bool, note string) {
		b.Watch(func(p *broker.Publication) {
			if announce(p) && tracer.Active() {
				tracer.Note(p.Message.Topic, trace.Woken, string(p.Message.ID)+" "+note)
			}
		})
	}
	if senders.Relay != nil {
		watch(senders.Relay.Announce, "is queued for upstream-base-url")
	}
	if senders.Firebase != nil {
		watch(senders.Firebase.Announce, "is queued for Firebase")
	}
	if bindings != nil {
		watch(bindings.Announce, "goes to the topic's wake bindings")
	}
	if browsers != nil {
		watch(browsers.Announce, "is queued for browsers")
	}
}

// openBrowsers returns nil if browsers are not notified.
func (d *Daemon) openBrowsers(stores *storage.Stores, access *acl.Manager, queue *upstream.Queue) (*browser.Registry, error) {
	if !d.settings.NotifiesBrowsers() {
		return nil, nil
	}
	table, err := stores.Browsers()
	if err != nil {
		return nil, err
	}
	options := &browser.Options{WebPush: d.settings.WebPush, BaseURL: d.settings.BaseURL, CacheDuration: d.settings.CacheDuration}
	browsers, err := browser.Open(browser.Parts{Options: options, Table: table, Access: access, Queue: queue, Metrics: d.Metrics, Log: d.log})
	if err != nil {
		return nil, err
	}
	d.start(browsers.Run)
	return browsers, nil
}

// openWakeBridge returns nil if there are no accounts. It opens the bridge even with
// no wake-gateways, so that earlier bindings are still erased when they run out.
func (d *Daemon) openWakeBridge(stores *storage.Stores, access *acl.Manager, queue *upstream.Queue) (*bridge.Bridge, error) {
	if !d.settings.HasAccounts() {
		return nil, nil
	}
	options := &bridge.Options{Gateways: d.settings.Wake.Gateways, Ownership: d.settings.UnifiedPush.Ownership}
	b, err := bridge.New(bridge.Parts{Options: options, Access: access, Bindings: stores.Bindings(), Queue: queue, Metrics: d.Metrics, Log: d.log})
	if err == nil {
		d.start(b.Run)
	}
	return b, err
}
