package tunnel

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/test/wgpeer"
)

// A scene is a tunnel that listens on port 80, and its phones ann and bob.
type scene struct {
	*Tunnel
	t        *testing.T
	address  netip.Addr
	listener net.Listener
	list     []Peer
	ann, bob *wgpeer.Peer
}

func newScene(t *testing.T, server, first string) *scene {
	probe, err := net.ListenPacket("udp", "127.0.0.1:0")
	must.Succeed(t, err)
	must.Succeed(t, probe.Close())
	key := wgkey.NewPrivate()
	profile := Profile{MTU: 1280, ServerKey: key.Public(), ServerAddress: netip.MustParseAddr(server), Endpoint: probe.LocalAddr().String()}
	s := &scene{t: t, address: profile.ServerAddress}
	s.Tunnel, err = Open(Options{Listen: profile.Endpoint, Key: key, Address: profile.ServerAddress, MTU: 1280, Log: slog.Default()})
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, s.Close()) })
	s.listener, err = s.Listen(80)
	must.Succeed(t, err)

	profile.Address = netip.MustParseAddr(first)
	phone := func(name string) *wgpeer.Peer {
		key := wgkey.NewPrivate()
		profile.Address = profile.Address.Next()
		s.list = append(s.list, Peer{name, key.Public(), profile.Address})
		must.Succeed(t, s.SetPeers(s.list))
		p, err := wgpeer.Up(profile.File(key.Text()))
		must.Succeed(t, err)
		t.Cleanup(p.Close)
		return p
	}
	s.ann, s.bob = phone("ann"), phone("bob")
	return s
}

func (s *scene) dial(phone *wgpeer.Peer, port uint16) (net.Conn, error) {
	conn, err := phone.DialContext(s.t.Context(), "tcp", netip.AddrPortFrom(s.address, port).String())
	if err == nil {
		err = conn.SetDeadline(time.Now().Add(time.Minute))
	}
	return conn, err
}

func (s *scene) connect(phone *wgpeer.Peer) (client, server net.Conn) {
	client, err := s.dial(phone, 80)
	must.Succeed(s.t, err)
	server, err = s.listener.Accept()
	must.Succeed(s.t, err)
	return client, server
}

func (s *scene) expectCarries(from, to net.Conn) {
	s.t.Helper()
	text := strings.Repeat("several packets ", 500)
	_, err := io.WriteString(from, text)
	must.Succeed(s.t, err)
	got := make([]byte, len(text))
	if _, err := io.ReadFull(to, got); string(got) != text {
		s.t.Fatalf("the text did not arrive: %v", err)
	}
}

func TestConnectionsAreTheirPeers(t *testing.T) {
	for server, first := range map[string]string{"192.0.2.1": "10.213.0.0", "2001:db8::1": "fd00::"} {
		s := newScene(t, server, first)
		client, fromAnn := s.connect(s.ann)
		_, fromBob := s.connect(s.bob)
		s.expectCarries(fromAnn, client)
		if a, b := fromAnn.LocalAddr().(localAddr).Peer(), fromBob.LocalAddr().(localAddr).Peer(); a != "ann" || b != "bob" {
			t.Errorf("the peers are %q and %q", a, b)
		}
		if _, err := s.dial(s.ann, 22); err == nil {
			t.Error("a port that nothing listens on took a connection")
		}
	}
}

func TestRemovalCutsOnlyThatPeer(t *testing.T) {
	s := newScene(t, "192.0.2.1", "10.213.0.0")
	ann, fromAnn := s.connect(s.ann)
	bob, fromBob := s.connect(s.bob)
	must.Succeed(t, s.SetPeers(s.list[1:]))
	if _, err := fromAnn.Write([]byte("x")); err == nil {
		t.Error("the server can still write to the removed peer")
	}
	if _, err := ann.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the removed peer read %v", err)
	}
	s.expectCarries(fromBob, bob)
}

func TestLostPeerIsDropped(t *testing.T) {
	s := newScene(t, "192.0.2.1", "10.213.0.0")
	_, fromAnn := s.connect(s.ann)
	bob, fromBob := s.connect(s.bob)
	s.ann.Vanish()
	_, err := fromAnn.Write([]byte("keepalive"))
	must.Succeed(t, err)
	s.expectCarries(fromBob, bob)
	s.expectCarries(bob, fromBob)

	for range lostAfter {
		s.checkPeers()
	}
	_, err = fromAnn.Write([]byte("her time is not up yet"))
	must.Succeed(t, err)
	s.checkPeers()
	if _, err := fromAnn.Read(make([]byte, 1)); err == nil || s.LastHeard()["ann"].IsZero() {
		t.Errorf("the lost peer's connection gives %v", err)
	}
	s.expectCarries(fromBob, bob)
}

func TestForwardKeepsAHalfClosedConnection(t *testing.T) {
	s := newScene(t, "192.0.2.1", "10.213.0.0")
	target, err := net.Listen("tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	defer target.Close()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { Forward(ctx, s.listener, target.Addr().String(), func(err error) { t.Error(err) }) })
	defer running.Wait()
	defer stop()

	client, err := s.dial(s.ann, 80)
	must.Succeed(t, err)
	host, err := target.Accept()
	must.Succeed(t, err)
	defer host.Close()
	s.expectCarries(client, host)
	must.Succeed(t, client.(halfCloser).CloseWrite())
	if _, err := host.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the host read %v", err)
	}
	s.expectCarries(host, client)
}

func TestDeadlinesFailAsOnAnyConnection(t *testing.T) {
	s := newScene(t, "192.0.2.1", "10.213.0.0")
	_, fromAnn := s.connect(s.ann)
	must.Succeed(t, fromAnn.SetDeadline(time.Now()))
	_, readErr := fromAnn.Read(make([]byte, 1))
	_, writeErr := fromAnn.Write([]byte("x"))
	if !errors.Is(readErr, os.ErrDeadlineExceeded) || !errors.Is(writeErr, os.ErrDeadlineExceeded) {
		t.Errorf("got %v and %v", readErr, writeErr)
	}
}

func TestConnectionsAskForKeepalives(t *testing.T) {
	t.Parallel()
	s := newScene(t, "192.0.2.1", "10.213.0.0")
	must.Get(s.dial(s.ann, 80))
	conn := must.Get(s.listener.Accept())
	defer conn.Close()
	if path, ok := conn.LocalAddr().(interface{ MaxSilence() time.Duration }); !ok || path.MaxSilence() != 25*time.Second {
		t.Errorf("the local address %T does not ask streams for a keepalive every 25 seconds", conn.LocalAddr())
	}
}
