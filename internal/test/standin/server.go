package standin

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
)

// maxBody is far above what either provider takes, so a cut body is still refused.
const maxBody = 64 << 10

// A server is an HTTPS server that, unlike http.Server, waits for its handlers.
type server struct {
	listener net.Listener
	url      string
	http     http.Server

	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

func listen() (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &server{listener: listener, url: "https://" + listener.Addr().String()}, nil
}

// serve calls connected for each new connection, to make its context.
func (s *server) serve(certificate tls.Certificate, handle http.HandlerFunc, connected func(context.Context) context.Context) {
	s.http.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	s.http.ErrorLog = log.New(io.Discard, "", 0) // tests break handshakes on purpose
	s.http.ConnContext = func(ctx context.Context, _ net.Conn) context.Context { return connected(ctx) }
	s.http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.enter() {
			panic(http.ErrAbortHandler)
		}
		defer s.running.Done()
		handle(w, r)
	})
	s.running.Go(func() { _ = s.http.ServeTLS(s.listener, "", "") })
}

func (s *server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.running.Add(1)
	}
	return !s.closed
}

func (s *server) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	_ = s.http.Close()
	_ = s.listener.Close()
	s.running.Wait()
}

// readBody abandons a request that its client has abandoned.
func readBody(r *http.Request) []byte {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return body
}
