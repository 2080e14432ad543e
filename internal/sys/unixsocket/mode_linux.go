package unixsocket

import (
	"io/fs"
	"syscall"
)

// restrict sets a socket's mode before it is bound. Its file is made with that
// mode, and so is not open to others even for a moment.
func restrict(mode fs.FileMode) func(network, address string, c syscall.RawConn) error {
	if mode == 0 {
		return nil
	}
	return func(_, _ string, c syscall.RawConn) error {
		return c.Control(func(fd uintptr) { _ = syscall.Fchmod(int(fd), uint32(mode.Perm())) })
	}
}
