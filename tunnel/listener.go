package tunnel

import (
	"net"
	"time"

	"github.com/tacet-push/tacet/tunnel/internal/netstack"
)

const maxConnectionsPerPeer = 256

// Listen accepts the peers' connections to a TCP port of the tunnel's addresses.
func (t *Tunnel) Listen(port uint16) (net.Listener, error) {
	l, err := t.stack.Listen(port)
	if err != nil {
		return nil, err
	}
	return &listener{l, t}, nil
}

type listener struct {
	*netstack.Listener
	tunnel *Tunnel
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Next()
		if err != nil {
			return nil, err
		}
		// The address is missing if the connection has been reset already.
		if from, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
			c := &peerConn{Conn: conn, from: from, peer: l.tunnel.peers.Load().Get(from.AddrPort().Addr().Unmap())}
			if c.peer != nil && c.peer.admit(c) {
				return c, nil
			}
		}
		_ = conn.Close()
	}
}

func (p *peer) admit(c *peerConn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.removed || len(p.conns) >= maxConnectionsPerPeer {
		return false
	}
	if p.conns == nil {
		p.conns = make(map[*peerConn]struct{})
	}
	p.conns[c] = struct{}{}
	return true
}

type peerConn struct {
	*netstack.Conn
	from net.Addr
	peer *peer
}

func (c *peerConn) RemoteAddr() net.Addr { return c.from }

func (c *peerConn) Write(b []byte) (int, error) {
	if len(b) > 0 {
		c.peer.unanswered.CompareAndSwap(0, 1)
	}
	return c.Conn.Write(b)
}

func (c *peerConn) Close() error {
	c.peer.mu.Lock()
	delete(c.peer.conns, c)
	c.peer.mu.Unlock()
	return c.Conn.Close()
}

// LocalAddr also tells which peer the connection is from, since net/http hands
// this address, and not the connection, to a request.
func (c *peerConn) LocalAddr() net.Addr { return localAddr{c.Conn.LocalAddr(), c.peer.Name} }

type localAddr struct {
	net.Addr
	peer string
}

// MaxSilence is the longest that a stream may be quiet. A dozing phone sends only
// answers, and a mobile network keeps its mapping open only for packets that it sends.
func (localAddr) MaxSilence() time.Duration { return natKeepalive * time.Second }

// Peer returns the peer's name.
func (a localAddr) Peer() string { return a.peer }
