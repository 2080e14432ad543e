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
	"time"

	"github.com/tacet-push/tacet/internal/observe/logging"
)

// What a connection weighs is the most memory that it can pin.
const (
	usualLobbySize   = 256 << 20
	connectionWeight = 24 << 10 // its goroutine and buffers
	headerByteWeight = 24       // thousands of tiny headers make a large map
	bodyByteWeight   = 2
	usualWeight      = 256 << 10 // more than any app's request

	evictionSample = 32
)

// A lobby is a listener that bounds the connections on which the server waits for a
// client. When it is full it closes those that have pinned the most for the longest.
// It never turns a newcomer away, and knows no addresses: behind a proxy there is one.
type lobby struct {
	net.Listener
	capacity int
	warnings logging.Warnings

	mu     sync.Mutex
	guests map[*guest]struct{}
	weight int
}

func newLobby(l net.Listener, capacity int, log *slog.Logger) *lobby {
	return &lobby{Listener: l, capacity: capacity, warnings: logging.Warnings{Log: log}, guests: make(map[*guest]struct{})}
}

// A guest is a connection that has not become a stream. The lobby's lock guards its fields.
type guest struct {
	net.Conn
	lobby *lobby

	since      time.Time
	head, body int // their weights
	inBody     bool
	owesBody   bool // its handler has not read to the end of the request
	excused    bool // it waits for the server, and is out of the lobby meanwhile
	gone       bool
}

func (l *lobby) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	g := &guest{Conn: conn, lobby: l}
	g.update(g.enter)
	return g, nil
}

// update changes a guest, and makes room for what it then weighs.
func (g *guest) update(change func()) {
	l := g.lobby
	l.mu.Lock()
	if !g.gone {
		l.weight -= g.weight()
		change()
		l.weight += g.weight()
	}
	var evicted []*guest
	for l.weight > l.capacity {
		worst := l.worst()
		l.weight -= worst.weight()
		worst.depart()
		evicted = append(evicted, worst)
	}
	l.mu.Unlock()
	for _, g := range evicted {
		_ = g.Close()
		l.warnings.Warn("Slow and idle connections are being closed: too many are open")
	}
}

func (l *lobby) worst() (worst *guest) {
	now, most, sampled := time.Now(), -1.0, 0
	for g := range l.guests {
		if pinned := float64(g.weight()) * now.Sub(g.since).Seconds(); pinned > most {
			worst, most = g, pinned
		}
		sampled++
		if sampled == evictionSample {
			break
		}
	}
	return worst
}

func (g *guest) weight() int {
	if g.excused || g.gone {
		return 0
	}
	return g.head + g.body
}

// enter begins the wait for a new request, or for an answer to be taken.
func (g *guest) enter() {
	g.head, g.body, g.inBody, g.owesBody = connectionWeight, 0, false, false
	g.resume()
}

func (g *guest) resume() {
	g.lobby.guests[g] = struct{}{}
	g.since, g.excused = time.Now(), false
}

// excuse spares a guest that waits for the server, perhaps among thousands of phones,
// unless it is heavier than any app's request.
func (g *guest) excuse() {
	if g.weight() <= usualWeight {
		delete(g.lobby.guests, g)
		g.excused = true
	}
}

func (g *guest) depart() {
	delete(g.lobby.guests, g)
	g.gone = true
}

func (g *guest) Read(p []byte) (int, error) {
	g.update(func() {
		if g.excused && g.owesBody { // now it is the server that waits
			g.resume()
		}
	})
	n, err := g.Conn.Read(p)
	if n > 0 {
		g.update(func() {
			if g.inBody {
				g.body += n * bodyByteWeight
			} else {
				g.head += n * headerByteWeight
			}
		})
	}
	return n, err
}

// A guestBody excuses its guest once the request is whole.
type guestBody struct {
	io.ReadCloser
	guest *guest
}

func (b guestBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if g := b.guest; errors.Is(err, io.EOF) {
		g.update(func() { g.owesBody = false; g.excuse() })
	}
	return n, err
}

// NetConn lets a stream shed the guest.
func (g *guest) NetConn() net.Conn { return g.Conn }

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (g *guest) CloseWrite() error {
	if conn, ok := g.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return nil
}

type guestKey struct{}

func guestOf(conn net.Conn) (*guest, bool) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	g, ok := conn.(*guest)
	return g, ok
}

// followGuests has a server tell its lobby, if it has one, what each connection is doing.
func followGuests(server *http.Server) {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		if g, ok := guestOf(conn); ok {
			return context.WithValue(ctx, guestKey{}, g)
		}
		return ctx
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		switch g, ok := guestOf(conn); {
		case !ok:
		case state == http.StateActive:
			g.update(func() { g.inBody = true })
		case state == http.StateIdle:
			g.update(g.enter)
		case state == http.StateHijacked, state == http.StateClosed:
			g.update(g.depart)
		}
	}
	handler := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g, ok := r.Context().Value(guestKey{}).(*guest); ok {
			g.update(func() { g.owesBody = r.ContentLength != 0; g.excuse() })
			defer g.update(g.enter) // the answer may never be read
			// net/http must still find its own body in the request that it made.
			r = r.WithContext(r.Context())
			r.Body = guestBody{r.Body, g}
		}
		handler.ServeHTTP(w, r)
	})
}

// NoteProgress gives a long transfer more time, and says that what has been read of
// the request's body is no longer in memory.
func NoteProgress(w http.ResponseWriter, r *http.Request) {
	control, deadline := http.NewResponseController(w), time.Now().Add(requestTimeout)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline) // if they fail, so does the transfer
	if g, ok := r.Context().Value(guestKey{}).(*guest); ok {
		g.update(func() { g.since, g.body = time.Now(), 0 })
	}
}
