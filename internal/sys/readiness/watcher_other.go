//go:build !linux

package readiness

import (
	"errors"
	"net"
)

// A Watcher watches nothing on this system, so callers read in a goroutine.
type Watcher struct{}

// Watch returns no Socket.
func (*Watcher) Watch(net.Conn, Listener) Socket { return 0 }

// Again fails, as there is no Socket to call it for.
func (*Watcher) Again(Socket) error { return errors.ErrUnsupported }

// Forget does nothing.
func (*Watcher) Forget(Socket) {}

// Close does nothing.
func (*Watcher) Close() {}
