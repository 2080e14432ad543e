// Package daemon builds, starts and stops the parts of a server. Open is the only
// place where they are wired together. The package also knows where the settings
// put the keys, the data and the socket, which the commands need as well.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/internal/certificate"
	"github.com/tacet-push/tacet/server/admin"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/server"
	"github.com/tacet-push/tacet/server/site"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/wake"
)

// A Daemon is a server that has been built. The exported parts are there to be looked at.
type Daemon struct {
	Metrics *metrics.Metrics
	Gateway *wake.Gateway // nil without wake-listen

	// These are unset in a server that has no broker.
	Key    storage.Key
	Access *acl.Manager
	Server *server.Server

	settings    *config.Config                // as at the start
	current     atomic.Pointer[config.Config] // with what reloads have changed
	loader      Loader
	stopping    func() bool // whether Serve has been asked to end
	logFile     *LogFile
	log         *slog.Logger
	levels      *logging.Levels
	sites       site.Set
	jobs        []job
	whenServing []func() // start what must wait for the listeners
	closers     []func() error

	certificate certificate.Source // nil unless something speaks TLS
	backups     *backups           // nil without backup-dir
}

// Open builds and starts the parts that the settings ask for, and Close stops them
// in the reverse order. No request is answered and no wake is sent until Serve.
func Open(ctx context.Context, settings *config.Config) (_ *Daemon, err error) {
	d, started := &Daemon{settings: settings, Metrics: metrics.New()}, time.Now()
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Close())
		}
	}()
	d.current.Store(settings)
	if err := d.openLog(); err != nil {
		return nil, err
	}
	stores, err := storage.Open(ctx, StorageOptions(settings), d.log)
	if err != nil {
		return nil, err
	}
	d.onClose(stores.Close)
	d.start(stores.Run)

	// The parts that need no broker.
	queue, senders, err := d.openWakes()
	if err != nil {
		return nil, err
	}
	if err := d.openMonitor(); err != nil {
		return nil, err
	}
	if d.Gateway, err = d.openWakeGateway(stores, senders); err != nil {
		return nil, err
	}
	if err := d.openMarmot(senders); err != nil {
		return nil, err
	}
	if !settings.HasBroker() {
		d.openBackups()
		return d, nil
	}

	// The broker's data.
	if d.Key, err = stores.Key(); err != nil {
		return nil, err
	}
	if d.Access, err = openAccess(ctx, settings, stores); err != nil {
		return nil, err
	}
	messages, attachments, err := d.openMessages(stores)
	if err != nil {
		return nil, err
	}
	bindings, err := d.openWakeBridge(stores, d.Access, queue)
	if err != nil {
		return nil, err
	}
	browsers, err := d.openBrowsers(stores, d.Access, queue)
	if err != nil {
		return nil, err
	}
	if err := d.openCertificate(stores); err != nil {
		return nil, err
	}

	// The broker, and the server in front of it.
	b, tracer := broker.New(messages), new(trace.Tracer)
	connectWakes(b, tracer, senders, bindings, browsers)
	parts := server.Parts{
		Config: settings, Broker: b, Access: d.Access, Mailer: d.openMailSender(),
		Wakers: senders, Bridge: bindings, Browsers: browsers, PhoneProfile: d.phoneProfile,
		Metrics: d.Metrics, Tracer: tracer, Log: d.log, Certificate: d.certificate,
	}
	if attachments != nil {
		parts.Uploads = attachments
	}
	d.Server = server.New(parts)
	if err := d.Server.OpenAutopush(stores.Channels()); err != nil {
		return nil, err
	}
	if settings.HasAccounts() {
		saveHealth, err := d.Server.KeepHealth(stores.Health(), messages.Backlogs)
		if err != nil {
			return nil, err
		}
		d.start(saveHealth)
	}
	d.start(b.Run)
	d.onClose(func() error { d.Server.Close(); return nil })
	d.openBackups()

	// The ways in.
	if err := d.Server.Listen(&d.sites); err != nil {
		return nil, err
	}
	live := &running{Server: d.Server, daemon: d, started: started, messages: messages}
	if err := d.openAdminSocket(d.Access, live); err != nil {
		return nil, err
	}
	console := d.Server.Console(admin.Handler(d.Access, live))
	if err := d.listenIfSet("admin-listen", settings.Web.AdminListen, console); err != nil {
		return nil, err
	}
	if live.tunnel, err = d.openTunnel(d.Key, d.Access, d.Server.WithConsole(console)); err != nil {
		return nil, err
	}
	if err := d.openMailReceiver(d.Server); err != nil {
		return nil, err
	}
	d.jobs = upkeep(d.Server, d.Access, messages, attachments, bindings, browsers)
	d.jobs = append(d.jobs, d.alarmJobs(b, live)...)
	if trail := stores.Trail(); trail != nil {
		d.jobs = append(d.jobs, job{name: "audit trail", do: func(_ context.Context, now time.Time) error { return trail.Prune(now) }})
	}
	return d, nil
}

// start runs a goroutine, which Close will stop and wait for.
func (d *Daemon) start(run func(context.Context)) { d.prepare(run)() }

// prepare fixes a goroutine's place in the order of stopping, and returns what starts it.
func (d *Daemon) prepare(run func(context.Context)) (start func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	d.onClose(func() error {
		cancel()
		running.Wait()
		return nil
	})
	return func() { running.Go(func() { run(ctx) }) }
}

func (d *Daemon) onClose(do func() error) { d.closers = append(d.closers, do) }

// Close stops all that was opened or started.
func (d *Daemon) Close() (err error) {
	// The listeners go first. Once the databases are unlocked, the socket for commands may be another server's.
	d.sites.Close()
	for _, do := range slices.Backward(d.closers) {
		err = errors.Join(err, do())
	}
	return err
}
