package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage"
)

// The names inside a backup's folder.
const (
	backupKey         = "tacet.key"
	backupMessages    = "cache.db"
	backupAttachments = "attachments"
)

// A database is a file of the settings, and its name in a backup.
type database struct{ path, name string }

// databasesOf lists accounts last, so that a backup has the newest of them.
func databasesOf(settings *config.Config) []database {
	all := []database{{settings.CacheFile, backupMessages}, {settings.WebPush.File, "web-push.db"}, {settings.Auth.File, "auth.db"}}
	return slices.DeleteFunc(all, func(d database) bool { return d.path == "" })
}

func backupCommand() *cli.Command {
	return &cli.Command{
		Name: "backup", Usage: "Copy the data to a new folder, also while the server runs", ArgsUsage: "FOLDER",
		Flags:  append(config.AccessFlags(), &cli.BoolFlag{Name: "with-key", Usage: "Put the key file into the backup too"}),
		Action: taking(1, 1, backup),
	}
}

// loadForBackup refuses settings whose data is not in files.
func loadForBackup(cmd *cli.Command) (*config.Config, error) {
	settings, err := config.Load(cmd)
	if err == nil && settings.IsCluster() {
		return nil, errors.New("with database-url, use PostgreSQL's own tools, such as pg_dump and pg_restore, and keep a copy of storage-key-file apart from them")
	}
	return settings, err
}

func backup(_ context.Context, cmd *cli.Command, args []string) error {
	settings, err := loadForBackup(cmd)
	if err != nil {
		return err
	}
	if dir := settings.Wake.Dir; dir != "" {
		say(cmd, "the wake gateway's keys and revocations are NOT copied: stop it and copy %s", dir)
	}
	folder := filepath.Clean(args[0])
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s exists already; name a new folder", folder)
	}
	// The folder gets its name last, so one that has it is whole.
	unfinished, err := os.MkdirTemp(filepath.Dir(folder), filepath.Base(folder)+".unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(unfinished)
	if err := copyData(cmd, settings, unfinished); err != nil {
		return err
	}
	if err := secretfile.Rename(unfinished, folder); err != nil {
		return err
	}
	if cmd.Bool("with-key") {
		say(cmd, "%s holds the key: whoever gets it can read the accounts and every topic that they can name", folder)
	} else {
		say(cmd, "%s does NOT hold the key, and is useless without it: keep a copy of %s somewhere else", folder, settings.StorageKeyFile)
	}
	return nil
}

func copyData(cmd *cli.Command, settings *config.Config, folder string) error {
	databases := slices.DeleteFunc(databasesOf(settings), func(d database) bool { return !smallfile.Exists(d.path) })
	if len(databases) == 0 {
		return errors.New("there is no database to copy: give the server's settings with --config")
	}
	for _, d := range databases {
		if err := storage.CopyDatabase(d.path, filepath.Join(folder, d.name)); err != nil {
			return err
		}
		say(cmd, "copied %s", d.path)
	}
	if dir := settings.Attachments.Dir; dir != "" {
		n, err := storage.CopyAttachments(dir, filepath.Join(folder, backupAttachments))
		if err != nil {
			return err
		}
		say(cmd, "copied attachments: %d", n)
	} else if settings.Attachments.On() {
		say(cmd, "the attachments are in S3, and were not copied")
	}
	if !cmd.Bool("with-key") {
		return nil
	}
	return secretfile.Copy(settings.StorageKeyFile, filepath.Join(folder, backupKey))
}
