package config

import (
	"errors"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tacet-push/tacet/internal/ipaddr"
)

// A Reach is how much a client may ask for. Each includes those before it.
type Reach uint8

// The values of public-access.
const (
	ReachUnset   Reach = iota
	ReachPushes        // pushes to endpoints, and discovery
	ReachPublish       // any publishing
	ReachAll           // reading and administration too
)

// Private says who counts as inside, and what is left for everyone else.
type Private struct {
	Networks ipaddr.Ranges
	Public   Reach
	Devices  bool // may read from outside, with their own tokens
}

// DevicesReadOutside reports whether a phone needs no tunnel and no VPN.
func (p *Private) DevicesReadOutside() bool { return p.Devices || p.Public == ReachAll }

// Tunnel is the WireGuard endpoint, which runs if Listen is set.
type Tunnel struct {
	Listen, Endpoint string
	Address          netip.Addr
	Network          netip.Prefix // the devices' addresses
	MTU              int
	Forwards         []Forward
}

// PrivateAddress is the server's second address inside the tunnel. Routing it takes
// nothing away from a laptop, while Address is often that of SSH and the homeserver too.
func (t *Tunnel) PrivateAddress() netip.Addr {
	address := netip.MustParseAddr("10.212.0.1")
	if t.Address.Is6() {
		address = netip.MustParseAddr("fd74:6163:6573::1")
	}
	if t.Network.Contains(address) {
		return t.Network.Addr() // which no device is given
	}
	return address
}

// A Forward passes one port of the tunnel to a fixed host and port.
type Forward struct {
	Port   uint16
	Target string
}

func parseReach(text string) (Reach, error) {
	switch strings.ToLower(text) {
	case "pushes":
		return ReachPushes, nil
	case "publish":
		return ReachPublish, nil
	case "all":
		return ReachAll, nil
	}
	return ReachUnset, errors.New("the choices are pushes, publish and all")
}

func parseForward(text string) (Forward, error) {
	first, target, _ := strings.Cut(text, ":")
	port, err := strconv.ParseUint(first, 10, 16)
	if _, targetErr := parseRemoteAddress(target); err != nil || port == 0 || targetErr != nil {
		return Forward{}, errors.New(`write the tunnel's port, then the host and port behind it, like "8448:127.0.0.1:8448"`)
	}
	return Forward{uint16(port), target}, nil
}

func parseRemoteAddress(text string) (string, error) {
	if address, err := parseListenAddress(text); err != nil || address == "" || address[0] == ':' {
		return "", errors.New(`not an address; write a host and a port, like "example.org:51820"`)
	}
	return text, nil
}

func parseTunnelAddress(text string) (netip.Addr, error) {
	addr, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err != nil || !addr.IsGlobalUnicast() {
		return netip.Addr{}, errors.New("write the one IP address that base-url leads phones to; it cannot be a loopback address")
	}
	return addr.Unmap(), nil
}

func parseDeviceNetwork(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if err != nil || !network.Addr().IsGlobalUnicast() || network.Bits() > network.Addr().BitLen()-2 {
		return netip.Prefix{}, errors.New("write a range of four addresses or more, like 10.213.0.0/16")
	}
	return network.Masked(), nil
}

func parseMTU(text string) (int, error) {
	mtu, err := strconv.Atoi(text)
	if err != nil || mtu < 576 || mtu > 9000 {
		return 0, errors.New("write a number of bytes from 576 to 9000")
	}
	return mtu, nil
}

// checkPrivate fails closed: naming an inside shuts readers on the outside out.
func (d *draft) checkPrivate() {
	networks := d.valueOf("private-networks")
	hasInside := !networks.isEmpty() || d.Tunnel.Listen != "" || d.Private.Devices
	switch {
	case d.Private.Public == ReachUnset && hasInside:
		d.Private.Public = ReachPublish
	case d.Private.Public == ReachUnset:
		d.Private.Public = ReachAll
	case d.Private.Public != ReachAll && !hasInside:
		d.valueOf("public-access").fail(errors.New("nobody could read; set public-device-access, private-networks or wireguard-listen too"))
	}
	if d.Private.Devices && d.Private.Public == ReachAll {
		d.valueOf("public-device-access").warn("does nothing, since public-access lets anyone read from outside")
	}
	if !networks.isEmpty() && d.Proxy.Behind && d.valueOf("proxy-trusted-hosts").isEmpty() && d.Listen.Unix == "" {
		networks.fail(errors.New("behind a proxy it needs the proxy's address in proxy-trusted-hosts, since anyone can send a forwarding header"))
	}
	if d.Tunnel.Listen != "" && !d.BaseURL.IsZero() {
		d.checkTunnel()
	}
}

func (d *draft) checkTunnel() {
	t, listen := &d.Tunnel, d.valueOf("wireguard-listen")
	if d.valueOf("wireguard-address").isEmpty() {
		var err error
		if t.Address, err = parseTunnelAddress(d.BaseURL.Host()); err != nil {
			listen.fail(errors.New("it needs wireguard-address: the IP address, not on loopback, that base-url leads phones to"))
		}
	}
	if !t.Network.IsValid() {
		t.Network = netip.MustParsePrefix("10.213.0.0/16")
		if t.Address.Is6() {
			t.Network = netip.MustParsePrefix("fd74:6163:6574::/64")
		}
	} else if t.Address.IsValid() && t.Network.Addr().Is4() != t.Address.Is4() {
		d.valueOf("wireguard-network").fail(errors.New("it must be IPv4 or IPv6 as wireguard-address is"))
	}
	if t.Address.Is6() && t.MTU != 0 && t.MTU < 1280 {
		d.valueOf("wireguard-mtu").fail(errors.New("IPv6 needs 1280 or more, and wireguard-address is IPv6"))
	}
	if d.BaseURL.Secure() && !d.has("acme-email") && (d.Listen.CertFile == "" || d.Listen.KeyFile == "") {
		listen.fail(errors.New("base-url is HTTPS, so the tunnel needs its certificate in cert-file and key-file, or acme-email to get one"))
	}
	if len(t.Forwards) > 0 {
		d.valueOf("wireguard-forward").warn("makes every device look like a local client to the host behind it, which must not trust a request for that")
	}
	taken := map[uint16]bool{d.BaseURL.Port(): true}
	for _, f := range t.Forwards {
		if taken[f.Port] && f.Port != 0 {
			d.valueOf("wireguard-forward").fail(errors.New("a port is listed twice, or is base-url's own"))
		}
		taken[f.Port] = true
	}
}
