package netstack

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"

	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv6"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
	"gvisor.dev/gvisor/pkg/waiter"

	"github.com/tacet-push/tacet/internal/sys/readiness"
)

const (
	backlog  = 4096
	readable = waiter.ReadableEvents | waiter.EventErr | waiter.EventHUp
)

// A Listener is on one port of all the host's addresses.
type Listener struct {
	*gonet.TCPListener
	endpoint tcpip.Endpoint
	news     chan struct{}
}

// Listen opens a TCP port.
func (s *Stack) Listen(port uint16) (*Listener, error) {
	events := new(waiter.Queue)
	endpoint, err := s.stack.NewEndpoint(tcp.ProtocolNumber, ipv6.ProtocolNumber, events) // it takes IPv4 too
	if err != nil {
		return nil, asError(err)
	}
	if err = endpoint.Bind(tcpip.FullAddress{NIC: nic, Port: port}); err == nil {
		err = endpoint.Listen(backlog)
	}
	if err != nil {
		endpoint.Close()
		return nil, fmt.Errorf("port %d inside the tunnel: %s", port, err)
	}
	entry, news := waiter.NewChannelEntry(readable)
	events.EventRegister(&entry)
	return &Listener{gonet.NewTCPListener(s.stack, events, endpoint), endpoint, news}, nil
}

// Next waits for a connection. One goroutine may call it at a time.
func (l *Listener) Next() (*Conn, error) {
	for {
		endpoint, events, err := l.endpoint.Accept(nil)
		switch err.(type) {
		case nil:
			c := &Conn{TCPConn: gonet.NewTCPConn(events, endpoint), endpoint: endpoint}
			events.EventRegister(new(waiter.NewFunctionEntry(readable, func(waiter.EventMask) { c.notify() })))
			return c, nil
		case *tcpip.ErrWouldBlock:
			<-l.news
		default:
			return nil, fmt.Errorf("%w: %s", net.ErrClosed, err)
		}
	}
}

// A Conn is a TCP connection, and a readiness.Notifier.
type Conn struct {
	*gonet.TCPConn
	endpoint tcpip.Endpoint
	waiting  atomic.Pointer[readiness.Listener]
}

// NotifyOnce implements readiness.Notifier.
func (c *Conn) NotifyOnce(l readiness.Listener) {
	c.waiting.Store(&l)
	if c.endpoint.Readiness(readable) != 0 {
		c.notify()
	}
}

func (c *Conn) notify() {
	if l := c.waiting.Swap(nil); l != nil {
		(*l).Readable()
	}
}

func (c *Conn) Read(b []byte) (int, error) {
	n, err := c.TCPConn.Read(b)
	return n, asDeadline(err)
}

func (c *Conn) Write(b []byte) (int, error) {
	n, err := c.TCPConn.Write(b)
	return n, asDeadline(err)
}

// asDeadline gives a timeout the error that net.Conn promises. gVisor has one of its own.
func asDeadline(err error) error {
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return os.ErrDeadlineExceeded
	}
	return err
}

// Close also tells whoever waits to read.
func (c *Conn) Close() error {
	defer c.notify()
	return c.TCPConn.Close()
}
