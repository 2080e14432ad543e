package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/marmot"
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
	m, err := marmotSettings(settings, upstream.Senders{})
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

func (d *daemon) openMarmot(context.Context) error {
	settings, err := marmotSettings(d.settings, d.wakers)
	if err == nil && len(settings.Apps) > 0 {
		d.start(marmot.New(settings, d.metrics, d.log).Run)
	}
	return err
}

// idleMarmot reads the keys for a command that wakes nobody.
func idleMarmot(settings *config.Config) (*marmot.Server, error) {
	m, err := marmotSettings(settings, upstream.Senders{})
	if err != nil {
		return nil, err
	}
	return marmot.New(m, metrics.New(), slog.New(slog.DiscardHandler)), nil
}

// marmotSettings reads the keys. The error has one line for each that is unusable.
func marmotSettings(settings *config.Config, senders upstream.Senders) (_ marmot.Settings, problems error) {
	given := settings.Marmot
	m := marmot.Settings{
		Relays: given.Relays, Dialects: given.Dialects, Dial: upstream.Network{Proxy: settings.Upstream.Proxy}.Dial,
		Work: given.Work,
	}
	for _, k := range given.Keys {
		key, err := readMarmotKey(k.KeyFile)
		if err == nil && slices.ContainsFunc(m.Apps, func(other marmot.App) bool { return other.Key.Public() == key.Public() }) {
			err = errors.New("an earlier item has the same key; a token names no app, so each needs its own")
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("marmot-keys: %s: the key-file: %w", k.App, err))
			continue
		}
		m.Apps = append(m.Apps, marmot.App{ID: k.App, Key: key, Waker: senders.Apps[k.App]})
	}
	return m, problems
}

func readMarmotKey(path string) (nostr.SecretKey, error) {
	data, err := smallfile.ReadKey(path)
	if err != nil {
		return nostr.SecretKey{}, err
	}
	return nostr.ParseSecretKey(string(data))
}
