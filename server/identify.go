package server

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/server/internal/api"
)

// enter refuses a request that may not reach its route, and identifies the others.
func (s *Server) enter(route *api.Route, r *api.Request) error {
	switch outside := r.Reach < cmp.Or(route.Reach, config.ReachAll); {
	case outside && route.Devices && s.config.Private.Devices:
		return s.identifyDevice(r)
	case outside:
		return api.ErrOutside
	case route.Public:
		return nil
	}
	return s.identify(r)
}

// identifyDevice is identify for a reader outside. Only what has the form of a token is
// looked up, so no password can be tried from there, and no user's name found out.
func (s *Server) identifyDevice(r *api.Request) error {
	credentials, _ := r.Credentials()
	token, err := acl.ParseToken(cmp.Or(string(credentials.Token), credentials.Password))
	if err != nil {
		return api.ErrOutside
	}
	caller, err := s.access.Login(acl.Credentials{Token: token}, s.budgets.Network(r.Address))
	switch {
	case err != nil:
		return err
	case caller.User().Device == nil:
		return api.ErrOutside
	case credentials.User != "" && credentials.User != caller.Name():
		return acl.ErrLogin
	}
	r.Visitor = s.budgets.Visitor(caller, r.Address)
	return nil
}

// identify works out who a request is from. Nothing is remembered about the
// address: the next request from it may be someone else's.
func (s *Server) identify(r *api.Request) error {
	var caller acl.Caller
	if credentials, given := r.Credentials(); given {
		var err error
		if caller, err = s.access.As(r.Actor()).Login(credentials, s.budgets.Network(r.Address)); err != nil {
			return err
		}
	}
	r.Visitor = s.budgets.Visitor(caller.On(r.Device), r.Address)
	return nil
}

// onSocket marks the context of a request that came over the socket for commands.
type onSocket struct{}

// WithOperations returns what the socket for commands serves: the admin operations, and the API
// as to a client that is inside. So "tacet publish" works on a server that outsiders cannot publish to.
func (s *Server) WithOperations(operations http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v1/admin/") {
			operations.ServeHTTP(w, r)
			return
		}
		s.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), onSocket{}, true)))
	})
}

// A tunnelAddr is the local address of a connection that came through the tunnel.
type tunnelAddr interface{ Peer() string }

// locate works out where a request is from, and so how far it may reach. Inside
// the tunnel the device is known, and headers are not believed.
func (s *Server) locate(r *api.Request) {
	if addr, ok := r.Context().Value(http.LocalAddrContextKey).(tunnelAddr); ok {
		r.Address, r.Device, r.Reach = peerAddress(r.Request), addr.Peer(), config.ReachAll
		return
	}
	if r.Context().Value(onSocket{}) != nil {
		r.Address, r.Reach = peerAddress(r.Request), config.ReachAll
		return
	}
	proxy, private := s.config.Proxy, &s.config.Private
	r.Address, r.Reach = peerAddress(r.Request), private.Public
	// ntfy believes a forwarding header from anyone. Where it would open a door,
	// only a trusted proxy is believed, and it must name its client.
	if guarded := len(private.Networks) > 0; proxy.Behind && (!guarded || r.Address.IsUnspecified() || proxy.Trusted.Contains(r.Address)) {
		forwarded := api.ForwardedAddress(r.Header, proxy)
		if !forwarded.IsValid() {
			return
		}
		r.Address = forwarded
	}
	if private.Networks.Contains(r.Address) {
		r.Reach = config.ReachAll
	}
}

func peerAddress(r *http.Request) netip.Addr {
	if peer := ipaddr.Of(r.RemoteAddr); peer.IsValid() {
		return peer
	}
	return netip.IPv4Unspecified() // a Unix socket
}
