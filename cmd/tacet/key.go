package main

import (
	"context"
	"log/slog"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/server/admin"
)

func keyCommand() *cli.Command {
	return &cli.Command{
		Name: "key", Usage: "Manage the key that seals the data", Flags: hideSettings(config.AccessFlags()),
		Commands: []*cli.Command{{
			Name: "rotate", Usage: "Replace a key that may have leaked, while the server is stopped",
			Flags:  []cli.Flag{&cli.BoolFlag{Name: "tunnel", Usage: "Change the WireGuard key too; every device's file must then be edited"}},
			Action: taking(0, 0, rotateKey),
		}},
	}
}

func rotateKey(ctx context.Context, cmd *cli.Command, _ []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	options, tunnel := daemon.StorageOptions(settings), cmd.Bool("tunnel")
	rotate := func() error {
		return options.RotateKey(ctx, admin.ThisCommand(), tunnel, slog.New(slog.DiscardHandler))
	}
	if err := options.AsOwner(rotate); err != nil {
		return err
	}
	say(cmd, "%s has a new key: back it up, since the old file opens nothing that is stored from now on", settings.StorageKeyFile)
	if settings.IsCluster() {
		say(cmd, "copy it to every node before you start them")
	}
	say(cmd, "if a copy of the data leaked too, change the passwords: it holds their hashes")
	switch {
	case tunnel:
		key, err := options.LoadKey()
		if err != nil {
			return err
		}
		say(cmd, "in every device's file, the [Peer] now needs: PublicKey = %s", key.Tunnel().Public())
	case settings.Tunnel.Listen != "":
		say(cmd, "the old file can still act as the tunnel's server; --tunnel changes that key too")
	}
	return nil
}
