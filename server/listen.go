package server

import (
	"fmt"
	"net"
	"net/http"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/certificate"
	"github.com/tacet-push/tacet/internal/sys/listen"
	"github.com/tacet-push/tacet/server/site"
)

// Listen adds every listener for the API.
func (s *Server) Listen(sites *site.Set) (err error) {
	c, others := s.config.Listen, len(sites.Addresses())
	source, handler := s.secure, http.Handler(s)
	if source == nil && len(c.HTTPS) > 0 {
		if source, err = certificate.FromFiles(c.CertFile, c.KeyFile, s.log); err != nil {
			return fmt.Errorf("listen-https: %w", err)
		}
	}
	if source != nil {
		handler = source.Challenges(s)
	}
	for _, address := range c.HTTP {
		if err := sites.Listen("listen-http", address, nil, handler); err != nil {
			return err
		}
	}
	for _, address := range c.HTTPS {
		if err := sites.Listen("listen-https", address, source.TLSConfig(), handler); err != nil {
			return err
		}
	}
	if c.Unix != "" {
		l, err := listen.Unix(c.Unix, c.UnixMode)
		if err != nil {
			return fmt.Errorf("listen-unix: %w", err)
		}
		sites.Guard(l, nil, handler)
		s.log.Info("Listening", "listen-unix", c.Unix)
	}
	for _, addr := range sites.Addresses()[others:] {
		s.warnIfOpen(addr)
	}
	return nil
}

func (s *Server) warnIfOpen(addr net.Addr) {
	tcp, ok := addr.(*net.TCPAddr)
	if ok && s.config.Private.Public != config.ReachPushes && !tcp.IP.IsLoopback() && !tcp.IP.IsPrivate() && s.access.Snapshot().Default() != acl.Deny {
		s.log.Warn("This server is OPEN on a public address: anyone who reaches it can use any topic. "+
			"To close it, set auth-file and auth-default-access: deny-all", "default-access", s.access.Snapshot().Default().String())
	}
}
