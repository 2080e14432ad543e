package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/sys/disk"
)

const (
	// BackupInterval is the time between a server's own backups.
	BackupInterval = 24 * time.Hour

	backupsKept  = 7
	backupLayout = "daily-20060102T150405Z"
	spareRoom    = 128 << 20 // what a backup leaves free for the server, whose disk it may share
)

// A BackupDir is the folder in which a server keeps its own backups. Whatever else is in it is left alone.
type BackupDir string

// A dated backup is known by its name.
type datedBackup struct {
	path string
	made time.Time
}

// list returns the backups, oldest first. One that a wrong clock put in the future counts as the oldest of all.
func (dir BackupDir) list(now time.Time) (whole []datedBackup, unfinished []string, _ error) {
	entries, err := os.ReadDir(string(dir))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		name, _, isUnfinished := strings.Cut(entry.Name(), unfinishedMark)
		path := filepath.Join(string(dir), entry.Name())
		switch made, notOurs := time.Parse(backupLayout, name); {
		case notOurs != nil || !entry.IsDir():
		case isUnfinished:
			unfinished = append(unfinished, path)
		case made.After(now.Add(time.Hour)):
			whole = slices.Insert(whole, 0, datedBackup{path: path})
		default:
			whole = append(whole, datedBackup{path, made})
		}
	}
	return whole, unfinished, err
}

// Newest returns when the last backup was begun, or the zero time.
func (dir BackupDir) Newest(now time.Time) (time.Time, error) {
	backups, _, err := dir.list(now)
	if len(backups) == 0 {
		return time.Time{}, err
	}
	return backups[len(backups)-1].made, err
}

// Renew makes a backup if one is due, and returns its path. Only then does it remove the oldest.
func (dir BackupDir) Renew(ctx context.Context, o Options, now time.Time) (made string, _ error) {
	backups, unfinished, err := dir.list(now)
	if err != nil {
		return "", err
	}
	for _, path := range unfinished {
		if err := os.RemoveAll(path); err != nil {
			return "", err
		}
	}
	if len(backups) == 0 || now.Sub(backups[len(backups)-1].made) >= BackupInterval {
		path := filepath.Join(string(dir), now.UTC().Format(backupLayout))
		if err := dir.checkRoom(o); err != nil {
			return "", err
		}
		if err := o.Backup(ctx, path, false, func(string, ...any) {}); err != nil {
			return "", err
		}
		made, backups = path, append(backups, datedBackup{path, now})
	}
	for _, old := range backups[:max(0, len(backups)-backupsKept)] {
		doomed := old.path + unfinishedMark // so that a crash leaves no half backup under a whole one's name
		if err := os.Rename(old.path, doomed); err != nil {
			return made, err
		}
		if err := os.RemoveAll(doomed); err != nil {
			return made, err
		}
	}
	return made, nil
}

func (dir BackupDir) checkRoom(o Options) error {
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	var files []string
	for _, d := range o.databases() {
		files = append(files, d.path, d.path+"-wal")
	}
	attachments, _ := os.ReadDir(o.AttachmentDir) // the backup says why not
	for _, entry := range attachments {
		files = append(files, filepath.Join(o.AttachmentDir, entry.Name()))
	}
	needed := int64(spareRoom)
	for _, path := range files {
		if info, err := os.Stat(path); err == nil {
			needed += info.Size()
		}
	}
	free, err := disk.Free(string(dir))
	if err == nil && free < needed {
		return fmt.Errorf("%s has %d MiB free, and a backup needs %d MiB with what it leaves for the server", dir, free>>20, needed>>20)
	}
	return err
}
