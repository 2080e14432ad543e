package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/server/site"
	"github.com/tacet-push/tacet/wake"
)

func wakeCommand() *cli.Command {
	drop := &cli.Uint32SliceFlag{Name: "drop", Usage: "The `ID` of a compromised key, whose capabilities stop working at once"}
	return &cli.Command{
		Name: "wake", Usage: "Run and use gateways that wake a phone and keep its push token secret",
		Commands: slices.Concat([]*cli.Command{
			{Name: "info", Usage: "Print what clients need to know of this server's gateway, and list its keys", Flags: hideSettings(config.Flags()), Action: taking(0, 0, withSettings(showGateway))},
			{
				Name: "rotate", Usage: "Seal with a new key from now on, also while the gateway runs",
				Description: "Older keys stay for as long as their capabilities live.",
				Flags:       append(hideSettings(config.Flags()), drop), Action: taking(0, 0, withSettings(rotateGatewayKeys)),
			},
			wakeRelayCommand(),
		}, wakeClientCommands()),
	}
}

var errNoGateway = errors.New("wake-dir is not set, so there is no gateway: give its settings with --config")

func showGateway(_ context.Context, cmd *cli.Command, settings *config.Config) error {
	if settings.Wake.Dir == "" {
		return errNoGateway
	}
	if settings.Wake.Origin.IsZero() {
		return errors.New("neither wake-origin nor wake-listen is set: give the gateway's settings with --config")
	}
	keys, err := daemon.LoadGatewayKeys(daemon.WakeFolder(settings), slog.Default())
	if err != nil {
		return err
	}
	say(cmd, "origin: %s\npin: %s\nohttp-key: %s", settings.Wake.Origin, keys.Pin(), keys.ObliviousConfig())
	return listGatewayKeys(cmd, daemon.WakeFolder(settings))
}

func rotateGatewayKeys(_ context.Context, cmd *cli.Command, settings *config.Config) error {
	if settings.Wake.Dir == "" {
		return errNoGateway
	}
	if err := daemon.WakeFolder(settings).Rotate(cmd.Uint32Slice("drop")...); err != nil {
		return err
	}
	return listGatewayKeys(cmd, daemon.WakeFolder(settings))
}

// listGatewayKeys prints comments, so that all of info's output can be an item of wake-gateways.
func listGatewayKeys(cmd *cli.Command, folder wake.Folder) error {
	keys, err := folder.Keys()
	for _, k := range keys {
		use := "seals new capabilities"
		if !k.NeededUntil.IsZero() {
			use = "is needed until " + k.NeededUntil.Format(time.DateOnly)
		}
		say(cmd, "# key %d, made %s, %s", k.ID, k.Made.Format(time.DateOnly), use)
	}
	return err
}

func wakeRelayCommand() *cli.Command {
	perMinute := func(name, usage string, fallback uint32) cli.Flag {
		return &cli.Uint32Flag{Name: name, Usage: usage + " in a minute; 0 for no limit", Value: fallback, Sources: variables(name)}
	}
	return &cli.Command{
		Name: "relay", Usage: "Run an Oblivious HTTP relay to one gateway",
		Description: "It hides its clients' addresses from the gateway only if the two have separate operators.",
		Flags: []cli.Flag{
			needed(textFlag("listen", "The address to listen on, such as :8443")),
			needed(textFlag("cert-file", "The relay's certificate chain, in PEM form")),
			needed(textFlag("key-file", "Its private key")),
			needed(textFlag("gateway", "The gateway's origin")),
			textFlag("pin", "The gateway's pin; without it, its certificate must come from an authority"),
			perMinute("address-limit", "Connections from one address", 600),
			perMinute("connection-limit", "Connections from all addresses", 30000),
		},
		Action: taking(0, 0, runWakeRelay),
	}
}

func runWakeRelay(ctx context.Context, cmd *cli.Command, _ []string) error {
	ctx, stop := daemon.UntilStopped(ctx)
	defer stop()
	var gateway config.WakeGateway
	if err := errors.Join(parseFlag(cmd, "gateway", &gateway.Origin, config.ParseWakeOrigin), parseFlag(cmd, "pin", &gateway.Pin, komms.ParsePin)); err != nil {
		return err
	}
	if gateway.Origin.IsZero() || cmd.String("listen") == "" {
		return errors.New("--gateway and --listen must not be empty")
	}
	log, err := clientLog(cmd)
	if err != nil {
		return err
	}
	secure, err := site.Secure(cmd.String("cert-file"), cmd.String("key-file"), log)
	if err != nil {
		return fmt.Errorf("--cert-file and --key-file: %w", err)
	}
	l, err := net.Listen("tcp", cmd.String("listen"))
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	log.Info("Relaying", "listen", l.Addr().String(), "gateway", gateway.Origin.String())
	limits := wake.Limits{PerAddress: ratePerMinute(cmd.Uint32("address-limit")), Overall: ratePerMinute(cmd.Uint32("connection-limit"))}
	sites := site.Set{Log: log}
	sites.Add(wake.Secure(l, secure.GetCertificate, limits, log), wake.NewRelay(gateway.Origin, gateway.Pin, log))
	return sites.Serve(ctx)
}

// ratePerMinute allows a fifth at once, so that one address cannot hold every open connection.
func ratePerMinute(n uint32) ratelimit.Rate {
	if n == 0 {
		return ratelimit.Rate{}
	}
	return ratelimit.Rate{Burst: max(int(n/5), 1), Replenish: time.Minute / time.Duration(n)}
}
