package tunnel

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	// forwardIdle is far above the 30 s for which a Matrix sync waits.
	forwardIdle = 10 * time.Minute
)

type halfCloser interface{ CloseWrite() error }

// Forward passes each connection of a listener to one fixed host, until ctx is
// done. It then closes them all and waits. Failed dials go to report.
func Forward(ctx context.Context, l net.Listener, target string, report func(error)) {
	var running sync.WaitGroup
	defer running.Wait()
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	for {
		inner, err := l.Accept()
		if err != nil {
			return
		}
		running.Go(func() {
			defer inner.Close()
			outer, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", target)
			if err != nil {
				report(err)
				return
			}
			defer outer.Close()
			join(ctx, inner, outer)
		})
	}
}

// join copies both ways until both have ended, or one has failed.
func join(ctx context.Context, a, b net.Conn) {
	abort := func() { _, _ = a.Close(), b.Close() }
	defer context.AfterFunc(ctx, abort)()
	idle := time.AfterFunc(forwardIdle, abort)
	defer idle.Stop()
	pass := func(to, from net.Conn) {
		_, err := io.CopyBuffer(activity{to, idle}, struct{ io.Reader }{from}, make([]byte, 8<<10))
		if err != nil || to.(halfCloser).CloseWrite() != nil {
			abort()
		}
	}
	var back sync.WaitGroup
	back.Go(func() { pass(a, b) })
	pass(b, a)
	back.Wait()
}

// activity restarts the idle timer at each write.
type activity struct {
	w    io.Writer
	idle *time.Timer
}

func (a activity) Write(b []byte) (int, error) {
	a.idle.Reset(forwardIdle)
	return a.w.Write(b)
}
