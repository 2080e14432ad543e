//go:build linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"

	"golang.org/x/sync/errgroup"
)

// The flooder has as many connections as all the honest senders together, and is alone in having limits.
var flooder = netip.MustParseAddr("127.254.0.1")

var flooded = workload{
	name: "flood", servers: []string{"tacet"},
	figures: []figure{
		{label: "1,000 honest pushes a second: p99", unit: "ms"},
		{label: "The same while one sender floods", unit: "ms"},
		{"The second to the first", "x", atMost(5)},
	},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		if err := s.restart(ctx, "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.0/9"); err != nil {
			return nil, err
		}
		atRest, err := s.latencies(ctx, 0)
		if err != nil {
			return nil, err
		}
		flooding, stop := context.WithCancel(ctx)
		var load errgroup.Group
		for n := range senders {
			load.Go(func() error { return s.floodMadeUpEndpoints(flooding, n) })
		}
		underFlood, err := s.latencies(ctx, busyPhones)
		stop()
		if err := cmp.Or(err, load.Wait()); err != nil {
			return nil, err
		}
		return []float64{atRest[0], underFlood[0], underFlood[0] / atRest[0]}, nil
	},
}

// floodMadeUpEndpoints sends as fast as it is answered, and connects anew if it is cut off.
func (s *server) floodMadeUpEndpoints(ctx context.Context, connection int) error {
	dialer := net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(netip.AddrPortFrom(flooder, 0))}
	for push := 1_000_000 + connection; ; {
		conn, err := dialer.DialContext(ctx, "tcp", s.address)
		if errors.Is(err, context.Canceled) {
			return nil
		} else if err != nil {
			return err
		}
		h := &homeserver{address: s.address, conn: conn, answers: bufio.NewReader(conn)}
		for ; ctx.Err() == nil && (err == nil || errors.Is(err, errRefused)); push += senders {
			err = h.notify(endpoint(push), push)
		}
		_ = conn.Close()
	}
}
