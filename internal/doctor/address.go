package doctor

import (
	"context"
	"net/netip"
	"strings"
)

// deniedRanges are the default deny-list of both Synapse and Tuwunel.
var deniedRanges = strings.Fields(`
	127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 169.254.0.0/16 192.0.0.0/24
	192.88.99.0/24 198.18.0.0/15 192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4
	::1/128 fe80::/10 fc00::/7 fec0::/10 ff00::/8 2001:db8::/32`)

func (e *exam) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return []netip.Addr{addr.Unmap()}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.Patience)
	defer cancel()
	found, err := e.Resolve(ctx, "ip", host)
	var addresses []netip.Addr
	for _, addr := range found {
		addresses = append(addresses, addr.Unmap())
	}
	return addresses, err
}

// checkName reports whether base-url has addresses.
func (e *exam) checkName(ctx context.Context) bool {
	base := e.Settings.BaseURL
	if base.IsZero() {
		e.note(aboutBaseURL, Fault, "base-url is not set, so every Matrix push is refused").
			cure("set base-url to the URL under which phones and the homeserver know this server")
		return false
	}
	var err error
	if e.addresses, err = e.resolve(ctx, base.Host()); err != nil {
		e.note(aboutBaseURL, Fault, "%s does not resolve: %v", base.Host(), err).cure("add a DNS record for it, or correct base-url")
	}
	return err == nil
}

// checkPrivateAddress only warns, since the homeserver's settings are not known here.
func (e *exam) checkPrivateAddress() {
	for _, addr := range e.addresses {
		for _, denied := range deniedRanges {
			if netip.MustParsePrefix(denied).Contains(addr.WithZone("")) {
				e.note(aboutHomeserver, Warning, "by default Synapse and Tuwunel refuse to push to %s, though an app's test push arrives", addr).
					cure("in Synapse add %s to ip_range_whitelist; in Tuwunel narrow %s in ip_range_denylist", netip.PrefixFrom(addr, addr.BitLen()), denied)
			}
		}
	}
	if len(e.addresses) > 0 {
		e.passUnlessNoted(aboutHomeserver, "base-url has a public address, which Synapse and Tuwunel will call")
	}
}
