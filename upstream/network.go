package upstream

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/net/proxy"
)

const maxAnswer = 16 << 10

// A Network makes the connections to upstreams. The zero value connects directly.
type Network struct {
	Proxy *url.URL       // SOCKS5; there is no falling back to a direct connection
	Roots *x509.CertPool // nil for the system's
}

// Dial connects to a host and port. With a proxy, the proxy resolves the name.
func (n Network) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	// net/http lets a dial outlive its request.
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	direct := new(net.Dialer)
	if n.Proxy == nil {
		return direct.DialContext(ctx, network, address)
	}
	socks, err := proxy.FromURL(n.Proxy, direct)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, network, address)
}

// Isolated returns a network with a random login at its proxy, for which Tor builds
// a new circuit. A proxy that was given a login keeps it.
func (n Network) Isolated() Network {
	if n.Proxy != nil && n.Proxy.User == nil {
		n.Proxy = new(*n.Proxy)
		n.Proxy.User = url.UserPassword(rand.Text(), rand.Text())
	}
	return n
}

// A Pool keeps the connections to one upstream. It follows no redirect, adds no
// header of its own, and reads each answer whole, up to a bound.
type Pool struct {
	current atomic.Pointer[http.Transport]
}

// NewPool returns a pool that speaks HTTP/2 where it can.
func (n Network) NewPool() *Pool { return n.newPool(maxLaneInFlight) }

// newProviderPool is for Apple and Google, who always speak HTTP/2. A burst waits for
// one dial, where net/http would dial for each request and then close all but one.
func (n Network) newProviderPool() *Pool { return n.newPool(1) }

func (n Network) newPool(connections int) *Pool {
	p := new(Pool)
	p.current.Store(&http.Transport{
		DialContext:            n.Dial,
		TLSClientConfig:        &tls.Config{RootCAs: n.Roots},
		TLSHandshakeTimeout:    tryTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: time.Minute, PingTimeout: tryTimeout},
		DisableCompression:     true,
		MaxConnsPerHost:        connections,
		MaxIdleConnsPerHost:    connections,
		IdleConnTimeout:        time.Hour,
		MaxResponseHeaderBytes: maxAnswer,
	})
	return p
}

// RoundTrip implements http.RoundTripper.
func (p *Pool) RoundTrip(request *http.Request) (*http.Response, error) {
	response, body, err := p.exchange(request.Clone(request.Context()))
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return &response, nil
}

// exchange returns an answer with its body apart.
func (p *Pool) exchange(request *http.Request) (http.Response, []byte, error) {
	request.Header.Set("User-Agent", "") // which leaves it out
	transport := p.current.Load()
	defer func() {
		// HTTP/2 would put the next request on the same silent connection.
		if errors.Is(request.Context().Err(), context.DeadlineExceeded) {
			p.current.CompareAndSwap(transport, transport.Clone())
		}
		if transport != p.current.Load() {
			transport.CloseIdleConnections()
		}
	}()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return http.Response{}, nil, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status stands even if the body is cut
	return *response, body, nil
}

// call makes a request, with a bearer token if there is one.
func (p *Pool) call(ctx context.Context, method, link, bearer string, header http.Header, body []byte) (http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, link, bytes.NewReader(body))
	if err != nil {
		return http.Response{}, nil, err
	}
	request.Header = header
	if bearer != "" {
		header.Set("Authorization", "Bearer "+bearer)
	}
	return p.exchange(request)
}

// reconnect makes later requests use new connections. The old ones close as they fall idle.
func (p *Pool) reconnect() {
	p.current.Swap(p.current.Load().Clone()).CloseIdleConnections()
}

// clientOn is for libraries that take a client. It follows no redirect either.
func clientOn(trip http.RoundTripper) *http.Client {
	return &http.Client{Transport: trip, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}
