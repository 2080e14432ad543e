package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/marmot"
	"github.com/tacet-push/tacet/upstream"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "Walk the path through base-url, and name each fault with its cure",
		Description: "Give it the running server's settings. It changes nothing, and fails on a fault but not on a warning.",
		Flags:       config.Flags(), Action: taking(0, 0, examine),
	}
}

func examine(ctx context.Context, cmd *cli.Command, _ []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	faults := 0
	for _, f := range doctor.Examine(ctx, installationOf(settings), doctor.ThisMachine()) {
		const row = "%-9s  %-11s  %s"
		say(cmd, row, f.Severity, f.Check, f.Text)
		if f.Cure != "" {
			say(cmd, row, "", "", "cure: "+f.Cure)
		}
		if f.Severity == doctor.Fault {
			faults++
		}
	}
	if faults > 0 {
		return fmt.Errorf("found %d fault%s", faults, when(faults > 1, "s"))
	}
	return nil
}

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
