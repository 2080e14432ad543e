package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/upstream"
)

func marmotCommand() *cli.Command {
	return &cli.Command{
		Name: "marmot", Usage: "Set up and try the Marmot notification server",
		Commands: []*cli.Command{
			{Name: "keygen", Usage: "Write a new secret key to a file, and print its public key", ArgsUsage: "FILE", Action: taking(1, 1, makeMarmotKey)},
			{Name: "info", Usage: "Print what an app must know of this server", Flags: config.Flags(), Action: taking(0, 0, showMarmot)},
			marmotSealCommand(), marmotTriggerCommand(),
		},
	}
}

func makeMarmotKey(_ context.Context, cmd *cli.Command, args []string) error {
	key := nostr.NewSecretKey()
	if err := secretfile.Create(args[0], []byte(key.Reveal()+"\n")); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left alone: a new key would void every token that is sealed to the old one", args[0])
	} else if err != nil {
		return err
	}
	say(cmd, "%s", key.Public())
	return nil
}

func showMarmot(_ context.Context, cmd *cli.Command, _ []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	m, err := daemon.MarmotSettings(settings, upstream.Senders{})
	if err != nil {
		return err
	}
	if len(m.Apps) == 0 {
		return errors.New("marmot-keys is not set; give this command the server's settings")
	}
	for _, app := range m.Apps {
		say(cmd, "app:      %s\nkey:      %s\nnpub:     %s\n", app.ID, app.Key.Public(), app.Key.Public().Npub())
	}
	say(cmd, "relays:   %s\ndialects: %s", strings.Join(m.Relays, " "), strings.Trim(fmt.Sprint(m.Dialects), "[]"))
	return nil
}
