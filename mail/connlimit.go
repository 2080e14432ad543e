package mail

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/ipaddr"
)

const (
	maxConnections = 64
	maxCommand     = 64 << 10 // go-smtp splits a command into words, which take many times its size
	idleTimeout    = 10 * time.Second
	maxLifetime    = 2 * time.Minute
)

// clientGrouping groups IPv6 widely, since one customer can have all the /64s of a /48.
var clientGrouping = ipaddr.Grouping{IPv4: 32, IPv6: 48}

// A connLimiter is a listener whose connections are bounded in number and in time.
type connLimiter struct {
	net.Listener
	ctx context.Context // its end is the end of every read

	mu        sync.Mutex
	open      int
	byNetwork map[netip.Prefix]int
}

func newConnLimiter(ctx context.Context, l net.Listener) *connLimiter {
	return &connLimiter{Listener: l, ctx: ctx, byNetwork: make(map[netip.Prefix]int)}
}

func (l *connLimiter) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		network := clientGrouping.Network(peerOf(conn))
		if l.acquire(network) {
			ctx, cancel := context.WithTimeout(l.ctx, maxLifetime)
			context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })
			return &limitedConn{
				Conn: conn, input: bufio.NewReader(conn), ctx: ctx,
				release: sync.OnceFunc(func() { cancel(); l.release(network) }),
			}, nil
		}
		_, _ = io.WriteString(conn, "421 4.3.2 Too many connections\r\n") // a new socket has room for it
		_ = conn.Close()
	}
}

// acquire lets a network have a quarter of the connections that the others leave.
func (l *connLimiter) acquire(network netip.Prefix) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if 3*l.byNetwork[network] >= maxConnections-l.open {
		return false
	}
	l.open++
	l.byNetwork[network]++
	return true
}

func (l *connLimiter) release(network netip.Prefix) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open--
	l.byNetwork[network]--
	if l.byNetwork[network] == 0 {
		delete(l.byNetwork, network)
	}
}

func peerOf(conn net.Conn) netip.Addr { return ipaddr.Of(conn.RemoteAddr().String()) }
