package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/server/site"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/tunnel"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake"
	"github.com/tacet-push/tacet/wake/bridge"
	"github.com/tacet-push/tacet/webpush/browser"
)

// A daemon is a running server's parts. They are closed in the reverse of the
// order in which they were opened.
type daemon struct {
	cmd      *cli.Command
	settings *config.Config
	log      *slog.Logger
	levels   *logging.Levels

	started     time.Time
	key         storage.Key
	tunnel      *tunnel.Tunnel // nil if it is off
	access      *acl.Manager
	stores      *storage.Stores
	messages    storage.MessageStore
	attachments *storage.Attachments // nil if they are off
	metrics     *metrics.Metrics
	wakes       *upstream.Queue
	wakers      upstream.Senders
	runWakes    func()
	bridge      *bridge.Bridge    // nil without auth-file
	browsers    *browser.Registry // nil unless they are notified
	gateway     *wake.Gateway     // nil if it is off
	console     http.Handler
	server      *server.Server
	sites       site.Set
	closers     []func() error
}

// openers lists the parts. One that its settings leave off does nothing.
func (d *daemon) openers() []func(context.Context) error {
	openers := []func(context.Context) error{d.openLog, d.openDatabase, d.openWakes, d.openMonitor, d.openWakeGateway, d.openMarmot}
	if d.settings.HasBroker() {
		openers = append(openers, d.openStores, d.openWakeBridge, d.openBrowsers, d.openServer, d.openAdminSocket, d.openConsole, d.openTunnel, d.openMailReceiver)
	}
	return openers
}

func (d *daemon) openServer(context.Context) error {
	b := broker.New(d.messages)
	d.metrics.Gauge("ntfy_messages_cached_total", "Stored messages.", d.messages.Len)
	d.metrics.Gauge("tacet_cache_bytes", "What stored messages count against cache-size-limit.", d.messages.Size)
	parts := server.Parts{
		Config: d.settings, Broker: b, Access: d.access, Mailer: d.openMailSender(),
		Wakers: d.wakers, Bridge: d.bridge, Browsers: d.browsers,
		Metrics: d.metrics, Tracer: new(trace.Tracer), Log: d.log,
	}
	uploaded := func() int64 { return 0 }
	if d.attachments != nil {
		parts.Uploads, uploaded = d.attachments, d.attachments.Size
	}
	d.metrics.Gauge("ntfy_attachments_total_size", "Bytes of stored attachments.", uploaded)
	d.server = server.New(parts)
	d.connectWakes(b, parts.Tracer)
	d.start(b.Run)
	d.onClose(func() error { d.server.Close(); return nil })
	return d.server.Listen(&d.sites)
}

// start runs a goroutine, which is stopped and waited for in its turn at closing.
func (d *daemon) start(run func(context.Context)) { d.prepare(run)() }

// prepare gives a goroutine its turn at closing now, and returns what starts it.
func (d *daemon) prepare(run func(context.Context)) (start func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	d.onClose(func() error {
		cancel()
		running.Wait()
		return nil
	})
	return func() { running.Go(func() { run(ctx) }) }
}

func (d *daemon) onClose(do func() error) { d.closers = append(d.closers, do) }

func (d *daemon) close() (err error) {
	d.sites.Close() // while the databases' locks still keep another server from the socket for commands
	for _, do := range slices.Backward(d.closers) {
		err = errors.Join(err, do())
	}
	return err
}
