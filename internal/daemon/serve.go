package daemon

import (
	"context"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tacet-push/tacet/internal/sys/listen"
)

// Serve answers requests and does the periodic work until ctx is done. At each
// hangup it reloads the settings.
func (d *Daemon) Serve(ctx context.Context, hangups <-chan os.Signal, loader Loader) error {
	d.loader, d.stopping = loader, func() bool { return ctx.Err() != nil }
	for _, address := range listen.Unused() {
		d.log.Warn("systemd passed a socket that no setting names, so its clients get no answer; correct tacet.socket", "socket", address)
	}
	for _, start := range d.whenServing {
		start()
	}
	d.startJobs(ctx, d.jobs)
	d.start(func(ctx context.Context) { d.maintain(ctx, hangups) })
	d.start(paceCollector)

	d.notify("READY=1")
	defer d.notify("STOPPING=1")
	defer d.log.Info("Stopping")
	return d.sites.Serve(d.drained(ctx))
}

// drained returns a context that ends when the listeners should close. A cluster's node
// first hands its streams to the others, unless a second signal cuts that short.
func (d *Daemon) drained(stopping context.Context) context.Context {
	if !d.settings.IsCluster() || !d.settings.HasBroker() {
		return stopping
	}
	done, finish := context.WithCancel(context.Background())
	d.start(func(closing context.Context) {
		defer finish()
		select {
		case <-closing.Done():
		case <-stopping.Done():
			impatient, stop := UntilStopped(closing)
			defer stop()
			d.log.Info("Draining; a second signal stops at once", "streams", d.Server.Streams())
			d.Server.Drain(impatient)
		}
	})
	return done
}

// notify tells systemd, if it asked to be told, that the server is ready or stopping.
func (d *Daemon) notify(state string) {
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

// UntilStopped returns a context that ends at Ctrl-C, or when a service manager asks.
func UntilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
