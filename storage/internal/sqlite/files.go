package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrInUse means that another tacet process has a database open.
var ErrInUse = errors.New("in use by another tacet process")

// LockFile keeps servers and commands away from a database until the result is closed.
func LockFile(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("making the folder of %s: %w", path, err)
	}
	lock := flock.New(FollowLinks(path) + ".lock")
	if free, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	} else if !free {
		return nil, fmt.Errorf("%s is %w", path, ErrInUse)
	}
	return lock, nil
}

// checkWritable is needed because SQLite opens for reading what it cannot write,
// and keeps it so after the cause has passed.
func checkWritable(path string) error {
	path = FollowLinks(path)
	for _, part := range []string{path, path + "-wal", path + "-shm"} {
		if file, err := os.OpenFile(part, os.O_WRONLY, 0); err == nil {
			_ = file.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("a database must be writable: %w", err)
		}
	}
	return nil
}

// Exists is false for a file that cannot be looked at, so that opening it names the cause.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// SameFile reports whether two names lead to one file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// FollowLinks returns the name under which SQLite opens a file, which need not exist yet.
func FollowLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.EvalSymlinks(filepath.Dir(path)) // the link has just been read in it
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}
