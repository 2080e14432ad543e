//go:build linux

package main

import (
	"cmp"
	"context"
	"net"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tacet-push/tacet/internal/setup"
)

const idlePhones = 15000

var (
	idleWebSockets = workload{
		name:    "idle-ws",
		figures: []figure{{"15,000 idle WebSockets: resident memory each", "KiB", fraction(8)}},
		run:     func(ctx context.Context, s *server) ([]float64, error) { return s.idleMemory(ctx, "ws") },
	}
	idleStreams = workload{
		name:    "idle-json",
		figures: []figure{{"15,000 idle JSON streams: resident memory each", "KiB", fraction(8)}},
		run:     func(ctx context.Context, s *server) ([]float64, error) { return s.idleMemory(ctx, "json") },
	}
	keepalives = workload{
		name: "keepalive", servers: withAccounts,
		figures: []figure{{"15,000 idle WebSockets: server CPU for a round of keepalives", "ms", fraction(1)}},
		run:     keepaliveCost,
	}
)

// idleMemory is the growth in resident memory for each phone, once every one has
// had a push and a keepalive. No collection is forced.
func (s *server) idleMemory(ctx context.Context, format string) ([]float64, error) {
	before := s.resident()
	phones := &fleet{size: idlePhones, format: format}
	if err := phones.connect(ctx, s); err != nil {
		return nil, err
	}
	if err := s.flood(ctx, upTo(idlePhones), phones.notifyNext); err != nil {
		return nil, err
	}
	err := cmp.Or(phones.await(ctx, idlePhones), sleep(ctx, keepalive+2*time.Second), phones.intact())
	return []float64{(s.resident() - before) / idlePhones}, err
}

// keepaliveCost is the CPU for each keepalive interval, once the phones have settled.
func keepaliveCost(ctx context.Context, s *server) ([]float64, error) {
	const rounds = 2
	phones := &fleet{size: idlePhones, format: "ws"}
	if err := cmp.Or(phones.connect(ctx, s), sleep(ctx, keepalive+2*time.Second)); err != nil {
		return nil, err
	}
	before := s.cpu()
	err := cmp.Or(sleep(ctx, rounds*keepalive), phones.intact())
	return []float64{milliseconds(s.cpu()-before) / rounds}, err
}

// battery counts packets at the default keepalive interval, and with -ping for
// WebSockets, which ntfy has no setting for.
var battery = workload{
	name: "battery", servers: []string{"tacet", "tuned"},
	figures: []figure{
		{label: "An idle JSON stream: packets both ways", unit: "per h"},
		{label: "An idle WebSocket: packets both ways", unit: "per h"},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		if err := s.restart(ctx, "NTFY_KEEPALIVE_INTERVAL=45s", "TACET_WEBSOCKET_KEEPALIVE_INTERVAL="+idlePings.String()); err != nil {
			return nil, err
		}
		fleets := []*fleet{{size: 20, format: "json"}, {size: 20, format: "ws"}}
		if err := cmp.Or(fleets[0].connect(ctx, s), fleets[1].connect(ctx, s), sleep(ctx, time.Second)); err != nil {
			return nil, err
		}
		before := []float64{fleets[0].packets(), fleets[1].packets()}
		err := cmp.Or(sleep(ctx, *idleWindow), fleets[0].intact(), fleets[1].intact())
		return []float64{(fleets[0].packets() - before[0]) / idleWindow.Hours(), (fleets[1].packets() - before[1]) / idleWindow.Hours()}, err
	},
}

// appPings is how often the Android app pings while the phone is awake.
const appPings = 3 * time.Minute

// invitedPhone has the keepalive that tacet init writes, TLS, and the app's own pings.
var invitedPhone = overTLS("battery-init", func(ctx context.Context, s *server) ([]float64, error) {
	if err := s.restart(ctx, "TACET_WEBSOCKET_KEEPALIVE_INTERVAL="+setup.WebSocketKeepalive.String()); err != nil {
		return nil, err
	}
	phones := &fleet{size: 20, format: "ws"}
	err := cmp.Or(phones.connect(ctx, s), sleep(ctx, time.Second))
	if err != nil {
		return nil, err
	}
	before, rounds := phones.packets(), max(1, *idleWindow/appPings)
	for range rounds {
		err = cmp.Or(err, sleep(ctx, appPings))
		for _, p := range phones.phones {
			_, failure := p.outer.Write([]byte{0x89, 0x80, 1, 2, 3, 4}) // an empty ping, with its mask
			err = cmp.Or(err, failure)
		}
	}
	err = cmp.Or(err, sleep(ctx, time.Second), phones.intact())
	return []float64{(phones.packets() - before) / (rounds * appPings).Hours()}, err
}, figure{"An idle phone after tacet init, with the app's own pings: packets both ways", "per h", atMost(70)})

// packets is the mean of the kernel's count of TCP segments, in and out.
func (f *fleet) packets() (mean float64) {
	for _, p := range f.phones {
		raw, _ := p.conn.(*net.TCPConn).SyscallConn()
		_ = raw.Control(func(fd uintptr) {
			if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
				mean += float64(info.Segs_in+info.Segs_out) / float64(f.size)
			}
		})
	}
	return mean
}
