// Package unixsocket listens on and dials Unix sockets, also in folders whose
// path is too long for a socket address.
package unixsocket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// maxAddress is below the size of sun_path on every system.
const maxAddress = 100

// Listen replaces a socket that was left behind, but no other kind of file. A
// mode of 0 leaves the mode to the umask.
func Listen(path string, mode fs.FileMode) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().Type() != fs.ModeSocket {
			return nil, fmt.Errorf("%s exists and is not a socket", path)
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	l, err := withAddress(path, func(address string) (net.Listener, error) {
		return (&net.ListenConfig{Control: restrict(mode)}).Listen(context.Background(), "unix", address)
	})
	if err != nil {
		return nil, err
	}
	l.(*net.UnixListener).SetUnlinkOnClose(false)
	l = &listener{Listener: l, path: path}
	if mode != 0 {
		if err := os.Chmod(path, mode); err != nil {
			return nil, errors.Join(err, l.Close())
		}
	}
	return l, nil
}

type listener struct {
	net.Listener
	path   string
	unlink sync.Once
}

func (l *listener) Addr() net.Addr { return &net.UnixAddr{Net: "unix", Name: l.path} }

func (l *listener) Close() error {
	l.unlink.Do(func() { _ = os.Remove(l.path) })
	return l.Listener.Close()
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return withAddress(path, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

// withAddress calls use with a short enough name for path.
func withAddress[T any](path string, use func(address string) (T, error)) (none T, _ error) {
	if len(path) <= maxAddress || runtime.GOOS != "linux" {
		return use(path)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return none, err
	}
	defer folder.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path)))
}
