package doctor

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
)

func (e *exam) checkTunnel(ctx context.Context) {
	t := &e.Settings.Tunnel
	if t.Listen == "" || len(e.addresses) == 0 {
		return
	}
	host, _, _ := net.SplitHostPort(t.Endpoint)
	e.checkWayIntoTunnel(strings.EqualFold(host, e.Settings.BaseURL.Host()))
	endpoints, err := e.resolve(ctx, host)
	if err != nil {
		e.note(aboutTunnel, Fault, "wireguard-endpoint does not resolve, so no device can connect: %v", err).cure("add a DNS record for %s, or correct the setting", host)
	}
	if len(t.Forwards) > 0 {
		e.note(aboutTunnel, Warning, "a host behind wireguard-forward sees every device, on any platform, as a local client").
			cure("make sure that it trusts no request for coming from this machine")
	}
	if slices.Contains(endpoints, t.Address) {
		e.passUnlessNoted(aboutTunnel, "files made with --for android or --for laptop work; one made without loops under wg-quick on Linux")
	}
	e.passUnlessNoted(aboutTunnel, "devices can reach wireguard-endpoint, which lies outside the tunnel")
}

// checkWayIntoTunnel compares base-url's addresses with the one that an Android phone routes.
// A laptop finds the tunnel by its hosts file, but calls that address if the endpoint has base-url's name.
func (e *exam) checkWayIntoTunnel(oneName bool) {
	address, private := e.Settings.Tunnel.Address, &e.Settings.Private
	// Android's file drops IPv6, so only another IPv4 address leads round an IPv4 tunnel.
	other := slices.IndexFunc(e.addresses, func(a netip.Addr) bool { return a != address && (a.Is4() || address.Is6()) })
	switch agree, phonesNeedIt := slices.Contains(e.addresses, address), !private.DevicesReadOutside(); {
	case e.addresses[0].IsLoopback():
		e.note(aboutTunnel, Unchecked, "base-url resolves to loopback here, so its address for phones is not known").
			cure("look it up from another machine: it should be %s", address)
	case !agree && phonesNeedIt:
		severity := Fault
		if len(private.Networks) > 0 { // the phones may be in that VPN
			severity = Warning
		}
		e.note(aboutTunnel, severity, "base-url resolves to %s, not to wireguard-address %s, so Android phones go round the tunnel", e.addresses[0], address).
			cure("make the two agree; a new wireguard-address needs new device files")
	case !agree && oneName:
		e.note(aboutTunnel, Warning, "a laptop's file has wireguard-address %s as its endpoint, but base-url resolves to %s", address, e.addresses[0]).
			cure("make the two agree, or set wireguard-endpoint to an IP address")
	case other >= 0 && phonesNeedIt:
		e.note(aboutTunnel, Warning, "base-url also resolves to %s, by which an Android phone would go round the tunnel", e.addresses[other]).
			cure("remove that DNS record")
	}
}
