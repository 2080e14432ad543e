// Package owner keeps root from leaving files that the server's own user cannot open.
package owner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// A User owns a file. The zero value is root.
type User struct{ uid, gid int }

// Of returns the owner of a path or, if it is missing, of the nearest folder above it.
func Of(path string) User {
	info, err := os.Stat(path)
	if err == nil {
		stat := info.Sys().(*syscall.Stat_t)
		return User{int(stat.Uid), int(stat.Gid)}
	}
	if above := filepath.Dir(path); above != path {
		return Of(above)
	}
	return User{}
}

// IsRoot ignores the group.
func (u User) IsRoot() bool { return u.uid == 0 }

// Is ignores the group.
func (u User) Is(other User) bool { return u.uid == other.uid }

// String returns the user's name, or else its number.
func (u User) String() string {
	if known, err := user.LookupId(strconv.Itoa(u.uid)); err == nil {
		return known.Username
	}
	return strconv.Itoa(u.uid)
}

// Do runs work with the rights of the user, if this process has those of root. Any
// other process stays as it is. The change holds for all goroutines.
func (u User) Do(work func() error) error {
	if os.Geteuid() != 0 || u.IsRoot() {
		return work()
	}
	group := os.Getegid()
	err := cmp.Or(syscall.Setegid(u.gid), syscall.Seteuid(u.uid))
	if err != nil {
		err = fmt.Errorf("the data belongs to user %s, and root cannot act as that user here (%w): run this as %[1]s", u, err)
	} else if err = work(); errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w\nthis ran as user %s, who owns the data, and not as root: give that user what it needs, as with chown -R %[2]s FOLDER", err, u)
	}
	return errors.Join(err, syscall.Seteuid(0), syscall.Setegid(group))
}

// Inherit gives a file that root has made the owner and group of the one that it will
// replace. If that group could read the old one, it can read this one.
func Inherit(path, old string) error {
	info, err := os.Stat(old)
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	u := Of(old)
	return cmp.Or(os.Chmod(path, info.Mode().Perm()&0o640|0o400), os.Lchown(path, u.uid, u.gid))
}
