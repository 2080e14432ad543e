package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	maxSkew  = 2 * time.Minute
	mebibyte = 1 << 20
	minFree  = 64 * mebibyte
)

func (e *exam) checkFiles() {
	found := false
	for _, path := range e.Secrets {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			e.note(aboutFiles, Unchecked, "%v", err).cure("run tacet doctor as the server's user")
		case info.Mode().Perm()&0o077 != 0:
			e.note(aboutFiles, Fault, "%s has mode %04o, which lets other users in", path, info.Mode().Perm()).cure("chmod 600 %s", path)
		}
		found = true
	}
	if found {
		e.passUnlessNoted(aboutFiles, "only their owner can open the key and the databases")
	}
}

func (e *exam) checkClock() {
	const cure = "turn on time synchronisation (timedatectl set-ntp true); messages, tokens and certificates expire by the clock"
	now := e.Now().UTC()
	switch {
	case now.Before(e.Built.Add(-maxSkew)):
		e.note(aboutClock, Fault, "it says %s, which is before this program was built", now.Format(time.DateTime+" MST")).cure(cure)
	case e.skew.Abs() > maxSkew:
		e.note(aboutClock, Fault, "it is %s away from the clock that answers at base-url", e.skew.Abs().Round(time.Minute)).cure("on both machines, " + cure)
	default:
		e.note(aboutClock, Passed, "%s", now.Format(time.DateTime+" MST"))
	}
}

func (e *exam) checkDisk() {
	s := e.Settings
	var folders []string
	for _, file := range []string{s.CacheFile, s.Auth.File} {
		if file != "" {
			folders = append(folders, filepath.Dir(file))
		}
	}
	if s.Attachments.Dir != "" {
		folders = append(folders, filepath.Clean(s.Attachments.Dir))
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		const text = "%d MiB are free in %s"
		switch free, err := e.FreeSpace(folder); {
		case errors.Is(err, fs.ErrNotExist): // the first start makes it
		case err != nil:
			e.note(aboutDisk, Unchecked, "%s: %v", folder, err).cure("run tacet doctor as the server's user")
		case free < minFree:
			e.note(aboutDisk, Fault, "only "+text, free/mebibyte, folder).cure("make room: what cannot be stored is refused")
		case free < e.cacheGrowth(folder):
			e.note(aboutDisk, Warning, text+", less than the cache may still take", free/mebibyte, folder).cure("make room, or lower cache-size-limit")
		default:
			e.note(aboutDisk, Passed, text, free/mebibyte, folder)
		}
	}
}

// cacheGrowth returns how many more bytes the cache may put into a folder.
func (e *exam) cacheGrowth(folder string) int64 {
	if e.server == nil || e.Settings.CacheFile == "" || folder != filepath.Dir(e.Settings.CacheFile) {
		return 0
	}
	return e.server.SizeLimit - e.server.StoredBytes
}
