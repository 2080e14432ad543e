package main

import (
	"context"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/storage"
)

func backupCommand() *cli.Command {
	return &cli.Command{
		Name: "backup", Usage: "Copy the data to a new folder, also while the server runs", ArgsUsage: "FOLDER",
		Flags:  append(hideSettings(config.AccessFlags()), &cli.BoolFlag{Name: "with-key", Usage: "Put the key file into the backup too"}),
		Action: taking(1, 1, backup),
	}
}

func backup(ctx context.Context, cmd *cli.Command, args []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	folder := filepath.Clean(args[0])
	if err := daemon.StorageOptions(settings).Backup(ctx, folder, cmd.Bool("with-key"), reportTo(cmd)); err != nil {
		return err
	}
	switch {
	case !smallfile.Exists(settings.StorageKeyFile):
		say(cmd, "%s holds the wake gateway's keys in clear, since there is no storage-key-file to seal them with", folder)
	case cmd.Bool("with-key"):
		say(cmd, "%s holds the key: whoever gets it can read the accounts and every topic that they can name", folder)
	default:
		say(cmd, "%s does NOT hold the key, and is useless without it: keep a copy of %s somewhere else", folder, settings.StorageKeyFile)
	}
	return nil
}

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "Put a backup in place, while the server is stopped", ArgsUsage: "FOLDER",
		Flags:  append(hideSettings(config.AccessFlags()), &cli.BoolFlag{Name: "replace", Usage: "Move existing databases aside"}),
		Action: taking(1, 1, restore),
	}
}

func restore(ctx context.Context, cmd *cli.Command, args []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	request := storage.RestoreRequest{Folder: args[0], Replace: cmd.Bool("replace"), By: admin.ThisCommand()}
	return daemon.StorageOptions(settings).Restore(ctx, request, reportTo(cmd))
}

func reportTo(cmd *cli.Command) func(string, ...any) {
	return func(format string, args ...any) { say(cmd, format, args...) }
}
