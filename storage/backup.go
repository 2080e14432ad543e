package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// The names inside a backup's folder.
const (
	backupKey         = "tacet.key"
	backupMessages    = "cache.db"
	backupAttachments = "attachments"
)

// A database is a file of the settings, and its name in a backup.
type database struct{ path, name string }

// databases lists accounts last, so that a backup has the newest of them.
func (o Options) databases() []database {
	all := []database{{o.CacheFile, backupMessages}, {o.WebPushFile, "web-push.db"}, {o.AuthFile, "auth.db"}}
	return slices.DeleteFunc(all, func(d database) bool { return d.path == "" })
}

var errNotInFiles = errors.New("with database-url, use PostgreSQL's own tools, such as pg_dump and pg_restore, and keep a copy of storage-key-file apart from them")

// Backup copies the data to a new folder, also while a server runs. It calls report,
// as one would Printf, with a line for each step.
func (o Options) Backup(folder string, withKey bool, report func(string, ...any)) error {
	if o.DatabaseURL != "" {
		return errNotInFiles
	}
	if o.RevocationsFile != "" {
		report("the wake gateway's keys and revocations are NOT copied: stop it and copy %s", filepath.Dir(o.RevocationsFile))
	}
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
	if err := o.copyData(unfinished, withKey, report); err != nil {
		return err
	}
	return secretfile.Rename(unfinished, folder)
}

func (o Options) copyData(folder string, withKey bool, report func(string, ...any)) error {
	databases := slices.DeleteFunc(o.databases(), func(d database) bool { return !smallfile.Exists(d.path) })
	if len(databases) == 0 {
		return errors.New("there is no database to copy: give the server's settings with --config")
	}
	for _, d := range databases {
		if err := CopyDatabase(d.path, filepath.Join(folder, d.name)); err != nil {
			return err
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
	if !withKey {
		return nil
	}
	return secretfile.Copy(o.KeyFile, filepath.Join(folder, backupKey))
}

// Restore puts a backup in place, and reports as Backup does. It checks everything before
// it changes anything. With replace, databases that exist are moved aside.
func (o Options) Restore(folder string, replace bool, report func(string, ...any)) error {
	if o.DatabaseURL != "" {
		return errNotInFiles
	}
	if _, err := os.ReadDir(folder); err != nil {
		return fmt.Errorf("reading the backup: %w", err)
	}
	databases := slices.DeleteFunc(o.databases(), func(d database) bool { return !smallfile.Exists(filepath.Join(folder, d.name)) })
	if len(databases) == 0 {
		return fmt.Errorf("%s holds no backup of a database that the settings name", folder)
	}
	keyFile := o.KeyFile
	if !smallfile.Exists(keyFile) {
		if keyFile = filepath.Join(folder, backupKey); !smallfile.Exists(keyFile) {
			return fmt.Errorf("the backup was made without its key: put the key file at %s first", o.KeyFile)
		}
	}
	key, err := LoadKey(keyFile)
	if err != nil {
		return err
	}
	for _, d := range databases {
		lock, err := Lock(d.path)
		if err != nil {
			return fmt.Errorf("%w; stop the server first", err)
		}
		defer lock.Close()
		if smallfile.Exists(d.path) && !replace {
			return fmt.Errorf("%s exists; with --replace it is moved aside", d.path)
		}
		if err := Verify(filepath.Join(folder, d.name), key); err != nil {
			return fmt.Errorf("%w; the key file is %s", err, keyFile)
		}
	}

	if keyFile != o.KeyFile {
		if err := secretfile.Copy(keyFile, o.KeyFile); err != nil {
			return err
		}
	}
	if dir := o.AttachmentDir; dir != "" {
		if _, err := CopyAttachments(filepath.Join(folder, backupAttachments), dir); err != nil {
			return err
		}
	}
	for _, d := range databases {
		if err := d.restore(filepath.Join(folder, d.name), report); err != nil {
			return err
		}
	}
	return nil
}

func (d database) restore(from string, report func(string, ...any)) error {
	incoming := d.path + ".restoring"
	_ = os.Remove(incoming) // left by a restore that was interrupted
	err := secretfile.Copy(from, incoming)
	if err == nil && d.name == backupMessages {
		err = SkipAhead(incoming)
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
	if smallfile.Exists(aside) {
		report("restored %s; the old one is now %s", d.path, aside)
	} else {
		report("restored %s", d.path)
	}
	return nil
}
