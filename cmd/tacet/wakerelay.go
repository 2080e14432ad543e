package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/server/site"
	"github.com/tacet-push/tacet/wake"
)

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
