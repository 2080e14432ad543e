package main

import (
	"context"
	"fmt"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
)

func migrateCommand() *cli.Command {
	return &cli.Command{
		Name: "migrate", Usage: "Move the data from SQLite to PostgreSQL, or back", ArgsUsage: "to-postgresql|to-sqlite",
		Description: "Stop every server, and run this with settings that name both database-url and the SQLite files.\n" +
			"The target must be empty, and the source is left as it is. If it is interrupted, run it again.",
		Flags: hideSettings(config.Flags()), Action: taking(1, 1, migrate),
	}
}

func migrate(ctx context.Context, cmd *cli.Command, args []string) error {
	up := args[0] == "to-postgresql"
	if !up && args[0] != "to-sqlite" {
		return fmt.Errorf("usage: %s %s", cmd.FullName(), cmd.ArgsUsage)
	}
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	options := daemon.StorageOptions(settings)
	move, next := options.ToSQLite, "Remove database-url from the settings."
	if up {
		move, next = options.ToPostgres, "Remove cache-file, auth-file and web-push-file from the settings, and give every node database-url and storage-key-file: "+settings.StorageKeyFile
	}
	if up && settings.BackupDir != "" {
		next += "\nRemove backup-dir too, and schedule pg_dump in its place."
	}
	if err := options.AsOwner(func() error { return move(ctx, progressOf(cmd)) }); err != nil {
		return err
	}
	say(cmd, "The data is copied, and the source is as it was. Attachments stay where they are.\n%s", next)
	return nil
}
