package server

import (
	"net/http"
	"net/netip"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/ipaddr"
)

var errOutside = apiError{code: 40390, text: "forbidden: this is served only inside the private network"}

// A tunnelAddr is the local address of a connection that came through the tunnel.
type tunnelAddr interface{ Peer() string }

// locate works out where a request is from, and so how far it may reach. Inside
// the tunnel the device is known, and headers are not believed.
func (s *Server) locate(r *request) {
	if addr, ok := r.Context().Value(http.LocalAddrContextKey).(tunnelAddr); ok {
		r.address, r.device, r.reach = peerAddress(r.Request), addr.Peer(), config.ReachAll
		return
	}
	proxy, private := s.config.Proxy, &s.config.Private
	r.address, r.reach = peerAddress(r.Request), private.Public
	// ntfy believes a forwarding header from anyone. Where it would open a door,
	// only a trusted proxy is believed, and it must name its client.
	if guarded := len(private.Networks) > 0; proxy.Behind && (!guarded || r.address.IsUnspecified() || proxy.Trusted.Contains(r.address)) {
		forwarded := forwardedAddress(r.Header, proxy)
		if !forwarded.IsValid() {
			return
		}
		r.address = forwarded
	}
	if private.Networks.Contains(r.address) {
		r.reach = config.ReachAll
	}
}

func peerAddress(r *http.Request) netip.Addr {
	if peer := ipaddr.Of(r.RemoteAddr); peer.IsValid() {
		return peer
	}
	return netip.IPv4Unspecified() // a Unix socket
}
