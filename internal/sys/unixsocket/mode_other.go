//go:build !linux

package unixsocket

import (
	"io/fs"
	"syscall"
)

// restrict does nothing here: the mode is set once the socket is bound.
func restrict(fs.FileMode) func(network, address string, c syscall.RawConn) error { return nil }
