package main

import (
	"context"
)

// drained returns a context that ends once a node which was told to stop has
// drained, or has been told again.
func (d *daemon) drained(stopping context.Context) context.Context {
	if !d.settings.IsCluster() || !d.settings.HasBroker() {
		return stopping
	}
	done, finish := context.WithCancel(context.Background())
	d.start(func(closing context.Context) {
		defer finish()
		select {
		case <-closing.Done():
		case <-stopping.Done():
			impatient, stop := untilStopped(closing)
			defer stop()
			d.log.Info("Draining; a second signal stops at once", "streams", d.server.Streams())
			d.server.Drain(impatient)
		}
	})
	return done
}
