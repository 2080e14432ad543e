package acl

import (
	"net/netip"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// A Network is a hash of the range of addresses that counts as one client.
type Network ratelimit.Key

// of returns the key of one user name at this network.
func (n Network) of(name string) ratelimit.Key {
	type visitor struct {
		Network
		string
	}
	return ratelimit.KeyOf(visitor{n, name})
}

// Network groups an address as the limits say.
func (b *Budgets) Network(addr netip.Addr) Network {
	return Network(ratelimit.KeyOf(b.limits.Load().Grouping.Network(addr)))
}

// A Visitor is who pays for a request: one user, or nobody, at one network.
// So clients that share an address but not a login never affect each other.
// A user with a tier is one visitor at all networks.
type Visitor struct {
	Caller
	key    ratelimit.Key
	exempt bool
}

// Visitor returns who pays for what a caller does from an address.
func (b *Budgets) Visitor(c Caller, addr netip.Addr) Visitor {
	name := Everyone
	if c.user != nil {
		name = c.user.account()
	}
	var at Network
	if c.tier() == nil {
		at = b.Network(addr)
	}
	return Visitor{
		Caller: c,
		key:    at.of(name),
		exempt: b.limits.Load().Exempt.Contains(addr),
	}
}

// Sender returns a short hash of the visitor's account, which is 0 only if it is exempt.
func (v Visitor) Sender() uint16 {
	if v.exempt {
		return 0
	}
	return max(1, uint16(v.account()))
}

// account is the same for all of a user's tokens and addresses. Without one, the network stands in.
func (v Visitor) account() ratelimit.Key {
	if v.user == nil {
		return v.key
	}
	return ratelimit.KeyOf(v.user.account())
}

// credential tells an account's tokens apart.
func (v Visitor) credential() ratelimit.Key {
	if v.token == nil {
		return v.account()
	}
	return ratelimit.KeyOf(v.token.Hash)
}
