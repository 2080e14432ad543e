package site

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/internal/observe/logging"
)

// A connection's weight is an estimate, in bytes, of the most memory that it can hold.
const (
	defaultCapacity  = 256 << 20
	connectionWeight = 24 << 10 // its goroutine and buffers
	headerByteWeight = 24       // thousands of tiny headers make a large map
	bodyByteWeight   = 2
	usualWeight      = 256 << 10 // more than any app's request

	evictionSample = 32
)

// A connLimiter is a listener that bounds the memory of connections on which the server
// waits for a client. At the limit it closes those that have held the most for the longest,
// and never refuses a new one. It ignores addresses, since behind a proxy all have the same.
type connLimiter struct {
	net.Listener
	capacity int
	warnings logging.Warnings

	mu      sync.Mutex
	pending map[*pendingConn]struct{}
	weight  int
}

func newConnLimiter(l net.Listener, capacity int, log *slog.Logger) *connLimiter {
	return &connLimiter{Listener: l, capacity: capacity, warnings: logging.Warnings{Log: log}, pending: make(map[*pendingConn]struct{})}
}

// A pendingConn is a connection that has not become a stream. The limiter's lock guards its fields.
type pendingConn struct {
	net.Conn
	limiter *connLimiter
	writing atomic.Bool

	since      time.Time
	head, body int // their weights
	inBody     bool
	owesBody   bool // its handler has not read to the end of the request
	exempted   bool // it waits for the server, and does not count meanwhile
	gone       bool
}

func (l *connLimiter) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &pendingConn{Conn: conn, limiter: l}
	c.update(c.beginWait)
	return c, nil
}

// update changes a connection's state, and closes others if the total is then over the limit.
func (c *pendingConn) update(change func()) {
	l := c.limiter
	l.mu.Lock()
	if !c.gone {
		l.weight -= c.weight()
		change()
		l.weight += c.weight()
	}
	var evicted []*pendingConn
	for l.weight > l.capacity {
		worst := l.worst()
		l.weight -= worst.weight()
		worst.forget()
		evicted = append(evicted, worst)
	}
	l.mu.Unlock()
	for _, c := range evicted {
		_ = c.Close()
		l.warnings.Warn("Slow and idle connections are being closed: too many are open")
	}
}

func (l *connLimiter) worst() (worst *pendingConn) {
	now, most, sampled := time.Now(), -1.0, 0
	for c := range l.pending {
		if pinned := float64(c.weight()) * now.Sub(c.since).Seconds(); pinned > most {
			worst, most = c, pinned
		}
		sampled++
		if sampled == evictionSample {
			break
		}
	}
	return worst
}

func (c *pendingConn) weight() int {
	if c.exempted || c.gone {
		return 0
	}
	return c.head + c.body
}

// beginWait begins the wait for a new request, or for an answer to be taken.
func (c *pendingConn) beginWait() {
	c.head, c.body, c.inBody, c.owesBody = connectionWeight, 0, false, false
	c.resume()
}

func (c *pendingConn) resume() {
	c.limiter.pending[c] = struct{}{}
	c.since, c.exempted = time.Now(), false
}

// exempt stops counting a connection that waits for the server, as thousands of phones
// may do at once. One that is heavier than any app's request still counts.
func (c *pendingConn) exempt() {
	if c.weight() <= usualWeight {
		delete(c.limiter.pending, c)
		c.exempted = true
	}
}

func (c *pendingConn) forget() {
	delete(c.limiter.pending, c)
	c.gone = true
}

func (c *pendingConn) Read(p []byte) (int, error) {
	c.update(func() {
		if c.exempted && c.owesBody { // now it is the server that waits
			c.resume()
		}
	})
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.update(func() {
			if c.inBody {
				c.body += n * bodyByteWeight
			} else {
				c.head += n * headerByteWeight
			}
		})
	}
	return n, err
}

func (c *pendingConn) Write(p []byte) (int, error) {
	c.writing.Store(true)
	defer c.writing.Store(false)
	return c.Conn.Write(p)
}

// A pendingBody exempts its connection once the request is whole.
type pendingBody struct {
	io.ReadCloser
	conn *pendingConn
}

func (b pendingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if c := b.conn; errors.Is(err, io.EOF) {
		c.update(func() { c.owesBody = false; c.exempt() })
	}
	return n, err
}

// NetConn lets a stream take the bare connection, and drop this wrapper.
func (c *pendingConn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *pendingConn) CloseWrite() error {
	if conn, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return nil
}

type connKey struct{}

func beneathTLS(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}

func pendingOf(conn net.Conn) (*pendingConn, bool) {
	c, ok := beneathTLS(conn).(*pendingConn)
	return c, ok
}

// trackConns has a server tell its limiter, if it has one, what each connection is doing.
func trackConns(server *http.Server) {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		if c, ok := pendingOf(conn); ok {
			return context.WithValue(ctx, connKey{}, c)
		}
		return ctx
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		switch c, ok := pendingOf(conn); {
		case !ok:
		case state == http.StateActive:
			c.update(func() { c.inBody = true })
		case state == http.StateIdle:
			c.update(c.beginWait)
		case state == http.StateHijacked, state == http.StateClosed:
			c.update(c.forget)
		}
	}
	handler := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, ok := r.Context().Value(connKey{}).(*pendingConn); ok {
			c.update(func() { c.owesBody = r.ContentLength != 0; c.exempt() })
			defer c.update(c.beginWait) // the answer may never be read
			// net/http must still find its own body in the request that it made.
			r = r.WithContext(r.Context())
			r.Body = pendingBody{r.Body, c}
		}
		handler.ServeHTTP(w, r)
	})
}

// NoteProgress gives a long transfer more time, and says that what has been read of
// the request's body is no longer in memory.
func NoteProgress(w http.ResponseWriter, r *http.Request) {
	control, deadline := http.NewResponseController(w), time.Now().Add(requestTimeout)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline) // if they fail, so does the transfer
	if c, ok := r.Context().Value(connKey{}).(*pendingConn); ok {
		c.update(func() { c.since, c.body = time.Now(), 0 })
	}
}
