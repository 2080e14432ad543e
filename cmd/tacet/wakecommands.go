package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/wake"
)

func wakeCommand() *cli.Command {
	drop := &cli.Uint32SliceFlag{Name: "drop", Usage: "The `ID` of a compromised key, whose capabilities stop working at once"}
	return &cli.Command{
		Name: "wake", Usage: "Run and use gateways that wake phones with sealed capabilities",
		Commands: slices.Concat([]*cli.Command{
			{Name: "info", Usage: "Print what clients need to know of this server's gateway, and list its keys", Flags: config.Flags(), Action: taking(0, 0, showGateway)},
			{
				Name: "rotate", Usage: "Seal with a new key from now on, also while the gateway runs",
				Description: "Older keys stay for as long as their capabilities live.",
				Flags:       append(config.Flags(), drop), Action: taking(0, 0, rotateGatewayKeys),
			},
			wakeRelayCommand(),
		}, wakeClientCommands()),
	}
}

func loadGatewaySettings(cmd *cli.Command) (*config.Config, error) {
	settings, err := config.Load(cmd)
	if err == nil && settings.Wake.Dir == "" {
		err = errors.New("wake-dir is not set, so there is no gateway: give its settings with --config")
	}
	return settings, err
}

func showGateway(_ context.Context, cmd *cli.Command, _ []string) error {
	settings, err := loadGatewaySettings(cmd)
	if err != nil {
		return err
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

func rotateGatewayKeys(_ context.Context, cmd *cli.Command, _ []string) error {
	settings, err := loadGatewaySettings(cmd)
	if err != nil {
		return err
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
