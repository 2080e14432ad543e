package daemon

import (
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/tacet-push/tacet/internal/sys/listen"
	"github.com/tacet-push/tacet/storage"
	"github.com/tacet-push/tacet/upstream"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/protocol/ohttp"
	"github.com/tacet-push/tacet/wake"
)

// WakeFolder returns the folder with the wake gateway's keys.
func WakeFolder(settings *config.Config) wake.Folder {
	return wake.Folder{Dir: settings.Wake.Dir, Credentials: os.Getenv("CREDENTIALS_DIRECTORY")}
}

// GatewayKeys are what a gateway reads from its folder.
type GatewayKeys struct {
	certificate tls.Certificate
	oblivious   ohttp.Key
	keyring     wake.Keyring
}

// LoadGatewayKeys reads them all. The error has one line for each that is unusable.
func LoadGatewayKeys(folder wake.Folder, log *slog.Logger) (k GatewayKeys, _ error) {
	var problems [3]error
	k.certificate, problems[0] = folder.Certificate()
	k.oblivious, problems[1] = folder.ObliviousKey()
	k.keyring, problems[2] = folder.Keyring(log)
	return k, errors.Join(problems[:]...)
}

// Pin identifies the gateway's certificate to its clients.
func (k *GatewayKeys) Pin() komms.Pin { return komms.PinOf(k.certificate.Certificate[0]) }

// ObliviousConfig is the public key for Oblivious HTTP, in hexadecimal.
func (k *GatewayKeys) ObliviousConfig() string { return hex.EncodeToString(k.oblivious.Config()) }

func (d *Daemon) openWakeGateway(stores *storage.Stores, senders upstream.Senders) (*wake.Gateway, error) {
	settings, folder := d.settings.Wake, WakeFolder(d.settings)
	if settings.Listen == "" {
		return nil, nil
	}
	if err := folder.Prepare(settings.Origin.Host()); err != nil {
		return nil, fmt.Errorf("wake-dir: %w", err)
	}
	keys, err := LoadGatewayKeys(folder, d.log)
	if err != nil {
		return nil, err
	}
	revocations, err := stores.Revocations()
	if err != nil {
		return nil, fmt.Errorf("wake-dir: %w", err)
	}
	gateway, err := wake.New(wake.Parts{
		Settings: settings, Keyring: keys.keyring, Oblivious: keys.oblivious, Revocations: revocations,
		Providers: senders, Metrics: d.Metrics, Log: d.log,
	})
	if err != nil {
		return nil, err
	}
	d.start(gateway.Run)
	l, err := listen.TCP(settings.Listen)
	if err != nil {
		return nil, fmt.Errorf("wake-listen: %w", err)
	}
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &keys.certificate, nil }
	limits := wake.Limits{PerAddress: settings.Connections, Overall: settings.AllConnections, Exempt: settings.Exempt}
	d.sites.Add(wake.Secure(l, certificate, limits, d.log), gateway)
	d.log.Info("Listening", "wake-listen", l.Addr().String(), "origin", settings.Origin.String(), "pin", keys.Pin().String())
	return gateway, nil
}
