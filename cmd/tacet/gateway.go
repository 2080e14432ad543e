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

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/wake"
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
