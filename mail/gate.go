package mail

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/netip"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/tacet-push/tacet/internal/ipaddr"
)

const (
	maxConnections = 64
	maxCommand     = 64 << 10 // go-smtp splits a command into words, which take many times its size
	idleTimeout    = 10 * time.Second
	maxLifetime    = 2 * time.Minute
)

// oneClient groups IPv6 widely, since one customer can have all the /64s of a /48.
var oneClient = ipaddr.Grouping{IPv4: 32, IPv6: 48}

// A gate is a listener whose connections are bounded in number and in time.
type gate struct {
	net.Listener
	ctx context.Context // its end is the end of every read

	mu        sync.Mutex
	open      int
	byNetwork map[netip.Prefix]int
}

func newGate(ctx context.Context, l net.Listener) *gate {
	return &gate{Listener: l, ctx: ctx, byNetwork: make(map[netip.Prefix]int)}
}

func (g *gate) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		network := oneClient.Network(peerOf(conn))
		if g.enter(network) {
			ctx, cancel := context.WithTimeout(g.ctx, maxLifetime)
			context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })
			return &connection{Conn: conn, ctx: ctx, release: sync.OnceFunc(func() { cancel(); g.leave(network) })}, nil
		}
		_, _ = io.WriteString(conn, "421 4.3.2 Too many connections\r\n") // a new socket has room for it
		_ = conn.Close()
	}
}

// enter lets a network have a quarter of the connections that the others leave.
func (g *gate) enter(network netip.Prefix) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if 3*g.byNetwork[network] >= maxConnections-g.open {
		return false
	}
	g.open++
	g.byNetwork[network]++
	return true
}

func (g *gate) leave(network netip.Prefix) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open--
	g.byNetwork[network]--
	if g.byNetwork[network] == 0 {
		delete(g.byNetwork, network)
	}
}

func peerOf(conn net.Conn) netip.Addr { return ipaddr.Of(conn.RemoteAddr().String()) }

// A connection has passed the gate.
type connection struct {
	net.Conn
	ctx     context.Context
	release func()
	line    []byte // the start of a reply

	inMail  atomic.Bool // a mail is being read, whose lines may be longer than a command
	unended int         // bytes read since the last end of a line
}

func (c *connection) Read(p []byte) (int, error) {
	// In this order, so that the new deadline cannot undo the one that ctx sets.
	if err := c.SetReadDeadline(time.Now().Add(idleTimeout)); err != nil {
		return 0, err
	}
	if c.ctx.Err() != nil {
		return 0, os.ErrDeadlineExceeded
	}
	if c.unended > maxCommand && !c.inMail.Load() {
		return 0, smtp.ErrTooLongLine
	}
	n, err := c.Conn.Read(p)
	c.unended += n
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		c.unended = n - end - 1
	}
	return n, err
}

// echoes matches the replies in which go-smtp repeats a client's name, a sender
// or a recipient. It has no setting for their words.
var echoes = regexp.MustCompile(`(?m)^(250-|250 2\.0\.0 )(?:Hello |[^<\n]*<).*\r$`)

// Write sends whole lines, without their echoes.
func (c *connection) Write(p []byte) (int, error) {
	if c.line = append(c.line, p...); !bytes.HasSuffix(c.line, []byte("\n")) {
		return len(p), nil
	}
	_, err := c.Conn.Write(echoes.ReplaceAll(c.line, []byte("${1}OK\r")))
	c.line = nil
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *connection) Close() error {
	c.release()
	return c.Conn.Close()
}
