// Package listen opens the sockets that the settings name. If systemd has passed in a
// socket with the same address, that one is used. It stays open through a restart, so
// clients wait for the next server and are not refused.
package listen

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/coreos/go-systemd/v22/activation"

	"github.com/tacet-push/tacet/internal/sys/unixsocket"
)

type passedSocket struct {
	file    *os.File
	address net.Addr
	used    atomic.Bool
}

var passed = sync.OnceValue(func() (sockets []*passedSocket) {
	for _, file := range activation.Files(true) {
		if conn, err := net.FileConn(file); err == nil { // it takes every kind of socket
			sockets = append(sockets, &passedSocket{file: file, address: conn.LocalAddr()})
			_ = conn.Close()
		}
	}
	return sockets
})

// take returns the passed socket with an address, or nil.
func take(address net.Addr) *os.File {
	for _, s := range passed() {
		if s.address.Network() == address.Network() && spelling(s.address) == spelling(address) {
			s.used.Store(true)
			return s.file
		}
	}
	return nil
}

// spelling is the same for all the ways to say "every interface".
func spelling(address net.Addr) string {
	host, port, err := net.SplitHostPort(address.String())
	if err == nil && net.ParseIP(host).IsUnspecified() {
		return ":" + port
	}
	return address.String()
}

// Unused lists the passed sockets that nothing has asked for.
func Unused() (addresses []string) {
	for _, s := range passed() {
		if !s.used.Load() {
			addresses = append(addresses, s.address.Network()+" "+s.address.String())
		}
	}
	return addresses
}

// explain adds the likely cause to a failure to bind.
func explain(err error) error {
	if unused := Unused(); err != nil && len(unused) > 0 {
		return fmt.Errorf("%w; if tacet.socket has this port, give it the same address as the setting", err)
	}
	return err
}

// TCP listens without TCP's keepalive, which would wake phones' radios on top of a stream's own.
func TCP(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if file := take(resolved); file != nil {
		l, err := net.FileListener(file)
		return withoutKeepalive{l}, err
	}
	l, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", address)
	return l, explain(err)
}

// withoutKeepalive undoes a default that net.FileListener has no option for.
type withoutKeepalive struct{ net.Listener }

func (l withoutKeepalive) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		_ = conn.(*net.TCPConn).SetKeepAlive(false) // it fails only if the client has gone
	}
	return conn, err
}

// UDP binds a port.
func UDP(address string) (net.PacketConn, error) {
	resolved, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	if file := take(resolved); file != nil {
		return net.FilePacketConn(file)
	}
	conn, err := net.ListenPacket("udp", address)
	return conn, explain(err)
}

// Unix listens at a path. A passed socket keeps the mode that systemd gave it.
func Unix(path string, mode fs.FileMode) (net.Listener, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if file := take(&net.UnixAddr{Net: "unix", Name: absolute}); file != nil {
		return net.FileListener(file)
	}
	return unixsocket.Listen(path, mode)
}
