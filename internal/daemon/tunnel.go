package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/profile"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/tunnel"
)

// openTunnel serves a handler on base-url's port inside the tunnel, and keeps the
// tunnel's peers in step with the devices. It returns nil without wireguard-listen.
func (d *Daemon) openTunnel(key storage.Key, access *acl.Manager, handler http.Handler) (*tunnel.Tunnel, error) {
	settings := &d.settings.Tunnel
	handOver := storage.HandOver{Path: strings.TrimSuffix(AdminSocket(d.settings), ".sock") + ".handover", Key: key}
	var sessions []byte
	if d.settings.StorageKeyFile != "" { // the file is erased even if the tunnel has been turned off
		var err error
		sessions, err = handOver.Take(tunnel.SessionLife)
		d.warnOfHandOver(err)
	}
	if settings.Listen == "" {
		return nil, nil
	}
	t, err := tunnel.Open(tunnel.Options{
		Listen: settings.Listen, Key: key.Tunnel(), Address: settings.Address, Private: settings.PrivateAddress(), MTU: settings.MTU, Log: d.log,
	})
	if err != nil {
		return nil, fmt.Errorf("wireguard-listen: %w", err)
	}
	d.onClose(func() error {
		sessions, err := t.HandOver()
		d.warnOfHandOver(errors.Join(err, handOver.Leave(sessions)))
		return t.Close()
	})
	d.followDevices(t, access)

	inside, err := t.Listen(d.settings.BaseURL.Port())
	if err != nil {
		return nil, fmt.Errorf("listening inside the tunnel: %w", err)
	}
	var secure *tls.Config
	if d.settings.BaseURL.Secure() {
		secure = d.certificate.TLSConfig()
	}
	d.sites.Guard(inside, secure, handler)
	for _, f := range settings.Forwards {
		l, err := t.Listen(f.Port)
		if err != nil {
			return nil, fmt.Errorf("wireguard-forward: %w", err)
		}
		warnings := &logging.Warnings{Log: d.log}
		d.start(func(ctx context.Context) {
			tunnel.Forward(ctx, l, f.Target, func(err error) {
				warnings.Warn("A host of wireguard-forward cannot be reached", slog.Any("port", f.Port), slog.Any("error", err))
			})
		})
	}
	d.warnOfHandOver(t.TakeOver(sessions))
	d.log.Info("Listening", "wireguard-listen", settings.Listen, "wireguard-address", settings.Address.String())
	return t, nil
}

func (d *Daemon) warnOfHandOver(err error) {
	if err != nil {
		d.log.Warn("The tunnel's hand-over failed, so its phones need about 15 seconds to return", "error", err)
	}
}

// followDevices keeps the tunnel's peers in step with the devices.
func (d *Daemon) followDevices(t *tunnel.Tunnel, access *acl.Manager) {
	report := func(err error) {
		if err != nil {
			d.log.Error("The tunnel's peers could not be changed", "error", err)
		}
	}
	access.WatchChanges(func(c *acl.Change) {
		var gone, added []tunnel.Peer
		for _, user := range c.Users {
			if old, now := peersAmong(user.Old), peersAmong(user.New); !slices.Equal(old, now) {
				gone, added = append(gone, old...), append(added, now...)
			}
		}
		if len(gone)+len(added) > 0 {
			report(t.ChangePeers(gone, added))
		}
	})
	// Again if a change came between, which the older list would have undone.
	for listed := (*acl.Snapshot)(nil); listed != access.Snapshot(); {
		listed = access.Snapshot()
		report(t.SetPeers(peersAmong(listed.Users()...)))
	}
}

// Peers lists the devices that have an address inside the tunnel.
func Peers(access *acl.Manager) []tunnel.Peer { return peersAmong(access.Snapshot().Users()...) }

func peersAmong(users ...*acl.User) (peers []tunnel.Peer) {
	for _, user := range users {
		if user.IsDevice() && user.Device.Address.IsValid() {
			peers = append(peers, tunnel.Peer{Name: user.Name, Key: user.Device.Key, Address: user.Device.Address})
		}
	}
	return peers
}

// phoneProfile leaves the private key to the invitation's page, which makes it.
func (d *Daemon) phoneProfile(address netip.Addr) string {
	return profile.For(profile.Android, d.settings, d.Key.Tunnel().Public(), address).File("")
}
