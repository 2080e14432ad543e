//go:build unix

package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// checkClosed looks for a program that has a database open. With a write-ahead
// log it always holds a lock; without one, only Linux's /proc shows it.
func checkClosed(path string) error {
	if isLocked(path) || isOpenInProc(path) {
		return fmt.Errorf("another program has %s open: stop ntfy first", path)
	}
	return nil
}

func isLocked(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	return syscall.FcntlFlock(f.Fd(), syscall.F_GETLK, &lock) == nil && lock.Type != syscall.F_UNLCK
}

func isOpenInProc(path string) bool {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		// The name first, since a stat can hang on another's network file.
		if target, _ := os.Readlink(descriptor); filepath.Base(target) == filepath.Base(path) && sqlite.SameFile(descriptor, path) {
			return true
		}
	}
	return false
}

func ownersDiffer(a, b string) bool {
	var statA, statB syscall.Stat_t
	return syscall.Stat(a, &statA) == nil && syscall.Stat(b, &statB) == nil && statA.Uid != statB.Uid
}
