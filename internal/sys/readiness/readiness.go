// Package readiness tells when a socket has something to read, without a
// goroutine parked on each one. A goroutine's stack would be most of what an
// idle connection costs.
package readiness

// A Listener is told that its socket can be read, or has been closed by the
// peer. Readable must not block, and may be called when nothing has happened.
type Listener interface {
	Readable()
}

// A Socket is a connection that is being watched. The zero value is none.
type Socket int32

// A Notifier is a connection that is no socket of the kernel's, and needs no Watcher.
type Notifier interface {
	// NotifyOnce tells the listener when the connection can be read, perhaps before it returns.
	NotifyOnce(Listener)
}
