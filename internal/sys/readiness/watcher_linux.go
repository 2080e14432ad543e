package readiness

import (
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Watcher is one epoll instance and the goroutine that waits on it, both made
// for the first socket. The zero value is ready, and must be closed after use.
type Watcher struct {
	running sync.WaitGroup

	mu        sync.Mutex
	fd        int
	file      *os.File // the same descriptor, so that waiting takes no thread
	listeners map[Socket]Listener
}

func (w *Watcher) start() error {
	if w.file != nil {
		return nil
	}
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	_ = unix.SetNonblock(fd, true) // cannot fail on a new descriptor
	w.fd, w.file, w.listeners = fd, os.NewFile(uintptr(fd), "epoll"), make(map[Socket]Listener)
	w.running.Go(w.run)
	return nil
}

func (w *Watcher) run() {
	raw, err := w.file.SyscallConn()
	if err != nil {
		return
	}
	events := make([]unix.EpollEvent, 256)
	_ = raw.Read(func(fd uintptr) bool { // until the file is closed
		for {
			n, err := unix.EpollWait(int(fd), events, 0)
			if n == 0 || err != nil && err != unix.EINTR {
				return false
			}
			for _, event := range events[:max(n, 0)] {
				w.notify(Socket(event.Fd))
			}
		}
	})
}

func (w *Watcher) notify(s Socket) {
	w.mu.Lock()
	l := w.listeners[s]
	w.mu.Unlock()
	if l != nil {
		l.Readable()
	}
}

// Watch tells the listener once when conn can be read; Again asks for the next
// time. It returns no Socket for a connection that cannot be watched.
func (w *Watcher) Watch(conn net.Conn, l Listener) (s Socket) {
	sc, ok := conn.(syscall.Conn)
	if !ok {
		return 0
	}
	raw, err := sc.SyscallConn()
	if err != nil || raw.Control(func(fd uintptr) { s = Socket(fd) }) != nil || s == 0 {
		return 0
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.start() != nil || w.control(unix.EPOLL_CTL_ADD, s) != nil {
		return 0
	}
	w.listeners[s] = l
	return s
}

// Again asks to be told once more. The socket must not have been forgotten.
func (w *Watcher) Again(s Socket) error { return w.control(unix.EPOLL_CTL_MOD, s) }

// Forget must be called before the connection is closed, and its number reused.
func (w *Watcher) Forget(s Socket) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.listeners, s)
}

func (w *Watcher) control(op int, s Socket) error {
	return unix.EpollCtl(w.fd, op, int(s), &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT, Fd: int32(s)})
}

// Close stops the watcher and waits for it.
func (w *Watcher) Close() {
	_ = w.file.Close() // an error if it was never started
	w.running.Wait()
}
