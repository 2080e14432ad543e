// Package ipaddr gives a client's address one spelling, and says which addresses
// count as one client.
package ipaddr

import (
	"net/netip"
	"slices"
)

// Of returns the address in a peer's "host:port", or the zero one.
func Of(hostAndPort string) netip.Addr {
	peer, _ := netip.ParseAddrPort(hostAndPort)
	return Plain(peer.Addr())
}

// Plain drops the zone and the IPv6 form of an IPv4 address, with which no range would match.
func Plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

// Ranges contain what any one of them contains.
type Ranges []netip.Prefix

// Contains takes a plain address.
func (r Ranges) Contains(addr netip.Addr) bool {
	return slices.ContainsFunc(r, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// A Grouping is the number of leading bits that tell clients apart.
type Grouping struct{ IPv4, IPv6 int }

// Usual allows for a household's having a whole IPv6 /64.
var Usual = Grouping{32, 64}

// Network returns the addresses that count as the same client. It is zero for the zero address.
func (g Grouping) Network(addr netip.Addr) netip.Prefix {
	bits := g.IPv6
	if addr.Is4() {
		bits = g.IPv4
	}
	network, _ := addr.Prefix(bits) // the bits fit
	return network
}
