package daemon

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/storage"
)

// backups are those that the server makes in backup-dir.
type backups struct {
	dir     storage.BackupDir
	problem atomic.Pointer[error] // of the last try
	retryAt time.Time
}

// openBackups keeps them out of the jobs, because the first is due at once, and must not delay the start.
func (d *Daemon) openBackups() {
	options := StorageOptions(d.settings)
	for _, path := range options.OldCopies() {
		d.log.Warn("An upgrade or a restore kept this copy to go back to. Nothing in it expires, so delete it once the server has worked for a few days", "path", path)
	}
	if d.settings.BackupDir == "" {
		return
	}
	b := &backups{dir: storage.BackupDir(d.settings.BackupDir)}
	d.backups = b
	d.Metrics.Gauge("tacet_backup_timestamp_seconds", "When the newest backup in backup-dir was begun; 0 if there is none.", func() int64 {
		newest, _ := b.state()
		return max(0, newest.Unix())
	})
	renew := job{name: "backup", do: func(ctx context.Context, now time.Time) error {
		if now.Before(b.retryAt) {
			return nil
		}
		made, err := b.dir.Renew(ctx, options, now)
		if made != "" {
			d.log.Info("Made and verified a backup", "path", made)
		}
		if b.problem.Store(&err); err != nil {
			b.retryAt = now.Add(20 * time.Since(now)) // a copy that keeps failing late must not keep the disk busy
		}
		return err
	}}
	d.whenServing = append(d.whenServing, d.prepare(func(ctx context.Context) {
		renew.run(ctx, d.log)
		renew.repeat(ctx, d.settings.ManagerInterval, d.log)
	}))
}

// state returns when the newest backup was begun, and why the last try failed.
func (b *backups) state() (time.Time, error) {
	newest, err := b.dir.Newest(time.Now())
	if problem := b.problem.Load(); problem != nil && err == nil {
		err = *problem
	}
	return newest, err
}
