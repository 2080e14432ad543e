package main

import (
	"context"
	"fmt"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/doctor"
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
	for _, f := range doctor.Examine(ctx, daemon.Installation(settings), doctor.ThisMachine()) {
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
