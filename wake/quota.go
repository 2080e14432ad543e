package wake

import (
	"net/netip"

	"github.com/tacet-push/tacet/internal/bucket"
	"github.com/tacet-push/tacet/internal/ipaddr"
)

// An addressQuota counts by IPv4 address or IPv6 /64.
type addressQuota struct {
	buckets *bucket.Table
	exempt  ipaddr.Ranges
}

func newAddressQuota(r bucket.Rate, exempt ipaddr.Ranges) addressQuota {
	return addressQuota{bucket.NewTable(r), exempt}
}

func (q addressQuota) allows(addr netip.Addr) bool {
	return q.exempt.Contains(addr) || q.buckets.Allow(bucket.KeyOf(ipaddr.Usual.Network(addr)))
}
