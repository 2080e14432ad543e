package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage"
)

func restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", Usage: "Put a backup in place, while the server is stopped", ArgsUsage: "FOLDER",
		Flags:  append(config.AccessFlags(), &cli.BoolFlag{Name: "replace", Usage: "Move existing databases aside"}),
		Action: taking(1, 1, restore),
	}
}

// restore checks everything before it changes anything.
func restore(_ context.Context, cmd *cli.Command, args []string) error {
	settings, err := loadForBackup(cmd)
	if err != nil {
		return err
	}
	folder := args[0]
	if _, err := os.ReadDir(folder); err != nil {
		return fmt.Errorf("reading the backup: %w", err)
	}
	databases := slices.DeleteFunc(databasesOf(settings), func(d database) bool { return !smallfile.Exists(filepath.Join(folder, d.name)) })
	if len(databases) == 0 {
		return fmt.Errorf("%s holds no backup of a database that the settings name", folder)
	}
	keyFile := settings.StorageKeyFile
	if !smallfile.Exists(keyFile) {
		if keyFile = filepath.Join(folder, backupKey); !smallfile.Exists(keyFile) {
			return fmt.Errorf("the backup was made without its key: put the key file at %s first", settings.StorageKeyFile)
		}
	}
	key, err := storage.LoadKey(keyFile)
	if err != nil {
		return err
	}
	for _, d := range databases {
		lock, err := storage.Lock(d.path)
		if err != nil {
			return fmt.Errorf("%w; stop the server first", err)
		}
		defer lock.Close()
		if smallfile.Exists(d.path) && !cmd.Bool("replace") {
			return fmt.Errorf("%s exists; with --replace it is moved aside", d.path)
		}
		if err := storage.Verify(filepath.Join(folder, d.name), key); err != nil {
			return fmt.Errorf("%w; the key file is %s", err, keyFile)
		}
	}

	if keyFile != settings.StorageKeyFile {
		if err := secretfile.Copy(keyFile, settings.StorageKeyFile); err != nil {
			return err
		}
	}
	if dir := settings.Attachments.Dir; dir != "" {
		if _, err := storage.CopyAttachments(filepath.Join(folder, backupAttachments), dir); err != nil {
			return err
		}
	}
	for _, d := range databases {
		if err := restoreDatabase(cmd, filepath.Join(folder, d.name), d); err != nil {
			return err
		}
	}
	say(cmd, "users, tokens and devices that were removed since the backup are back: check them before you start the server")
	return nil
}

func restoreDatabase(cmd *cli.Command, from string, d database) error {
	incoming := d.path + ".restoring"
	_ = os.Remove(incoming) // left by a restore that was interrupted
	err := secretfile.Copy(from, incoming)
	if err == nil && d.name == backupMessages {
		err = storage.SkipAhead(incoming)
	}
	if err != nil {
		return err
	}
	// A log that was left beside the old file would damage the new one.
	aside := d.path + ".before-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := secretfile.Rename(d.path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := secretfile.Rename(incoming, d.path); err != nil {
		return err
	}
	say(cmd, "restored %s%s", d.path, when(smallfile.Exists(aside), "; the old one is now "+aside))
	return nil
}
