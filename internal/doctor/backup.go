package doctor

import (
	"time"

	"github.com/tacet-push/tacet/storage"
)

// checkBackups reads the folder itself, so that it also serves a stopped server and a lone gateway.
func (e *exam) checkBackups() {
	dir := e.Settings.BackupDir
	if dir == "" {
		return
	}
	newest, err := storage.BackupDir(dir).Newest(e.Now())
	age, problem := e.Now().Sub(newest), ""
	if e.server != nil && e.server.Backup != nil {
		problem = e.server.Backup.Problem
	}
	const cure = "make room in backup-dir, and let the server's user write there; the server then tries again by itself"
	stale := age > 2*storage.BackupInterval
	switch {
	case problem != "" && stale:
		e.note(aboutBackup, Fault, "there is none from the last two days: %s", problem).cure(cure)
	case problem != "":
		e.note(aboutBackup, Warning, "the last try failed: %s", problem).cure(cure)
	case err != nil:
		e.note(aboutBackup, Unchecked, "%v", err).cure("run tacet doctor as the server's user")
	case newest.IsZero():
		e.note(aboutBackup, Unchecked, "%s has none yet", dir).cure("start the server with these settings, which makes the first at once")
	case stale:
		e.note(aboutBackup, Fault, "the newest in %s is %d days old", dir, age/(24*time.Hour)).cure("start the server with these settings, and see its log")
	default:
		e.note(aboutBackup, Passed, "the newest in %s is from %s; keep a copy of it, and of the key, on another machine", dir, newest.Format("2 January, 15:04 MST"))
	}
}

func (e *exam) checkOldCopies() {
	for _, path := range e.OldCopies {
		e.note(aboutOldCopy, Warning, "%s was kept to go back to, and still holds what has since expired or been removed", path).
			cure("once the server has worked for a few days: rm -r %s*", path)
	}
}
