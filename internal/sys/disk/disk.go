// Package disk tells how much room a file system has.
package disk

import "syscall"

// Free returns how many bytes an ordinary user may still write to a folder.
func Free(folder string) (int64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(folder, &stat)
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}
