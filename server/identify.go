package server

import (
	"net/http"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/server/internal/api"
)

// identify works out who a request is from. Nothing is remembered about the
// address: the next request from it may be someone else's.
func (s *Server) identify(r *api.Request) error {
	var caller acl.Caller
	if credentials, given := r.Credentials(); given {
		var err error
		if caller, err = s.access.Login(credentials, s.budgets.Network(r.Address)); err != nil {
			return err
		}
	}
	r.Visitor = s.budgets.Visitor(caller.On(r.Device), r.Address)
	return nil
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
