package server

import (
	"net/http"
	"net/netip"
	"slices"

	"github.com/tacet-push/tacet/config"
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
	if guarded := len(private.Networks) > 0; proxy.Behind && (!guarded || r.address.IsUnspecified() || within(proxy.Trusted, r.address)) {
		forwarded := forwardedAddress(r.Header, proxy)
		if !forwarded.IsValid() {
			return
		}
		r.address = forwarded
	}
	if within(private.Networks, r.address) {
		r.reach = config.ReachAll
	}
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(addr) })
}

func peerAddress(r *http.Request) netip.Addr {
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		return plain(peer.Addr())
	}
	return netip.IPv4Unspecified() // a Unix socket
}
