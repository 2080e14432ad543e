package wake

import (
	"net/netip"

	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
)

// An addressQuota counts by IPv4 address or IPv6 /64.
type addressQuota struct {
	buckets *ratelimit.Table
	exempt  ipaddr.Ranges
}

func newAddressQuota(r ratelimit.Rate, exempt ipaddr.Ranges) addressQuota {
	return addressQuota{ratelimit.NewTable(r), exempt}
}

func (q addressQuota) allows(addr netip.Addr) bool {
	return q.exempt.Contains(addr) || q.buckets.Allow(ratelimit.KeyOf(ipaddr.Usual.Network(addr)))
}
