package tunnel

import (
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/internal/cowmap"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
)

// closeGrace is the time for the ends of a removed peer's connections to be sent.
const closeGrace = 100 * time.Millisecond

// A Peer is a device that may connect, from its one address inside the tunnel.
type Peer struct {
	Name    string
	Key     wgkey.Public
	Address netip.Addr
}

// WireGuard lets a packet through only from its key's own address, so the
// address tells whose a connection is. A table is never changed.
type peerTable = cowmap.Map[netip.Addr, *peer]

type peer struct {
	Peer
	heard      atomic.Int64 // when its last packet came, in Unix seconds
	unanswered atomic.Int32 // checks since the first write that nothing has followed; 0 for none

	mu      sync.Mutex
	conns   map[*peerConn]struct{}
	removed bool
}

// SetPeers makes these the peers. Any other's connections are closed when it returns.
func (t *Tunnel) SetPeers(wanted []Peer) error {
	t.changing.Lock()
	defer t.changing.Unlock()
	stays := make(map[Peer]bool, len(wanted))
	for _, p := range wanted {
		stays[p] = true
	}
	var gone []Peer
	for p := range t.peers.Load().Values() {
		if !stays[p.Peer] {
			gone = append(gone, p.Peer)
		}
	}
	return t.change(gone, wanted)
}

// ChangePeers is SetPeers for a caller that knows which peers go and which come.
func (t *Tunnel) ChangePeers(gone, added []Peer) error {
	t.changing.Lock()
	defer t.changing.Unlock()
	return t.change(gone, added)
}

func (t *Tunnel) change(gone, added []Peer) error {
	table := t.peers.Load().Clone()
	var removals, additions strings.Builder
	for _, p := range gone {
		if old := table.Get(p.Address); old != nil && old.Peer == p {
			table.Delete(p.Address)
			old.closeAll(true)
			fmt.Fprintf(&removals, "public_key=%x\nremove=true\n", p.Key[:])
		}
	}
	for _, p := range added {
		if table.Get(p.Address) == nil {
			table.Set(p.Address, &peer{Peer: p})
			fmt.Fprintf(&additions, "public_key=%x\nreplace_allowed_ips=true\nallowed_ip=%s/%d\n", p.Key[:], p.Address, p.Address.BitLen())
		}
	}
	// Wait even if no connection is left, since the server may have just closed a revoked stream.
	if removals.Len() > 0 {
		time.Sleep(closeGrace)
	}
	// The order matters: an address that passes to a new key must never belong to both keys at once.
	if err := t.device.IpcSet(removals.String()); err != nil {
		return err
	}
	t.peers.Store(&table)
	return t.device.IpcSet(additions.String())
}

func (p *peer) closeAll(forGood bool) {
	p.mu.Lock()
	conns := p.conns
	p.conns, p.removed = nil, p.removed || forGood
	p.mu.Unlock()
	for c := range conns {
		_ = c.Conn.Close()
	}
}

// LastHeard returns when each peer, by name, last sent something into the
// tunnel: the zero time if it has not since the server started.
func (t *Tunnel) LastHeard() map[string]time.Time {
	all := make(map[string]time.Time)
	for p := range t.peers.Load().Values() {
		all[p.Name] = time.Time{}
		if heard := p.heard.Load(); heard != 0 {
			all[p.Name] = time.Unix(heard, 0)
		}
	}
	return all
}
