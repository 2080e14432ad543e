package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"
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

// notify tells systemd, if it asked to be told, that the server is ready or stopping.
func (d *daemon) notify(state string) {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return
	}
	conn, err := net.Dial("unixgram", socket)
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		_, err = io.WriteString(conn, state)
	}
	if err != nil {
		d.log.Warn("The service manager could not be notified", "error", err)
	}
}

// untilStopped returns a context that ends at Ctrl-C, or when a service manager asks.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
