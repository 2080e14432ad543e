package wgsocket

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"golang.zx2c4.com/wireguard/conn"

	"github.com/tacet-push/tacet/internal/must"
)

// On Linux all of 127.0.0.0/8 is local, and left to itself the system answers from 127.0.0.1.
func TestAnAnswerComesFromTheAddressThatWasCalled(t *testing.T) {
	for _, c := range []struct {
		name, phone, called, want string
		lost                      net.IP
	}{
		{name: "a second address", phone: "127.0.0.1:0", called: "127.0.0.2", want: "127.0.0.2"},
		{name: "IPv6", phone: "[::1]:0", called: "::1", want: "::1"},
		{name: "an address that is gone", phone: "127.0.0.1:0", called: "127.0.0.2", want: "127.0.0.1", lost: net.IPv4(192, 0, 2, 1)},
	} {
		t.Run(c.name, func(t *testing.T) {
			phone, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(c.phone)))
			if err != nil {
				t.Skip(err)
			}
			defer phone.Close()
			must.Succeed(t, phone.SetDeadline(time.Now().Add(time.Minute)))
			server := New(":0")
			receive, port, err := server.Open(0)
			must.Succeed(t, err)
			defer server.Close()

			packets, from := [][]byte{[]byte("hello")}, make([]conn.Endpoint, 1)
			_, err = phone.WriteToUDPAddrPort(packets[0], netip.AddrPortFrom(netip.MustParseAddr(c.called), port))
			must.Succeed(t, err)
			_, err = receive[0](packets, make([]int, 1), from)
			must.Succeed(t, err)
			if peer := from[0].(*endpoint); peer.local.String() != c.called {
				t.Errorf("the packet is said to be for %s", peer.local)
			} else if c.lost != nil {
				peer.local = c.lost
			}
			must.Succeed(t, server.Send(packets, from[0]))
			if _, sender, err := phone.ReadFromUDPAddrPort(packets[0]); err != nil || sender.Addr().String() != c.want {
				t.Errorf("the answer came from %s, want %s: %v", sender, c.want, err)
			}
		})
	}
}
