package wake

import (
	"io"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/must"
)

// A caller is a listener with one connection waiting at most.
type caller struct {
	net.Listener
	next net.Conn
}

func (c *caller) Accept() (conn net.Conn, err error) {
	if conn, c.next = c.next, nil; conn == nil {
		err = io.EOF
	}
	return conn, err
}

type connFrom struct {
	net.Conn
	host string
}

func (c connFrom) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(c.host), 1))
}

// call returns both ends, of which the server's is nil if the guard has closed it.
func call(g *guard, host string) (client, server net.Conn) {
	client, server = net.Pipe()
	g.Listener.(*caller).next = connFrom{server, host}
	server, _ = g.Accept()
	return client, server
}

func admitted(g *guard, host string, tries int) (n int) {
	for range tries {
		if _, server := call(g, host); server != nil {
			n++
		}
	}
	return n
}

func TestFloodingAddressLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuard(new(caller), Limits{
			PerAddress: ratelimit.Rate{Burst: 2, Replenish: time.Minute}, Overall: ratelimit.Rate{Burst: 10, Replenish: time.Minute},
			Exempt: []netip.Prefix{netip.MustParsePrefix("192.0.2.9/32")},
		}, quiet)
		if got := [...]int{admitted(g, "192.0.2.1", 100), admitted(g, "192.0.2.2", 1), admitted(g, "192.0.2.9", 100)}; got != [...]int{2, 1, 7} {
			t.Errorf("the flood, another and the relay got %v connections", got)
		}
	})
}

func TestConnectionsAreBoundedInNumberTimeAndBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuard(new(caller), Limits{}, quiet)
		if n := admitted(g, "192.0.2.1", maxOpen+1); n != maxOpen {
			t.Errorf("%d are open", n)
		}
		time.Sleep(connectionLife)
		synctest.Wait()
		client, server := call(g, "192.0.2.1")
		if server == nil {
			t.Fatal("silent connections were not ended")
		}
		defer server.Close()
		go func() { _, _ = client.Write(make([]byte, 2*maxInbound)) }()
		if n := len(must.Get(io.ReadAll(server))); n != maxInbound {
			t.Errorf("%d bytes were read", n)
		}
	})
}
