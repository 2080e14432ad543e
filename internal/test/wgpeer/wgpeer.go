// Package wgpeer is a phone's end of the tunnel inside the process, for tests
// and the benchmark. It is set up from a device's file, as a WireGuard app is.
package wgpeer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.zx2c4.com/wireguard/device"
	"golang.zx2c4.com/wireguard/tun/netstack"

	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/sys/wgsocket"
)

// A Peer is connected to a server on loopback.
type Peer struct {
	device *device.Device
	stack  *netstack.Net
}

// Up starts the peer that a device's file describes.
func Up(file string) (*Peer, error) {
	value := func(key string) string {
		_, rest, _ := strings.Cut(file, "\n"+key+" = ")
		line, _, _ := strings.Cut(rest, "\n")
		return line
	}
	private, privateErr := wgkey.ParsePrivate(value("PrivateKey"))
	server, serverErr := wgkey.ParsePublic(value("PublicKey"))
	address, addressErr := netip.ParsePrefix(value("Address"))
	mtu, mtuErr := strconv.Atoi(value("MTU"))
	if err := errors.Join(privateErr, serverErr, addressErr, mtuErr); err != nil {
		return nil, err
	}
	nic, stack, err := netstack.CreateNetTUN([]netip.Addr{address.Addr()}, nil, mtu)
	if err != nil {
		return nil, err
	}
	p := &Peer{device.NewDevice(nic, wgsocket.New("127.0.0.1:0"), device.NewLogger(device.LogLevelSilent, "")), stack}
	err = p.device.IpcSet(fmt.Sprintf("private_key=%x\npublic_key=%x\nendpoint=%s\nallowed_ip=%s\npersistent_keepalive_interval=%s\n",
		private.Bytes(), server[:], value("Endpoint"), strings.ReplaceAll(value("AllowedIPs"), ", ", "\nallowed_ip="), value("PersistentKeepalive")))
	if err = errors.Join(err, p.device.Up()); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// DialContext connects through the tunnel, to an IP address and port.
func (p *Peer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return p.stack.DialContext(ctx, network, address)
}

// Vanish stops all traffic without a word, as when a phone loses its network.
func (p *Peer) Vanish() { p.device.RemoveAllPeers() }

// Close frees the peer.
func (p *Peer) Close() { p.device.Close() }
