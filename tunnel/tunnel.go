// Package tunnel is a WireGuard endpoint inside the process, offered as ordinary
// listeners. It needs one UDP port, and no root or kernel module. Nothing is
// routed: a peer reaches the ports that are listened on, and nothing else.
//
// It is not meant for new use outside this module.
package tunnel

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"

	"golang.zx2c4.com/wireguard/device"

	"github.com/tacet-push/tacet/internal/cowmap"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/sys/wgsocket"
	"github.com/tacet-push/tacet/tunnel/internal/netstack"
)

// Options describe the server's end.
type Options struct {
	Listen  string // the UDP address
	Key     wgkey.Private
	Address netip.Addr // inside the tunnel
	Private netip.Addr // a second address there, if it is set
	MTU     int
	Log     *slog.Logger
}

// A Tunnel has no peers until SetPeers is called.
type Tunnel struct {
	device *device.Device
	stack  *netstack.Stack

	stop    context.CancelFunc
	running sync.WaitGroup

	changing sync.Mutex
	peers    atomic.Pointer[peerTable]
}

// Open binds the UDP port. The tunnel must be closed.
func Open(o Options) (*Tunnel, error) {
	addresses := []netip.Addr{o.Address}
	if o.Private.IsValid() && o.Private != o.Address {
		addresses = append(addresses, o.Private)
	}
	stack, err := netstack.New(addresses, o.MTU)
	if err != nil {
		return nil, err
	}
	t := &Tunnel{stack: stack}
	t.peers.Store(new(cowmap.New[netip.Addr, *peer](netip.Addr.Compare)))
	t.device = device.NewDevice(&watchedNIC{stack, &t.peers}, wgsocket.New(o.Listen), quietLogger(o.Log))
	if err = t.device.IpcSet(fmt.Sprintf("private_key=%x\n", o.Key.Bytes())); err == nil {
		err = t.device.Up()
	}
	if err != nil {
		t.device.Close()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	t.stop = stop
	t.running.Go(func() { t.dropLostPeers(ctx) })
	return t, nil
}

// quietLogger passes on the library's wording without its arguments, which are
// peers' keys and addresses.
func quietLogger(log *slog.Logger) *device.Logger {
	return &device.Logger{
		Verbosef: device.DiscardLogf,
		Errorf: func(format string, _ ...any) {
			log.Debug("WireGuard reports a failure", "tag", "tunnel", "kind", format)
		},
	}
}

// Close ends every connection, and tells the peers so if it can.
func (t *Tunnel) Close() error {
	t.stop()
	t.running.Wait()
	err := t.SetPeers(nil)
	t.device.Close()
	return err
}
