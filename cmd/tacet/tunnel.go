package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/netip"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/server/site"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/tunnel"
)

// openTunnel serves base-url's port inside the tunnel, and keeps its peers in
// step with the devices.
func (d *daemon) openTunnel(context.Context) (err error) {
	settings := &d.settings.Tunnel
	if settings.Listen == "" {
		return nil
	}
	d.tunnel, err = tunnel.Open(tunnel.Options{
		Listen: settings.Listen, Key: d.key.Tunnel(), Address: settings.Address, MTU: settings.MTU, Log: d.log,
	})
	if err != nil {
		return fmt.Errorf("wireguard-listen: %w", err)
	}
	d.onClose(d.tunnel.Close)
	d.access.Watch(d.syncPeers)
	d.syncPeers()

	inside, err := d.tunnel.Listen(d.settings.BaseURL.Port())
	if err != nil {
		return fmt.Errorf("listening inside the tunnel: %w", err)
	}
	var secure *tls.Config
	if d.settings.BaseURL.Secure() {
		if secure, err = site.Secure(d.settings.Listen.CertFile, d.settings.Listen.KeyFile, d.log); err != nil {
			return fmt.Errorf("wireguard-listen: %w", err)
		}
	}
	d.sites.Guard(inside, secure, d.server.WithConsole(d.console))
	for _, f := range settings.Forwards {
		l, err := d.tunnel.Listen(f.Port)
		if err != nil {
			return fmt.Errorf("wireguard-forward: %w", err)
		}
		warnings := &logging.Warnings{Log: d.log}
		d.start(func(ctx context.Context) {
			tunnel.Forward(ctx, l, f.Target, func(err error) {
				warnings.Warn("A host of wireguard-forward cannot be reached", slog.Any("port", f.Port), slog.Any("error", err))
			})
		})
	}
	d.log.Info("Listening", "wireguard-listen", settings.Listen, "wireguard-address", settings.Address.String())
	return nil
}

func (d *daemon) peers() (peers []tunnel.Peer) {
	for _, user := range d.access.Snapshot().Users() {
		if device := user.Device; device != nil && device.Address.IsValid() {
			peers = append(peers, tunnel.Peer{Name: user.Name, Key: device.Key, Address: device.Address})
		}
	}
	return peers
}

func (d *daemon) syncPeers() {
	if err := d.tunnel.SetPeers(d.peers()); err != nil {
		d.log.Error("The tunnel's peers could not be changed", "error", err)
	}
}

func profileOf(t *config.Tunnel, key storage.Key, address netip.Addr) tunnel.Profile {
	return tunnel.Profile{Address: address, MTU: t.MTU, ServerKey: key.Tunnel().Public(), ServerAddress: t.Address, Endpoint: t.Endpoint}
}
