package wake

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/observe/logging"
)

// A connection carries one call, so these and the rate of connections bound the bandwidth.
const (
	maxOpen        = 1024
	maxInbound     = 24 << 10         // the handshake included
	connectionLife = 15 * time.Second // longer than a relay waits for its gateway
)

// Limits are the rates at which a gateway or a relay takes connections.
type Limits struct {
	PerAddress, Overall ratelimit.Rate
	Exempt              ipaddr.Ranges // from PerAddress
}

// Secure returns a listener that speaks TLS 1.3, and closes what is over its limits
// before the handshake. It resumes no session, which would link one call to the next.
func Secure(l net.Listener, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error), limits Limits, log *slog.Logger) net.Listener {
	return tls.NewListener(newGuard(l, limits, log), &tls.Config{
		MinVersion: tls.VersionTLS13, GetCertificate: certificate, NextProtos: []string{"http/1.1"}, SessionTicketsDisabled: true,
	})
}

type guard struct {
	net.Listener
	addresses addressQuota
	overall   *rate.Limiter
	open      *semaphore.Weighted
	warnings  logging.Warnings
}

func newGuard(l net.Listener, limits Limits, log *slog.Logger) *guard {
	return &guard{
		Listener: l, addresses: newAddressQuota(limits.PerAddress, limits.Exempt), overall: limits.Overall.New(),
		open: semaphore.NewWeighted(maxOpen), warnings: logging.Warnings{Log: log.With("tag", "wake")},
	}
}

// Accept checks the address's own limit first, so that a flood from it does not use up the overall limit.
func (g *guard) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		switch {
		case err != nil:
			return nil, err
		case !g.addresses.allows(ipaddr.Of(conn.RemoteAddr().String())):
			g.warnings.Warn("Connections are being closed: an address is over its limit. A relay or a busy broker needs to be exempt")
		case !g.overall.Allow() || !g.open.TryAcquire(1):
			g.warnings.Warn("Connections are being closed: there are too many in all")
		default:
			return g.bound(conn), nil
		}
		_ = conn.Close()
	}
}

type boundedConn struct {
	net.Conn
	inbound io.Reader
	timer   *time.Timer
	end     func() error
}

func (g *guard) bound(conn net.Conn) net.Conn {
	end := sync.OnceValue(func() error {
		g.open.Release(1)
		return conn.Close()
	})
	return &boundedConn{conn, io.LimitReader(conn, maxInbound), time.AfterFunc(connectionLife, func() { _ = end() }), end}
}

func (c *boundedConn) Read(p []byte) (int, error) { return c.inbound.Read(p) }

func (c *boundedConn) Close() error {
	c.timer.Stop()
	return c.end()
}
