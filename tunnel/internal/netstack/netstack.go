// Package netstack joins gVisor's TCP to WireGuard. The package of that name in wireguard-go
// does the same, but needs a large goroutine stack for each peer, and another for each
// connection. With this one an idle phone in the tunnel needs neither.
package netstack

import (
	"errors"
	"net/netip"
	"os"
	"sync"

	"golang.zx2c4.com/wireguard/tun"
	"gvisor.dev/gvisor/pkg/buffer"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/header"
	"gvisor.dev/gvisor/pkg/tcpip/link/channel"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv6"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
)

const (
	nic         = 1
	queueLength = 64 // packets each way; then the senders wait their turns
)

// A Stack is a host with one network card, which WireGuard uses as its tun.Device.
type Stack struct {
	stack     *stack.Stack
	card      *card
	arriving  chan *buffer.View
	events    chan tun.Event
	receiving sync.WaitGroup
}

// A card has a sender wait for room in its queue. gVisor's own would drop the packet.
type card struct {
	*channel.Endpoint
	leaving chan *buffer.View
	closed  chan struct{}
}

func (c *card) WritePackets(packets stack.PacketBufferList) (int, tcpip.Error) {
	for i, packet := range packets.AsSlice() {
		select {
		case c.leaving <- packet.ToView():
		case <-c.closed:
			return i, new(tcpip.ErrClosedForSend)
		}
	}
	return packets.Len(), nil
}

// New returns a host with these addresses. WireGuard closes it.
func New(addresses []netip.Addr, mtu int) (*Stack, error) {
	s := &Stack{
		stack: stack.New(stack.Options{
			NetworkProtocols:   []stack.NetworkProtocolFactory{ipv4.NewProtocol, ipv6.NewProtocol},
			TransportProtocols: []stack.TransportProtocolFactory{tcp.NewProtocol},
			HandleLocal:        true,
		}),
		card:     &card{channel.New(0, uint32(mtu), ""), make(chan *buffer.View, queueLength), make(chan struct{})},
		arriving: make(chan *buffer.View, queueLength),
		events:   make(chan tun.Event),
	}
	err := errors.Join(
		asError(s.stack.SetTransportProtocolOption(tcp.ProtocolNumber, new(tcpip.TCPSACKEnabled(true)))),
		asError(s.stack.CreateNIC(nic, s.card)))
	for _, address := range addresses {
		own := tcpip.ProtocolAddress{Protocol: protocol(address.Is4()), AddressWithPrefix: tcpip.AddrFromSlice(address.AsSlice()).WithPrefix()}
		err = errors.Join(err, asError(s.stack.AddProtocolAddress(nic, own, stack.AddressProperties{})))
	}
	if err != nil {
		s.stack.Destroy()
		return nil, err
	}
	s.stack.SetRouteTable([]tcpip.Route{{Destination: header.IPv4EmptySubnet, NIC: nic}, {Destination: header.IPv6EmptySubnet, NIC: nic}})
	s.receiving.Go(s.receive)
	return s, nil
}

func protocol(is4 bool) tcpip.NetworkProtocolNumber {
	if is4 {
		return ipv4.ProtocolNumber
	}
	return ipv6.ProtocolNumber
}

func asError(err tcpip.Error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.String())
}

// receive does the deep work of TCP for all peers, on one goroutine's stack.
func (s *Stack) receive() {
	for {
		select {
		case data := <-s.arriving:
			kind := protocol(header.IPVersion(data.AsSlice()) == header.IPv4Version)
			packet := stack.NewPacketBuffer(stack.PacketBufferOptions{Payload: buffer.MakeWithView(data)})
			s.card.InjectInbound(kind, packet)
			packet.DecRef()
		case <-s.card.closed:
			return
		}
	}
}

// Write takes packets that have come out of the tunnel.
func (s *Stack) Write(packets [][]byte, offset int) (int, error) {
	for i, packet := range packets {
		select {
		case s.arriving <- buffer.NewViewWithData(packet[offset:]):
		case <-s.card.closed:
			return i, os.ErrClosed
		}
	}
	return len(packets), nil
}

// Read returns the next packet that is to go into the tunnel.
func (s *Stack) Read(packets [][]byte, sizes []int, offset int) (int, error) {
	select {
	case data := <-s.card.leaving:
		sizes[0] = copy(packets[0][offset:], data.AsSlice())
		data.Release()
		return 1, nil
	case <-s.card.closed:
		return 0, os.ErrClosed
	}
}

// Close ends every connection without a word to its peer.
func (s *Stack) Close() error {
	close(s.card.closed)
	close(s.events)
	s.receiving.Wait()
	s.stack.Destroy()
	return nil
}

// MTU implements tun.Device.
func (s *Stack) MTU() (int, error) { return int(s.card.MTU()), nil }

// Events has none to report.
func (s *Stack) Events() <-chan tun.Event { return s.events }

// Name implements tun.Device.
func (*Stack) Name() (string, error) { return "tacet", nil }

// File returns nil, since the kernel has no part in this.
func (*Stack) File() *os.File { return nil }

// BatchSize implements tun.Device.
func (*Stack) BatchSize() int { return 1 }
