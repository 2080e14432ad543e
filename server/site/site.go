// Package site serves HTTP on a process's listeners, and bounds the time and the
// memory that a client can take before its request is whole.
//
// It is not meant for new use outside this module.
package site

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/sys/listen"
)

const (
	headerTimeout  = 15 * time.Second
	requestTimeout = 90 * time.Second // longer than any wait behind a handler
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

// A Set is listeners, each with what answers on it. It must be closed.
type Set struct {
	Log       *slog.Logger
	LobbySize int // the bytes that unfinished requests may hold on one listener; 0 for the default

	sites []site
}

type site struct {
	listener net.Listener
	handler  http.Handler
}

// Add takes a listener that has bounds of its own, or that only an admin can reach.
func (s *Set) Add(l net.Listener, handler http.Handler) { s.sites = append(s.sites, site{l, handler}) }

// Guard is Add for a listener that anyone may reach. It speaks TLS unless secure is nil.
func (s *Set) Guard(l net.Listener, secure *tls.Config, handler http.Handler) {
	if l = newConnLimiter(l, cmp.Or(s.LobbySize, defaultCapacity), s.Log); secure != nil {
		l = tls.NewListener(l, secure)
	}
	s.Add(l, handler)
}

// Listen opens and guards the TCP address that a setting names.
func (s *Set) Listen(setting, address string, secure *tls.Config, handler http.Handler) error {
	l, err := listen.TCP(address)
	if err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	s.Guard(l, secure, handler)
	s.Log.Info("Listening", setting, l.Addr().String())
	return nil
}

// Addresses lists the listeners' own, in the order in which they were added.
func (s *Set) Addresses() (addresses []net.Addr) {
	for _, site := range s.sites {
		addresses = append(addresses, site.listener.Addr())
	}
	return addresses
}

// Close closes the listeners, if Serve has not.
func (s *Set) Close() {
	for _, site := range s.sites {
		_ = site.listener.Close()
	}
}

// Serve answers on the sites until ctx is done or one fails. It then gives the requests
// under way a few seconds to finish, and answers new ones meanwhile. It leaves streams open.
func (s *Set) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	conns := &openConns{states: make(map[net.Conn]connState)}
	for _, site := range s.sites {
		server := &http.Server{
			Handler:           outliveClient(site.handler),
			ReadHeaderTimeout: headerTimeout,
			ReadTimeout:       requestTimeout,
			WriteTimeout:      requestTimeout,
			IdleTimeout:       idleTimeout,
			MaxHeaderBytes:    maxHeaderBytes,
			ErrorLog:          log.New(&httpErrors{logging.Warnings{Log: s.Log}}, "", 0),
		}
		trackConns(server)
		conns.watch(server)
		group.Go(func() error {
			if err := server.Serve(site.listener); !conns.stopping.Load() {
				return err
			}
			return nil
		})
	}
	<-ctx.Done()
	conns.stop(func() {
		s.Close()
		_ = group.Wait() // so that no connection is still being accepted
	})
	return group.Wait()
}

// outliveClient gives each request a context that its connection cannot end. net/http
// ends it when the client closes, or only stops sending, though the request is whole
// and may still be answered. So a handler must bound each of its waits itself.
func outliveClient(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
	})
}

// httpErrors takes net/http's own log lines, which quote clients' addresses,
// and passes on only what cannot.
type httpErrors struct{ logging.Warnings }

func (s *httpErrors) Write(line []byte) (int, error) {
	switch text := strings.TrimSpace(string(line)); {
	case strings.HasPrefix(text, "http: Accept error"):
		s.Warn("Connections cannot be accepted", slog.String("error", text))
	case strings.HasPrefix(text, "http: panic"):
		_, stack, _ := strings.Cut(text, "\ngoroutine ")
		s.Log.Error("A request panicked; please report this", "stack", stack)
	case strings.HasPrefix(text, "http: TLS handshake error"):
		s.Log.Debug("A TLS handshake failed", "tag", "http")
	default:
		s.Log.Debug("A connection failed", "tag", "http")
	}
	return len(line), nil
}
