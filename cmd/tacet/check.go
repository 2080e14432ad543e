package main

import (
	"cmp"
	"context"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "Check the settings as serve would read them, and change nothing",
		ArgsUsage: "[FILE]",
		Flags:     config.Flags(),
		Action:    taking(0, 1, check),
	}
}

func check(_ context.Context, cmd *cli.Command, args []string) error {
	if len(args) == 1 {
		if err := cmd.Set("config", args[0]); err != nil {
			return err
		}
	}
	settings, err := config.LoadForServing(cmd)
	if err != nil {
		return err
	}
	if err := daemon.CheckKeys(settings); err != nil {
		return err
	}
	for _, warning := range settings.Warnings {
		say(cmd, "warning: %s", warning)
	}
	say(cmd, "%s: the settings are valid", cmp.Or(settings.File, "no settings file"))
	return nil
}
