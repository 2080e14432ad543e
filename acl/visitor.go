package acl

import (
	"net/netip"
	"slices"
)

// A Network stands for the addresses that count as one client.
type Network key

// of returns the key of one user name at this network.
func (n Network) of(name string) key {
	type visitor struct {
		Network
		string
	}
	return keyOf(visitor{n, name})
}

// Network groups an address as the limits say.
func (b *Budgets) Network(addr netip.Addr) Network {
	bits := b.limits.PrefixBitsIPv6
	if addr.Is4() {
		bits = b.limits.PrefixBitsIPv4
	}
	prefix, _ := addr.Prefix(bits) // the zero prefix for a Unix socket's client
	return Network(keyOf(prefix))
}

// A Visitor is who pays for a request: one user, or nobody, at one network.
// So clients that share an address but not a login never affect each other.
// A user with a tier is one visitor at all networks.
type Visitor struct {
	Caller
	key    key
	exempt bool
}

// Visitor returns who pays for what a caller does from an address.
func (b *Budgets) Visitor(c Caller, addr netip.Addr) Visitor {
	var at Network
	if c.tier() == nil {
		at = b.Network(addr)
	}
	return Visitor{
		Caller: c,
		key:    at.of(c.Name()),
		exempt: slices.ContainsFunc(b.limits.Exempt, func(p netip.Prefix) bool { return p.Contains(addr) }),
	}
}

// Sender returns a short hash of the visitor, which is 0 only if it is exempt.
func (v Visitor) Sender() uint16 {
	if v.exempt {
		return 0
	}
	return max(1, uint16(v.key))
}

// credential is the same from every address. Without one, the network stands in.
func (v Visitor) credential() key {
	switch {
	case v.token != nil:
		return keyOf(v.token.Hash)
	case v.user != nil:
		return keyOf(v.user.Name)
	}
	return v.key
}
