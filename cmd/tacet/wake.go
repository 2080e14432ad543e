package main

import (
	"context"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake"
	"github.com/tacet-push/tacet/wake/bridge"
)

func wakeFolder(settings *config.Config) wake.Folder {
	return wake.Folder{Dir: settings.Wake.Dir, Credentials: os.Getenv("CREDENTIALS_DIRECTORY")}
}

// gatewayKeys are what a gateway reads from its folder.
type gatewayKeys struct {
	certificate tls.Certificate
	oblivious   ohttp.Key
	keyring     wake.Keyring
}

func loadGatewayKeys(folder wake.Folder, log *slog.Logger) (k gatewayKeys, _ error) {
	var problems [3]error
	k.certificate, problems[0] = folder.Certificate()
	k.oblivious, problems[1] = folder.ObliviousKey()
	k.keyring, problems[2] = folder.Keyring(log)
	return k, errors.Join(problems[:]...)
}

func (k *gatewayKeys) pin() komms.Pin { return komms.PinOf(k.certificate.Certificate[0]) }

func (k *gatewayKeys) obliviousConfig() string { return hex.EncodeToString(k.oblivious.Config()) }

func (d *daemon) openWakeGateway(context.Context) error {
	settings, folder := d.settings.Wake, wakeFolder(d.settings)
	if settings.Listen == "" {
		return nil
	}
	if err := folder.Prepare(settings.Origin.Host()); err != nil {
		return fmt.Errorf("wake-dir: %w", err)
	}
	keys, err := loadGatewayKeys(folder, d.log)
	if err != nil {
		return err
	}
	revocations, err := d.stores.Revocations()
	if err != nil {
		return fmt.Errorf("wake-dir: %w", err)
	}
	d.gateway, err = wake.New(wake.Parts{
		Settings: settings, Keyring: keys.keyring, Oblivious: keys.oblivious, Revocations: revocations,
		Providers: d.wakers, Metrics: d.metrics, Log: d.log,
	})
	if err != nil {
		return err
	}
	d.start(d.gateway.Run)
	l, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("wake-listen: %w", err)
	}
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &keys.certificate, nil }
	limits := wake.Limits{PerAddress: settings.Connections, Overall: settings.AllConnections, Exempt: settings.Exempt}
	d.sites.Add(wake.Secure(l, certificate, limits, d.log), d.gateway)
	d.log.Info("Listening", "wake-listen", l.Addr().String(), "origin", settings.Origin.String(), "pin", keys.pin().String())
	return nil
}

// openWakeBridge comes before the server, and so stops after the broker's last commit.
// It is opened with no wake-gateways too, so that earlier bindings are still erased in their time.
func (d *daemon) openWakeBridge(context.Context) (err error) {
	if !d.settings.HasAccounts() {
		return nil
	}
	d.bridge, err = bridge.New(bridge.Parts{
		Config: d.settings, Access: d.access, Bindings: d.stores.Bindings(), Queue: d.wakes, Metrics: d.metrics, Log: d.log,
	})
	if err == nil {
		d.start(d.bridge.Run)
	}
	return err
}

// checkGatewayKeys reads the keys of a gateway that has them already.
func checkGatewayKeys(settings *config.Config) error {
	if folder := wakeFolder(settings); settings.Wake.Listen != "" && folder.Used() {
		_, err := loadGatewayKeys(folder, slog.Default())
		return err
	}
	return nil
}

// probeGateways tries those in wake-gateways, and this server's own as its clients reach it.
func probeGateways(ctx context.Context, settings *config.Config) (probes []upstream.Probe) {
	for _, g := range settings.Wake.Gateways {
		probes = append(probes, bridge.Probe(ctx, g, upstream.Network{Proxy: settings.Upstream.Proxy}))
	}
	if settings.Wake.Listen != "" {
		probes = append(probes, probeOwnGateway(ctx, settings, settings.Wake.Origin.String()))
	}
	return probes
}

func probeOwnGateway(ctx context.Context, settings *config.Config, link string) upstream.Probe {
	keys, keysErr := loadGatewayKeys(wakeFolder(settings), slog.Default())
	at, err := config.ParseWakeOrigin(link)
	if err := errors.Join(keysErr, err); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return upstream.Probe{Upstream: "the wake gateway " + link, Outcome: upstream.Outcome{Class: upstream.Later, Reason: first}}
	}
	return bridge.Probe(ctx, config.WakeGateway{Origin: at, Pin: keys.pin()}, upstream.Network{})
}

// askGatewayHealth is for a server with no other listener.
func askGatewayHealth(ctx context.Context, settings *config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	if p := probeOwnGateway(ctx, settings, "https://"+dialable(settings.Wake.Listen)); p.Class != upstream.Sent {
		return errors.New(p.Reason)
	}
	return nil
}
