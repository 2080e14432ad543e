package standin

import (
	"context"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// A Proxy is a SOCKS5 server that stands in for Tor. It takes any user and
// password, resolves no names, and connects only to the loopback interface.
type Proxy struct {
	URL string // socks5://127.0.0.1:port

	listener net.Listener
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex
	connects []Connect
}

// A Connect is what a client asked for.
type Connect struct {
	Host           string // the name or address, as the client sent it
	Port           int
	User, Password string
}

// StartProxy serves until Close.
func StartProxy() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Proxy{URL: "socks5://" + listener.Addr().String(), listener: listener, stop: stop}
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(ctx, client) })
		}
	})
	return p, nil
}

// Connects returns every CONNECT so far, refused ones too.
func (p *Proxy) Connects() []Connect {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.connects)
}

// Close drops every connection. It may be called again.
func (p *Proxy) Close() {
	p.stop()
	_ = p.listener.Close()
	p.running.Wait()
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	p.closeWhenDone(ctx, client)

	socks := handshake{conn: client}
	connect, ok := socks.readConnect()
	if !ok {
		return
	}
	p.mu.Lock()
	p.connects = append(p.connects, connect)
	p.mu.Unlock()

	address, allowed := loopbackFor(connect.Host)
	if !allowed {
		socks.answer(socksNotAllowed)
		return
	}
	destination, err := new(net.Dialer).DialContext(ctx, "tcp", netip.AddrPortFrom(address, uint16(connect.Port)).String())
	if err != nil {
		socks.answer(socksRefused)
		return
	}
	p.closeWhenDone(ctx, destination)
	socks.answer(socksSucceeded)
	// As in Tor, the end of either direction ends both.
	p.running.Go(func() {
		defer hangUp()
		_, _ = io.Copy(destination, client)
	})
	_, _ = io.Copy(client, destination)
}

func (p *Proxy) closeWhenDone(ctx context.Context, conn net.Conn) {
	p.running.Go(func() {
		<-ctx.Done()
		_ = conn.Close()
	})
}

func loopbackFor(host string) (address netip.Addr, allowed bool) {
	host = strings.ToLower(host)
	if host == "localhost" || strings.HasSuffix(host, ".onion") || strings.HasSuffix(host, ".test") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	}
	address, err := netip.ParseAddr(host)
	return address, err == nil && address.IsLoopback()
}
