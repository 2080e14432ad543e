// Package wgsocket is WireGuard's UDP socket on one address. The library's own
// listens on every interface, and keeps 128 buffers of 64 KiB for each address family.
package wgsocket

import (
	"net"
	"sync/atomic"

	"golang.zx2c4.com/wireguard/conn"

	"github.com/tacet-push/tacet/internal/sys/listen"
)

// receiveBuffer holds the handshakes of many phones that return at once.
const receiveBuffer = 4 << 20

type socket struct {
	address string
	udp     atomic.Pointer[net.UDPConn] // nil while closed
}

// New returns a socket that binds a host and port when its device comes up.
func New(address string) conn.Bind { return &socket{address: address} }

func (s *socket) Open(uint16) ([]conn.ReceiveFunc, uint16, error) {
	opened, err := listen.UDP(s.address)
	if err != nil {
		return nil, 0, err
	}
	udp := opened.(*net.UDPConn)
	_ = udp.SetReadBuffer(receiveBuffer) // the system may allow less
	control := askForDestinations(udp)
	s.udp.Store(udp)
	receive := func(packets [][]byte, sizes []int, from []conn.Endpoint) (int, error) {
		n, controlSize, _, sender, err := udp.ReadMsgUDPAddrPort(packets[0], control)
		if err != nil {
			return 0, err
		}
		sizes[0], from[0] = n, newEndpoint(sender, control[:controlSize])
		return 1, nil
	}
	return []conn.ReceiveFunc{receive}, udp.LocalAddr().(*net.UDPAddr).AddrPort().Port(), nil
}

func (s *socket) Send(packets [][]byte, to conn.Endpoint) error {
	udp := s.udp.Load()
	if udp == nil {
		return net.ErrClosed
	}
	peer := to.(*endpoint)
	source := peer.source()
	for _, packet := range packets {
		_, _, err := udp.WriteMsgUDPAddrPort(packet, source, peer.AddrPort)
		if err != nil && source != nil { // the machine may have lost that address
			_, err = udp.WriteToUDPAddrPort(packet, peer.AddrPort)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *socket) Close() error {
	if udp := s.udp.Swap(nil); udp != nil {
		return udp.Close()
	}
	return nil
}

func (*socket) SetMark(uint32) error { return nil }
func (*socket) BatchSize() int       { return 1 }
