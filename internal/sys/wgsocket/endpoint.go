package wgsocket

import (
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
	"golang.zx2c4.com/wireguard/conn"
)

// An endpoint is a peer's address, with the local one that it wrote to. An answer
// from any other would be dropped by the peer's NAT, or make the peer roam there.
type endpoint struct {
	conn.StdNetEndpoint
	local net.IP // nil if the system does not tell
}

// askForDestinations has the system say where each packet was sent, if it can,
// and returns a buffer for that. One socket may serve both families.
func askForDestinations(udp *net.UDPConn) (control []byte) {
	_ = ipv4.NewPacketConn(udp).SetControlMessage(ipv4.FlagDst, true)
	_ = ipv6.NewPacketConn(udp).SetControlMessage(ipv6.FlagDst, true)
	return append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)
}

func newEndpoint(peer netip.AddrPort, control []byte) *endpoint {
	e := new(endpoint)
	e.AddrPort = netip.AddrPortFrom(peer.Addr().Unmap(), peer.Port())
	if v4 := new(ipv4.ControlMessage); e.Addr().Is4() && v4.Parse(control) == nil {
		e.local = v4.Dst
	} else if v6 := new(ipv6.ControlMessage); v6.Parse(control) == nil {
		e.local = v6.Dst
	}
	return e
}

// source returns the control message that sends from the local address, or nil.
func (e *endpoint) source() []byte {
	if e.Addr().Is4() {
		return (&ipv4.ControlMessage{Src: e.local}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: e.local}).Marshal()
}

// DstToString includes the local address, so that ParseEndpoint can restore both.
func (e *endpoint) DstToString() string {
	if e.local == nil {
		return e.String()
	}
	return e.String() + "@" + e.local.String()
}

func (*socket) ParseEndpoint(text string) (conn.Endpoint, error) {
	peer, local, _ := strings.Cut(text, "@")
	address, err := netip.ParseAddrPort(peer)
	e := newEndpoint(address, nil)
	e.local = net.ParseIP(local)
	return e, err
}
