package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage"
)

func migrateCommand() *cli.Command {
	return &cli.Command{
		Name: "migrate", Usage: "Move the data from SQLite to PostgreSQL, or back", ArgsUsage: "to-postgresql|to-sqlite",
		Description: "Stop every server, and run this with settings that name both database-url and the SQLite files.\n" +
			"The target must be empty, and the source is left as it is. If it is interrupted, run it again.",
		Flags: config.Flags(), Action: taking(1, 1, migrate),
	}
}

func migrate(ctx context.Context, cmd *cli.Command, args []string) error {
	up := args[0] == "to-postgresql"
	if !up && args[0] != "to-sqlite" {
		return fmt.Errorf("usage: %s %s", cmd.FullName(), cmd.ArgsUsage)
	}
	settings, err := config.Load(cmd)
	switch {
	case err != nil:
		return err
	case !settings.IsCluster():
		return errors.New("database-url is not set: give it beside cache-file and auth-file, for instance as the variable TACET_DATABASE_URL")
	case !smallfile.Exists(settings.StorageKeyFile):
		return fmt.Errorf("the key file %s is missing: name the installation's key in storage-key-file", settings.StorageKeyFile)
	}
	if up { // before the database is marked with a key that may be the wrong one
		if err := storage.CheckKey(settings.StorageKeyFile, settings.CacheFile, settings.Auth.File); err != nil {
			return err
		}
	}
	database, err := openPostgres(ctx, settings, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer database.Close()
	m := storage.Migration{
		Database: database, CacheFile: settings.CacheFile, AuthFile: settings.Auth.File, RecordFiles: recordFiles(settings), Progress: progressOf(cmd),
	}
	move, next := m.ToSQLite, "Remove database-url from the settings."
	if up {
		move, next = m.ToPostgres, "Remove cache-file, auth-file and web-push-file from the settings, and give every node database-url and storage-key-file: "+settings.StorageKeyFile
	}
	if err := move(ctx); err != nil {
		return err
	}
	say(cmd, "The data is copied, and the source is as it was. Attachments stay where they are.\n%s", next)
	return nil
}
