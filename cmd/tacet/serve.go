package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
)

func serveCommand() *cli.Command {
	return &cli.Command{Name: "serve", Usage: "Run the server", Flags: config.Flags(), Action: taking(0, 0, serve)}
}

func serve(ctx context.Context, cmd *cli.Command, _ []string) (err error) {
	ctx, stop := untilStopped(ctx)
	defer stop()
	reload := make(chan os.Signal, 1)
	signal.Notify(reload, syscall.SIGHUP)

	d := &daemon{cmd: cmd, started: time.Now(), metrics: metrics.New()}
	if d.settings, err = config.LoadForServing(cmd); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	for _, open := range d.openers() {
		if err := open(ctx); err != nil {
			return err
		}
	}
	d.runWakes()
	d.startJobs(ctx, d.jobs())
	d.start(func(ctx context.Context) { d.maintain(ctx, reload) })
	d.start(paceCollector)
	if d.settings.HasBroker() {
		printQuickStart(cmd, d.settings, d.access)
	}

	d.notify("READY=1")
	defer d.notify("STOPPING=1")
	defer d.log.Info("Stopping")
	return d.sites.Serve(d.drained(ctx))
}

// demoEndpoint is in the lines to paste. It is no secret, so it may be printed.
const demoEndpoint = "upQuickStart01"

// printQuickStart offers two commands, for as long as they can work.
func printQuickStart(cmd *cli.Command, settings *config.Config, access *acl.Manager) {
	name, snapshot := settings.Auth.BootstrapUser, access.Snapshot()
	path, _ := filepath.Abs(bootstrapFile(settings))
	if _, err := os.Stat(path); err != nil || settings.BaseURL.IsZero() ||
		!snapshot.Decide(name, demoEndpoint).Permission.Allows(acl.Read) ||
		!snapshot.Decide(acl.Everyone, demoEndpoint).Permission.Allows(acl.Write) {
		return
	}
	endpoint := settings.BaseURL.String() + "/" + demoEndpoint
	where := ""
	if settings.Private.Public != config.ReachAll {
		where = ", from inside private-networks"
		if settings.Tunnel.Listen != "" {
			where = `, from a device inside the tunnel ("tacet device add NAME" makes one)`
		}
	}
	say(cmd, "\nSubscribe as a phone would%s:\n  curl -sSN -u \"%s:$(cat %s)\" %s", where, name, shellQuote(path), shellQuote(endpoint+"/json"))
	say(cmd, "Push from another terminal:\n  curl -sS -d hello %s\n", shellQuote(endpoint+"?up=1"))
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
