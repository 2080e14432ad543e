package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/internal/sys/owner"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// The names inside a backup's folder, besides those of the databases.
const (
	backupKey         = "tacet.key"
	backupAttachments = "attachments"
	backupGateway     = "wake"
	sealedSuffix      = ".sealed"
)

// A database is a file of the settings, and its name in a backup.
type database struct{ path, name string }

// databases lists accounts last, so that a backup has the newest of them.
func (o Options) databases() []database {
	all := []database{
		{o.RevocationsFile, sqlite.RecordsFormat("wake-dir").BackupName},
		{o.CacheFile, sqlite.MessagesFormat.BackupName},
		{o.WebPushFile, sqlite.RecordsFormat("web-push-file").BackupName},
		{o.AuthFile, sqlite.AccountsFormat.BackupName},
	}
	return slices.DeleteFunc(all, func(d database) bool { return d.path == "" })
}

var errNotInFiles = errors.New("with database-url, use PostgreSQL's own tools, such as pg_dump and pg_restore, and keep a copy of storage-key-file and any wake-dir apart from them")

// A Report is called, as one would Printf, with a line for each step.
type Report = func(format string, args ...any)

// Backup copies the data to a new folder and verifies the copy, also while a server runs.
func (o Options) Backup(ctx context.Context, folder string, withKey bool, report Report) error {
	if o.DatabaseURL != "" {
		return errNotInFiles
	}
	// Root may keep a copy where the server's user cannot write. What it reads stays that user's.
	user := o.owner()
	if !user.Is(owner.Of(folder)) {
		user = owner.User{}
	}
	return user.Do(func() error {
		if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
			return err
		}
		if _, err := os.Lstat(folder); err == nil {
			return fmt.Errorf("%s exists already; name a new folder", folder)
		}
		// The folder gets its name last, so one that has it is whole.
		unfinished, err := os.MkdirTemp(filepath.Dir(folder), filepath.Base(folder)+unfinishedMark)
		if err != nil {
			return err
		}
		defer os.RemoveAll(unfinished)
		if err := o.copyData(ctx, unfinished, withKey, report); err != nil {
			return err
		}
		return secretfile.Rename(unfinished, folder)
	})
}

const unfinishedMark = ".unfinished-"

func (o Options) copyData(ctx context.Context, folder string, withKey bool, report Report) (err error) {
	databases := slices.DeleteFunc(o.databases(), func(d database) bool { return !smallfile.Exists(d.path) })
	if len(databases) == 0 {
		return errors.New("there is no database to copy: give the server's settings with --config")
	}
	var master seal.Key // a gateway with no broker has none
	if smallfile.Exists(o.KeyFile) {
		if master, err = seal.ReadKey(o.KeyFile); err != nil {
			return err
		}
	}
	for _, d := range databases {
		copied, keyFile := filepath.Join(folder, d.name), o.KeyFile
		if d.path == o.RevocationsFile {
			keyFile = o.RevocationsKeyFile
			err = o.copyGatewayKeys(folder, master, report)
		}
		if err := cmp.Or(err, sqlite.CopyDatabase(ctx, d.path, copied)); err != nil {
			return err
		}
		key, err := seal.ReadKey(keyFile)
		if err == nil {
			err = sqlite.Verify(ctx, copied, key)
		}
		if err != nil {
			return fmt.Errorf("verifying the copy of %s: %w", d.path, err)
		}
		report("copied %s", d.path)
	}
	if dir := o.AttachmentDir; dir != "" {
		n, err := CopyAttachments(dir, filepath.Join(folder, backupAttachments))
		if err != nil {
			return err
		}
		report("copied attachments: %d", n)
	} else if o.AttachmentBucket != nil {
		report("the attachments are in S3, and were not copied")
	}
	if !withKey || master == (seal.Key{}) {
		return nil
	}
	return secretfile.Copy(o.KeyFile, filepath.Join(folder, backupKey))
}

// OldCopies lists what migrations and restores have left beside the databases. Nothing in
// them ever expires. A file may have others, such as its log, whose names begin with its own.
func (o Options) OldCopies() (paths []string) {
	for _, d := range o.databases() {
		entries, _ := os.ReadDir(filepath.Dir(d.path)) // a folder that cannot be read is reported when the database is opened
		for _, entry := range entries {
			rest, beside := strings.CutPrefix(entry.Name(), filepath.Base(d.path))
			isLog := strings.HasSuffix(rest, "-wal") || strings.HasSuffix(rest, "-shm")
			if beside && !isLog && (strings.HasPrefix(rest, sqlite.OldFormatMark) || strings.HasPrefix(rest, replacedMark)) {
				paths = append(paths, d.path+rest)
			}
		}
	}
	return paths
}
