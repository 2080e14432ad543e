//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tacet-push/tacet/internal/test/wgpeer"
)

const (
	tunnelDevices = 2000
	// tunnelAddress exists only inside the tunnel.
	tunnelAddress = "10.213.255.1"
)

var idleTunnel = workload{
	name: "idle-tunnel", servers: []string{"tacet"},
	figures: []figure{{"2,000 idle devices in the tunnel, a WebSocket each: resident memory each", "KiB", atMost(60)}},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		if err := s.enableTunnel(ctx); err != nil {
			return nil, err
		}
		before := s.resident()
		if err := s.addDevices(ctx, tunnelDevices); err != nil {
			return nil, err
		}
		phones := &fleet{size: tunnelDevices, format: "ws"}
		if err := phones.connect(ctx, s); err != nil {
			return nil, err
		}
		if err := s.flood(ctx, upTo(tunnelDevices), roundRobin(tunnelDevices)); err != nil {
			return nil, err
		}
		err := cmp.Or(phones.await(ctx, tunnelDevices), sleep(ctx, keepalive+2*time.Second), phones.intact())
		return []float64{(s.resident() - before) / tunnelDevices}, err
	},
}

// tunnelRestart has the phone try again at once.
var tunnelRestart = workload{
	name: "tunnel-restart", servers: []string{"tacet"},
	figures: []figure{{label: "A device in the tunnel is back after a restart", unit: "s"}},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		phones := &fleet{size: 1, format: "ws"}
		if err := s.enableTunnel(ctx); err != nil {
			return nil, err
		}
		if err := s.addDevices(ctx, 1); err != nil {
			return nil, err
		}
		if err := phones.connect(ctx, s); err != nil {
			return nil, err
		}
		start := time.Now()
		_ = s.process.Process.Signal(syscall.SIGTERM)
		if err := s.process.Wait(); err != nil {
			return nil, err
		}
		if err := s.start(ctx); err != nil {
			return nil, err
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
		if phones.intact() == nil {
			return nil, errors.New("the phone was not told that its stream had ended")
		}
		err := (&fleet{size: 1, format: "ws", retries: 5}).connect(ctx, s)
		return []float64{time.Since(start).Seconds()}, err
	},
}

func (s *server) enableTunnel(ctx context.Context) error {
	udp, err := freeAddress()
	if err != nil {
		return err
	}
	return s.restart(ctx, "TACET_WIREGUARD_LISTEN="+udp, "TACET_WIREGUARD_ENDPOINT="+udp, "TACET_WIREGUARD_ADDRESS="+tunnelAddress)
}

// addDevices makes each further phone connect as the next of n WireGuard peers.
func (s *server) addDevices(ctx context.Context, n int) error {
	peers := make([]*wgpeer.Peer, n)
	var next atomic.Int64
	s.through = func(ctx context.Context, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address)
		conn, err := peers[int(next.Add(1))%n].DialContext(ctx, "tcp", net.JoinHostPort(tunnelAddress, port))
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	return inParallel(n, 2, func(i int) error {
		name := fmt.Sprint("device", i)
		if output, err := s.command(ctx, "device", "add", "--output", name, name).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		file, err := os.ReadFile(filepath.Join(s.folder, name))
		if err != nil {
			return err
		}
		if peers[i], err = wgpeer.Up(string(file)); err == nil {
			s.clients.Go(func() {
				<-ctx.Done()
				peers[i].Close()
			})
		}
		return err
	})
}
