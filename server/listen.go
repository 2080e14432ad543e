package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/logging"
	"github.com/tacet-push/tacet/internal/unixsocket"
)

const (
	headerTimeout  = 15 * time.Second
	requestTimeout = 90 * time.Second // longer than any wait behind a handler
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	stopTimeout    = 5 * time.Second
)

// A Site is a listener and what answers on it.
type Site struct {
	Listener net.Listener
	Handler  http.Handler
}

// Listen opens every listener for the API, or none.
func (s *Server) Listen() ([]Site, error) {
	o, c := opener{log: s.log}, s.config.Listen
	for _, address := range c.HTTP {
		o.add("listen-http", s, o.tcp(address, nil))
	}
	for _, address := range c.HTTPS {
		o.add("listen-https", s, func() (net.Listener, error) {
			secure, err := s.tlsConfig()
			if err != nil {
				return nil, err
			}
			return o.tcp(address, secure)()
		})
	}
	if c.Unix != "" {
		o.add("listen-unix", s, func() (net.Listener, error) {
			l, err := unixsocket.Listen(c.Unix, c.UnixMode)
			return newLobby(l, s.log), err
		})
	}
	for _, site := range o.sites {
		s.warnIfOpen(site.Listener.Addr())
	}
	return o.sites, o.err
}

// Monitor opens the listeners for the metrics and the profiler, which need no broker.
func Monitor(c config.Listen, metrics http.Handler, log *slog.Logger) ([]Site, error) {
	o := opener{log: log}
	if c.Metrics != "" {
		o.add("metrics-listen-http", metrics, o.tcp(c.Metrics, nil))
	}
	if c.Profile != "" {
		o.add("profile-listen-http", profiler(), o.tcp(c.Profile, nil))
	}
	return o.sites, o.err
}

// An opener opens sites until one fails, and then closes them all.
type opener struct {
	log   *slog.Logger
	sites []Site
	err   error
}

func (o *opener) add(setting string, handler http.Handler, open func() (net.Listener, error)) {
	if o.err != nil {
		return
	}
	l, err := open()
	if err != nil {
		for _, site := range o.sites {
			_ = site.Listener.Close()
		}
		o.sites, o.err = nil, fmt.Errorf("%s: %w", setting, err)
		return
	}
	o.sites = append(o.sites, Site{l, handler})
	o.log.Info("Listening", setting, l.Addr().String())
}

// Site serves the API on a listener from elsewhere, with the certificate if it is to be secure.
func (s *Server) Site(l net.Listener, secure bool) (Site, error) {
	if l = newLobby(l, s.log); secure {
		settings, err := s.tlsConfig()
		if err != nil {
			return Site{}, err
		}
		l = tls.NewListener(l, settings)
	}
	return Site{l, s}, nil
}

// tlsConfig offers no HTTP/2: a stream is cheap only if it can take over its connection.
func (s *Server) tlsConfig() (*tls.Config, error) {
	_, err := s.certificate.get(nil)
	return &tls.Config{GetCertificate: s.certificate.get, NextProtos: []string{"http/1.1"}}, err
}

func (o *opener) tcp(address string, secure *tls.Config) func() (net.Listener, error) {
	return func() (net.Listener, error) {
		// Streams have their own keepalive; TCP's would wake phones' radios on top.
		l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", address)
		if err != nil {
			return nil, err
		}
		if l = newLobby(l, o.log); secure != nil {
			l = tls.NewListener(l, secure)
		}
		return l, nil
	}
}

func (s *Server) warnIfOpen(addr net.Addr) {
	tcp, ok := addr.(*net.TCPAddr)
	if ok && s.config.Private.Public != config.ReachPushes && !tcp.IP.IsLoopback() && !tcp.IP.IsPrivate() && s.access.Snapshot().Default() != acl.Deny {
		s.log.Warn("This server is OPEN on a public address: anyone who reaches it can use any topic. "+
			"To close it, set auth-file and auth-default-access: deny-all", "default-access", s.access.Snapshot().Default().String())
	}
}

// profiler leaves out the command line, which can hold secrets.
func profiler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

// Serve answers on the sites until ctx is done or one fails. It then gives the
// requests under way a few seconds to finish. Streams stay open until Close.
func Serve(ctx context.Context, sites []Site, logger *slog.Logger) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { <-ctx.Done(); return nil }) // there may be no site
	for _, site := range sites {
		server := &http.Server{
			Handler:           site.Handler,
			ReadHeaderTimeout: headerTimeout,
			ReadTimeout:       requestTimeout,
			WriteTimeout:      requestTimeout,
			IdleTimeout:       idleTimeout,
			MaxHeaderBytes:    maxHeaderBytes,
			ErrorLog:          log.New(&httpErrors{logging.Warnings{Log: logger}}, "", 0),
		}
		followGuests(server)
		group.Go(func() error {
			if err := server.Serve(site.Listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
		group.Go(func() error {
			<-ctx.Done()
			grace, cancel := context.WithTimeout(context.Background(), stopTimeout)
			defer cancel()
			if server.Shutdown(grace) != nil {
				return server.Close()
			}
			return nil
		})
	}
	return group.Wait()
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
