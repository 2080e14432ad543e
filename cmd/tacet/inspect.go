package main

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

func installationOf(settings *config.Config) doctor.Installation {
	installation := doctor.Installation{Settings: settings, Secrets: secretFiles(settings)}
	_, installation.Built = build.Commit()
	installation.Senders = func() (upstream.Senders, error) { return idleSenders(settings) }
	installation.Marmot = func() (*marmot.Server, error) { return idleMarmot(settings) }
	installation.Gateways = func(ctx context.Context) []upstream.Probe { return probeGateways(ctx, settings) }
	if settings.StorageKeyFile != "" {
		installation.Socket = adminSocket(settings)
	}
	return installation
}

func secretFiles(settings *config.Config) (paths []string) {
	if settings.StorageKeyFile != "" {
		paths = append(paths, settings.StorageKeyFile)
	}
	for _, d := range databasesOf(settings) {
		paths = append(paths, d.path, d.path+"-wal")
	}
	if settings.HasAccounts() {
		paths = append(paths, bootstrapFile(settings))
	}
	for _, key := range settings.Marmot.Keys {
		paths = append(paths, key.KeyFile)
	}
	if settings.Wake.Dir != "" {
		paths = append(paths, wakeFolder(settings).Secrets()...)
	}
	return append(paths, settings.Upstream.KeyFiles()...)
}

// idleSenders reads the providers' keys for a command that wakes nobody.
func idleSenders(settings *config.Config) (upstream.Senders, error) {
	return upstream.NewQueue(settings.Upstream, metrics.New(), slog.New(slog.DiscardHandler)).Open()
}

// idleMarmot reads the keys for a command that wakes nobody.
func idleMarmot(settings *config.Config) (*marmot.Server, error) {
	m, err := marmotSettings(settings, upstream.Senders{})
	if err != nil {
		return nil, err
	}
	return marmot.New(m, metrics.New(), slog.New(slog.DiscardHandler)), nil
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
