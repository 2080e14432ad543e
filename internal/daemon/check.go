package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tacet-push/tacet/config"
)

// Check says why Open would fail for this user on this machine, and changes nothing.
// It leaves out what a running server would upset or the next minute may change:
// whether a port is free, and whether PostgreSQL or S3 answers.
func Check(settings *config.Config) error {
	if err := cmp.Or(checkKeys(settings), checkPlaces(settings), checkListeners(settings)); err != nil || !settings.HasBroker() {
		return err
	}
	return StorageOptions(settings).Check()
}

// A placeKind says what a start does at a path.
type placeKind int

const (
	appendedTo placeKind = iota // a file, in a folder that must exist
	socket                      // likewise
	database                    // a file, whose folder is made and holds others beside it
	folder                      // is made
)

func checkPlaces(c *config.Config) (problems error) {
	try := func(used bool, setting, path string, kind placeKind) {
		if !used || path == "" {
			return
		}
		if err := checkPlace(path, kind); err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", setting, err))
		}
	}
	_, noKey := os.Stat(c.StorageKeyFile)
	try(true, "log-file", c.Log.File, appendedTo)
	try(true, "listen-unix", c.Listen.Unix, socket)
	try(c.Wake.Listen != "", "wake-dir", c.Wake.Dir, folder)
	try(true, "backup-dir", c.BackupDir, folder)
	try(c.HasBroker(), "auth-file", c.Auth.File, database)
	try(c.HasBroker(), "cache-file", c.CacheFile, database)
	try(c.HasBroker() && c.NotifiesBrowsers(), "web-push-file", c.WebPush.File, database)
	try(c.HasBroker(), "attachment-cache-dir", c.Attachments.Dir, folder)
	// The socket for commands is beside the key, and a cluster's node can do without it.
	try(c.HasBroker() && c.StorageKeyFile != "" && (noKey != nil || !c.IsCluster()), "storage-key-file", filepath.Dir(c.StorageKeyFile), folder)
	return problems
}

func checkPlace(path string, kind placeKind) error {
	info, err := os.Stat(path)
	switch exists := err == nil; {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return err
	case !exists && (kind == folder || kind == database):
		return checkPlace(filepath.Dir(path), folder)
	case !exists:
		return writable(filepath.Dir(path))
	case kind == folder && !info.IsDir():
		return fmt.Errorf("%s is not a folder", path)
	case kind != folder && info.IsDir():
		return fmt.Errorf("%s is a folder", path)
	case kind == socket && info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%s exists and is not a socket", path)
	case kind == socket:
		return writable(filepath.Dir(path))
	}
	return writable(path)
}

func writable(path string) error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return fmt.Errorf("cannot write to %s: %w", path, err)
	}
	return nil
}

type listener struct {
	setting, network string
	address          *net.TCPAddr
}

func (l listener) clashesWith(other listener) bool {
	everywhere := func(ip net.IP) bool { return ip == nil || ip.IsUnspecified() }
	a, b := l.address, other.address
	return l.network == other.network && a.Port == b.Port && a.Port != 0 && (a.IP.Equal(b.IP) || everywhere(a.IP) || everywhere(b.IP))
}

func checkListeners(c *config.Config) (problems error) {
	var earlier []listener
	try := func(setting, network string, addresses ...string) {
		for _, text := range addresses {
			if text == "" {
				continue
			}
			address, err := localAddress(text)
			if err != nil {
				problems = errors.Join(problems, fmt.Errorf("%s: %w", setting, err))
				continue
			}
			l := listener{setting, network, address}
			for _, other := range earlier {
				if l.clashesWith(other) {
					problems = errors.Join(problems, fmt.Errorf("%s: port %d is taken by %s; give each its own", setting, address.Port, other.setting))
				}
			}
			earlier = append(earlier, l)
		}
	}
	try("listen-http", "tcp", c.Listen.HTTP...)
	try("listen-https", "tcp", c.Listen.HTTPS...)
	try("metrics-listen-http", "tcp", c.Listen.Metrics)
	try("profile-listen-http", "tcp", c.Listen.Profile)
	try("wake-listen", "tcp", c.Wake.Listen)
	if c.HasBroker() {
		try("admin-listen", "tcp", c.Web.AdminListen)
		try("smtp-server-listen", "tcp", c.Mail.Listen)
		try("wireguard-listen", "udp", c.Tunnel.Listen)
	}
	return problems
}

// localAddress resolves a listener's address, and tries its host on a spare port.
func localAddress(text string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil || address.IP == nil {
		return address, err
	}
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: address.IP, Zone: address.Zone})
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		return nil, fmt.Errorf("%s is not an address of this machine", address.IP)
	} else if err != nil {
		return nil, err
	}
	return address, l.Close()
}
