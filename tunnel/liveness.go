package tunnel

import (
	"context"
	"net/netip"
	"sync/atomic"
	"time"

	"golang.zx2c4.com/wireguard/tun"
)

// The stack has no TCP keepalive, and writes to a lost peer succeed into its
// buffer. But a live peer acknowledges every write, and streams write keepalives.
// So a peer is lost once it has sent nothing for a minute after a write.
const (
	checkInterval = 10 * time.Second
	lostAfter     = 6 // checks
)

// A watchedNIC notes which peer each arriving packet is from.
type watchedNIC struct {
	tun.Device
	peers *atomic.Pointer[peerTable]
}

func (n *watchedNIC) Write(packets [][]byte, offset int) (int, error) {
	for _, packet := range packets {
		if p := n.peers.Load().Get(source(packet[offset:])); p != nil {
			p.heard.Store(time.Now().Unix())
			p.unanswered.Store(0)
		}
	}
	return n.Device.Write(packets, offset)
}

// source reads a packet whose header WireGuard has checked.
func source(packet []byte) netip.Addr {
	if packet[0]>>4 == 4 {
		return netip.AddrFrom4([4]byte(packet[12:]))
	}
	return netip.AddrFrom16([16]byte(packet[8:]))
}

func (t *Tunnel) dropLostPeers(ctx context.Context) {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			t.checkPeers()
		}
	}
}

func (t *Tunnel) checkPeers() {
	for p := range t.peers.Load().Values() {
		if checks := p.unanswered.Load(); checks > lostAfter {
			p.unanswered.Store(0)
			p.closeAll(false)
		} else if checks > 0 {
			p.unanswered.CompareAndSwap(checks, checks+1)
		}
	}
}
