package site

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/logging"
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
	head, body int // their weights; head is 0 while the guest is out of the lobby
	inBody     bool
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
		if sampled++; sampled == evictionSample {
			break
		}
	}
	return worst
}

func (g *guest) weight() int { return g.head + g.body }

func (g *guest) enter() {
	g.lobby.guests[g] = struct{}{}
	g.since, g.head, g.body, g.inBody = time.Now(), connectionWeight, 0, false
}

func (g *guest) leave() {
	delete(g.lobby.guests, g)
	g.head, g.body = 0, 0
}

func (g *guest) depart() {
	g.leave()
	g.gone = true
}

func (g *guest) Read(p []byte) (int, error) {
	n, err := g.Conn.Read(p)
	if n > 0 {
		g.update(func() {
			switch {
			case g.head == 0:
			case g.inBody:
				g.body += n * bodyByteWeight
			default:
				g.head += n * headerByteWeight
			}
		})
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
		// A phone whose request is whole waits for the server, perhaps among thousands.
		if g, ok := r.Context().Value(guestKey{}).(*guest); ok && r.ContentLength == 0 {
			g.update(func() {
				if g.weight() <= usualWeight {
					g.leave()
				}
			})
			defer g.update(g.enter) // the answer may never be read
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
