package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/storage"
)

func serveCommand() *cli.Command {
	return &cli.Command{Name: "serve", Usage: "Run the server", Description: logHelp(), Flags: config.Flags(), Action: taking(0, 0, serve)}
}

func serve(ctx context.Context, cmd *cli.Command, _ []string) error {
	ctx, stop := daemon.UntilStopped(ctx)
	defer stop()
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	settings, err := config.LoadForServing(cmd)
	if err != nil {
		return err
	}
	return daemon.StorageOptions(settings).AsOwner(func() error { return serveWith(ctx, cmd, settings, hangups) })
}

func serveWith(ctx context.Context, cmd *cli.Command, settings *config.Config, hangups <-chan os.Signal) error {
	firstStart := !exists(daemon.BootstrapFile(settings))
	d, err := daemon.Open(ctx, settings)
	if err != nil {
		return err
	}
	// A service's log gets the lines only once.
	if settings.HasBroker() && (firstStart || term.IsTerminal(int(os.Stdout.Fd()))) {
		printQuickStart(cmd, settings, d.Access)
	}
	err = d.Serve(ctx, hangups, daemon.Loader{
		ForServing: func() (*config.Config, error) { return config.LoadForServing(cmd) },
		Offline:    func() (*config.Config, error) { return config.Load(cmd) },
	})
	return errors.Join(err, d.Close())
}

// demoEndpoint is in the lines to paste. It is no secret, so it may be printed.
const demoEndpoint = "upQuickStart01"

// printQuickStart offers two commands, for as long as they can work.
func printQuickStart(cmd *cli.Command, settings *config.Config, access *acl.Manager) {
	name, snapshot := settings.Auth.BootstrapUser, access.Snapshot()
	path, _ := filepath.Abs(daemon.BootstrapFile(settings))
	if !exists(path) || settings.BaseURL.IsZero() ||
		!snapshot.Decide(name, demoEndpoint).Permission.Allows(acl.Read) ||
		!snapshot.Decide(acl.Everyone, demoEndpoint).Permission.Allows(acl.Write) {
		return
	}
	endpoint := settings.BaseURL.String() + "/" + demoEndpoint
	where := ""
	if settings.Private.Public != config.ReachAll {
		if len(settings.Private.Networks) == 0 && settings.Tunnel.Listen == "" {
			return // only devices may read
		}
		where = ", from inside private-networks"
		if settings.Tunnel.Listen != "" {
			where = `, from a device inside the tunnel ("tacet device add --for laptop NAME" makes one)`
		}
	}
	say(cmd, "\nSubscribe as a phone would%s:\n  curl -sSN -u \"%s:$(cat %s)\" %s", where, name, shellQuote(path), shellQuote(endpoint+"/json"))
	say(cmd, "Push from another terminal:\n  curl -sS -d hello %s\n", shellQuote(endpoint+"?up=1"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "Check the settings as serve would read them, and change nothing",
		ArgsUsage: "[FILE]",
		Flags:     hideSettings(config.Flags()),
		Action:    taking(0, 1, check),
	}
}

func check(_ context.Context, cmd *cli.Command, args []string) error {
	if len(args) == 1 {
		if err := cmd.Set("config", args[0]); err != nil {
			return err
		}
	}
	settings, err := config.LoadForServing(cmd)
	if err != nil {
		return err
	}
	switch err := daemon.Check(settings); {
	case errors.Is(err, storage.ErrNtfy): // the settings are checked before the import, while ntfy still runs
		say(cmd, "warning: %v", err)
	case err != nil:
		return err
	}
	for _, warning := range settings.Warnings {
		say(cmd, "warning: %s", warning)
	}
	say(cmd, "%s: the settings are valid", cmp.Or(settings.File, "no settings file"))
	return nil
}
