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

// Listen opens every listener in the settings, or none.
func (s *Server) Listen() (sites []Site, err error) {
	add := func(setting string, handler http.Handler, open func() (net.Listener, error)) {
		if err != nil {
			return
		}
		l, openErr := open()
		if openErr != nil {
			err = fmt.Errorf("%s: %w", setting, openErr)
			return
		}
		sites = append(sites, Site{l, handler})
		s.log.Info("Listening", setting, l.Addr().String())
		if strings.HasPrefix(setting, "listen-") {
			s.warnIfOpen(l.Addr())
		}
	}
	c := s.config.Listen
	for _, address := range c.HTTP {
		add("listen-http", s, tcp(address, nil))
	}
	for _, address := range c.HTTPS {
		add("listen-https", s, func() (net.Listener, error) {
			secure, err := s.tlsConfig()
			if err != nil {
				return nil, err
			}
			return tcp(address, secure)()
		})
	}
	if c.Unix != "" {
		add("listen-unix", s, func() (net.Listener, error) { return unixsocket.Listen(c.Unix, c.UnixMode) })
	}
	if c.Metrics != "" {
		add("metrics-listen-http", s.metrics.Handler, tcp(c.Metrics, nil))
	}
	if c.Profile != "" {
		add("profile-listen-http", profiler(), tcp(c.Profile, nil))
	}
	if err != nil {
		for _, site := range sites {
			_ = site.Listener.Close()
		}
		return nil, err
	}
	return sites, nil
}

// Site serves the API on a listener from elsewhere, with the certificate if it is to be secure.
func (s *Server) Site(l net.Listener, secure bool) (Site, error) {
	if secure {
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

func tcp(address string, secure *tls.Config) func() (net.Listener, error) {
	return func() (net.Listener, error) {
		// Streams have their own keepalive; TCP's would wake phones' radios on top.
		l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", address)
		if err == nil && secure != nil {
			l = tls.NewListener(l, secure)
		}
		return l, err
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
func (s *Server) Serve(ctx context.Context, sites []Site) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, site := range sites {
		server := &http.Server{
			Handler:           site.Handler,
			ReadHeaderTimeout: headerTimeout,
			ReadTimeout:       requestTimeout,
			WriteTimeout:      requestTimeout,
			IdleTimeout:       idleTimeout,
			MaxHeaderBytes:    maxHeaderBytes,
			ErrorLog:          log.New(httpErrors{s}, "", 0),
		}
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
type httpErrors struct{ *Server }

func (s httpErrors) Write(line []byte) (int, error) {
	switch text := strings.TrimSpace(string(line)); {
	case strings.HasPrefix(text, "http: Accept error"):
		s.warnings.Warn("Connections cannot be accepted", slog.String("error", text))
	case strings.HasPrefix(text, "http: panic"):
		_, stack, _ := strings.Cut(text, "\ngoroutine ")
		s.log.Error("A request panicked; please report this", "stack", stack)
	case strings.HasPrefix(text, "http: TLS handshake error"):
		s.log.Debug("A TLS handshake failed", "tag", "http")
	default:
		s.log.Debug("A connection failed", "tag", "http")
	}
	return len(line), nil
}
