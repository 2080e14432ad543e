//go:build linux

package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tacet-push/tacet/internal/test/testcert"
)

var (
	idleTLS = overTLS("idle-tls", func(ctx context.Context, s *server) ([]float64, error) { return s.idleMemory(ctx, "ws") },
		figure{"15,000 idle WebSockets over TLS: resident memory each", "KiB", atMost(9)})

	throughputTLS = overTLS("throughput-tls", throughput.run,
		figure{"64 senders to 1,000 WebSockets, all over TLS: delivered", "per s", times(3)},
		figure{label: "The same: server CPU per push", unit: "µs"})

	reconnectTLS = overTLS("reconnect-tls", reconnect,
		figure{"10,000 phones reconnect over TLS with tokens and cursors", "s", fraction(2)},
		figure{label: "The same: server CPU for each", unit: "µs"})
)

// overTLS has phones and senders connect to listen-https.
func overTLS(name string, run func(context.Context, *server) ([]float64, error), figures ...figure) workload {
	return workload{name, figures, withAccounts, func(ctx context.Context, s *server) ([]float64, error) {
		files, err := testcert.Write(s.folder)
		if err != nil {
			return nil, err
		}
		if s.secureAddress, err = freeAddress(); err != nil {
			return nil, err
		}
		s.trust = files.Trust
		if err := s.restart(ctx, "NTFY_LISTEN_HTTPS="+s.secureAddress, "NTFY_CERT_FILE=cert.pem", "NTFY_KEY_FILE=key.pem"); err != nil {
			return nil, err
		}
		return run(ctx, s)
	}}
}

// reconnect restarts a server whose phones have each had one push, and missed a second.
// It ends when all of them have that one.
func reconnect(ctx context.Context, s *server) ([]float64, error) {
	const size = 10000
	cursors := make([]string, size)
	err := inParallel(size, senders, func(i int) (err error) {
		cursors[i], err = s.firstCursor(ctx, i)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := s.flood(ctx, upTo(size), func(h *homeserver, i int) error { return h.notify(endpoint(i), size+i) }); err != nil {
		return nil, err
	}
	if err := sleep(ctx, 2*time.Second); err != nil { // until the tuned ntfy has stored them
		return nil, err
	}
	if err := s.restart(ctx); err != nil {
		return nil, err
	}
	phones := &fleet{size: size, atOnce: 1000, retries: 2, format: "ws", cursors: cursors}
	start, cpu := time.Now(), s.cpu()
	if err := phones.connect(ctx, s); err != nil {
		return nil, err
	}
	err = phones.await(ctx, size)
	return []float64{time.Since(start).Seconds(), float64((s.cpu() - cpu).Microseconds()) / size}, err
}

// firstCursor returns the ID of a push that a phone has received. It saves the handshakes, which are not measured yet.
func (s *server) firstCursor(ctx context.Context, phone int) (string, error) {
	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	plain := &server{address: s.address, authorization: s.authorization}
	p, err := plain.subscribe(ctx, endpoint(phone), "ws", "none")
	if err != nil {
		return "", err
	}
	h, err := plain.homeserver(ctx)
	if err == nil {
		err = h.notify(endpoint(phone), phone)
	}
	for err == nil {
		var event []byte
		event, err = p.next()
		if _, isPush := pushNumber(event); isPush {
			var push struct{ ID string }
			err = json.Unmarshal(event, &push)
			return push.ID, err
		}
	}
	return "", err
}
