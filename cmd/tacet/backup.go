package main

import (
	"context"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
)

func backupCommand() *cli.Command {
	return &cli.Command{
		Name: "backup", Usage: "Copy the data to a new folder, also while the server runs", ArgsUsage: "FOLDER",
		Flags:  append(config.AccessFlags(), &cli.BoolFlag{Name: "with-key", Usage: "Put the key file into the backup too"}),
		Action: taking(1, 1, backup),
	}
}

func backup(_ context.Context, cmd *cli.Command, args []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	folder := filepath.Clean(args[0])
	if err := daemon.StorageOptions(settings).Backup(folder, cmd.Bool("with-key"), reportTo(cmd)); err != nil {
		return err
	}
	if cmd.Bool("with-key") {
		say(cmd, "%s holds the key: whoever gets it can read the accounts and every topic that they can name", folder)
	} else {
		say(cmd, "%s does NOT hold the key, and is useless without it: keep a copy of %s somewhere else", folder, settings.StorageKeyFile)
	}
	return nil
}

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "Put a backup in place, while the server is stopped", ArgsUsage: "FOLDER",
		Flags:  append(config.AccessFlags(), &cli.BoolFlag{Name: "replace", Usage: "Move existing databases aside"}),
		Action: taking(1, 1, restore),
	}
}

func restore(_ context.Context, cmd *cli.Command, args []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	if err := daemon.StorageOptions(settings).Restore(args[0], cmd.Bool("replace"), reportTo(cmd)); err != nil {
		return err
	}
	say(cmd, "users, tokens and devices that were removed since the backup are back: check them before you start the server")
	return nil
}

func reportTo(cmd *cli.Command) func(string, ...any) {
	return func(format string, args ...any) { say(cmd, format, args...) }
}
