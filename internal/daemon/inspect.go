package daemon

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/marmot"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/bridge"
)

// Installation is what the doctor examines.
func Installation(settings *config.Config) doctor.Installation {
	installation := doctor.Installation{Settings: settings, Secrets: secretFiles(settings), OldCopies: StorageOptions(settings).OldCopies()}
	_, installation.Built = build.Commit()
	installation.Senders = func() (upstream.Senders, error) { return idleSenders(settings) }
	installation.Marmot = func() (*marmot.Server, error) { return idleMarmot(settings) }
	installation.Gateways = func(ctx context.Context) []upstream.Probe { return probeGateways(ctx, settings) }
	if settings.StorageKeyFile != "" {
		installation.Socket = AdminSocket(settings)
	}
	return installation
}

func secretFiles(settings *config.Config) (paths []string) {
	if settings.StorageKeyFile != "" {
		paths = append(paths, settings.StorageKeyFile)
	}
	for _, database := range []string{settings.CacheFile, settings.WebPush.File, settings.Auth.File} {
		if database != "" {
			paths = append(paths, database, database+"-wal")
		}
	}
	if settings.HasAccounts() {
		paths = append(paths, BootstrapFile(settings))
	}
	for _, key := range settings.Marmot.Keys {
		paths = append(paths, key.KeyFile)
	}
	if settings.Wake.Dir != "" {
		paths = append(paths, WakeFolder(settings).Secrets()...)
	}
	return append(paths, settings.Upstream.KeyFiles()...)
}

// idleSenders reads the providers' keys for a command that wakes nobody.
func idleSenders(settings *config.Config) (upstream.Senders, error) {
	return upstream.NewQueue(settings.Upstream, metrics.New(), slog.New(slog.DiscardHandler)).Open()
}

// idleMarmot reads the keys for a command that wakes nobody.
func idleMarmot(settings *config.Config) (*marmot.Server, error) {
	m, err := MarmotSettings(settings, upstream.Senders{})
	if err != nil {
		return nil, err
	}
	return marmot.New(m, metrics.New(), slog.New(slog.DiscardHandler)), nil
}

// checkKeys reads the keys that the settings name, as a start would, and changes nothing.
func checkKeys(settings *config.Config) error {
	if _, err := idleSenders(settings); err != nil {
		return err
	}
	if _, err := idleMarmot(settings); err != nil {
		return err
	}
	folder := WakeFolder(settings)
	if settings.Wake.Listen == "" || !folder.Used() { // the first start makes the gateway's keys
		return nil
	}
	_, err := LoadGatewayKeys(folder, slog.Default())
	return err
}

// probeGateways tries those in wake-gateways, and this server's own as its clients reach it.
func probeGateways(ctx context.Context, settings *config.Config) (probes []upstream.Probe) {
	for _, g := range settings.Wake.Gateways {
		probes = append(probes, bridge.Probe(ctx, g, upstream.Network{Proxy: settings.Upstream.Proxy}))
	}
	if settings.Wake.Listen != "" {
		probes = append(probes, ProbeOwnGateway(ctx, settings, settings.Wake.Origin.String()))
	}
	return probes
}

// ProbeOwnGateway tries this server's gateway at a link, with a capability that wakes nobody.
func ProbeOwnGateway(ctx context.Context, settings *config.Config, link string) upstream.Probe {
	keys, keysErr := LoadGatewayKeys(WakeFolder(settings), slog.Default())
	at, err := config.ParseWakeOrigin(link)
	if err := errors.Join(keysErr, err); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return upstream.Probe{Upstream: "the wake gateway " + link, Outcome: upstream.Outcome{Class: upstream.Later, Reason: first}}
	}
	return bridge.Probe(ctx, config.WakeGateway{Origin: at, Pin: keys.Pin()}, upstream.Network{})
}
