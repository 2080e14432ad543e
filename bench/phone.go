//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
)

var lastClient atomic.Uint32

// dial connects from a loopback address of the client's own, until ctx ends.
func dial(ctx context.Context, address string) (net.Conn, error) {
	n := lastClient.Add(1)
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, byte(1+n>>15%250), byte(n>>7), byte(1+n&127))}, KeepAlive: -1}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

func endpoint(n int) string { return fmt.Sprintf("upBench%07d", n) }

// A phone is one subscription.
type phone struct {
	conn  net.Conn // below any TLS
	outer net.Conn // above it
	topic string
	next  func() ([]byte, error) // the result is valid until the next call
}

// subscribe returns once the open event has come. The format is ws or json.
func (s *server) subscribe(ctx context.Context, topic, format, since string) (p *phone, err error) {
	address := s.address
	if s.trust != nil {
		address = s.secureAddress
	}
	p = &phone{topic: topic}
	connect := dial
	if s.through != nil {
		connect = s.through
	}
	if p.conn, err = connect(ctx, address); err != nil {
		return nil, err
	}
	p.outer = p.conn
	if s.trust != nil {
		p.outer = tls.Client(p.conn, s.trust)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "ws://"+address+"/"+topic+"/"+format+"?since="+since, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", s.authorization)
	open := openStream
	if format == "ws" {
		open = openWebSocket
	}
	if p.next, err = open(p.outer, request); err != nil {
		return nil, err
	}
	for {
		// ntfy can send a live message before the open event; it counts as missed.
		if event, err := p.next(); err != nil || bytes.Contains(event, []byte(`"event":"open"`)) {
			return p, err
		}
	}
}

func openWebSocket(conn net.Conn, request *http.Request) (func() ([]byte, error), error) {
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return conn, nil }, ReadBufferSize: 1024, WriteBufferSize: 256}
	ws, _, err := dialer.Dial(request.URL.String(), request.Header) //nolint:bodyclose // there is none
	if err != nil {
		return nil, err
	}
	var event bytes.Buffer
	return func() ([]byte, error) {
		_, r, err := ws.NextReader()
		event.Reset()
		if err == nil {
			_, err = event.ReadFrom(r)
		}
		return event.Bytes(), err
	}, nil
}

func openStream(conn net.Conn, request *http.Request) (func() ([]byte, error), error) {
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(bufio.NewReaderSize(conn, 1024), request) //nolint:bodyclose // dial closes the connection
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	lines := bufio.NewReaderSize(response.Body, 1024)
	return func() ([]byte, error) { return lines.ReadSlice('\n') }, nil
}

// A fleet is many phones that read until their server goes.
type fleet struct {
	size     int
	format   string
	atOnce   int              // connections being opened; 64 if 0
	cursors  []string         // each phone's since; "none" if nil
	retries  int              // after a failure to connect
	topic    func(int) string // endpoint if nil
	received func(push int)   // called from each phone's goroutine

	phones           []*phone
	arrived, dropped atomic.Int64
}

func (f *fleet) connect(ctx context.Context, s *server) error {
	if f.topic == nil {
		f.topic = endpoint
	}
	f.phones = make([]*phone, f.size)
	return inParallel(f.size, cmp.Or(f.atOnce, 64), func(i int) (err error) {
		since := "none"
		if f.cursors != nil {
			since = f.cursors[i]
		}
		for range 1 + f.retries {
			if f.phones[i], err = f.open(ctx, s, f.topic(i), since); err == nil {
				s.clients.Go(func() { f.read(f.phones[i]) })
				break
			}
		}
		return err
	})
}

func (f *fleet) open(ctx context.Context, s *server, topic, since string) (*phone, error) {
	if f.format == autopush {
		return s.register(ctx)
	}
	return s.subscribe(ctx, topic, f.format, since)
}

// notifyNext sends each push to the next of the phones.
func (f *fleet) notifyNext(h *homeserver, push int) error {
	return h.notify(f.phones[push%f.size].topic, push)
}

func (f *fleet) read(p *phone) {
	defer f.dropped.Add(1)
	for {
		event, err := p.next()
		if err != nil {
			return
		}
		if push, ok := pushNumber(event); ok {
			if f.received != nil {
				f.received(push)
			}
			f.arrived.Add(1)
		}
	}
}

// await waits until a number of pushes have arrived in all.
func (f *fleet) await(ctx context.Context, pushes int) error {
	for deadline := time.Now().Add(time.Minute); f.arrived.Load() < int64(pushes); {
		if err := sleep(ctx, time.Millisecond); err != nil || time.Now().After(deadline) {
			return fmt.Errorf("%d of %d pushes arrived", f.arrived.Load(), pushes)
		}
	}
	return f.intact()
}

func (f *fleet) intact() error {
	if n := f.dropped.Load(); n > 0 {
		return fmt.Errorf("%d phones were dropped", n)
	}
	return nil
}

// inParallel calls do with each number below n, and returns the first error.
func inParallel(n, atOnce int, do func(int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(atOnce)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
