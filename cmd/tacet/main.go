// Command tacet is a self-hosted push broker that takes the place of the ntfy
// server. This package is its command line: it reads flags and prints text.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
)

func main() {
	cli.ShowCommandHelp = showHelpOn
	if err := newRoot().Run(context.Background(), os.Args); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func newRoot() *cli.Command {
	root := &cli.Command{
		Name:    "tacet",
		Usage:   "A push broker that loses nothing and leaks nothing",
		Version: build.Version(),
		Flags:   hideSettings(config.LogFlags()),
		Commands: slices.Concat(
			group("Set up and run", initCommand(), serveCommand(), checkCommand(), importCommand(), versionCommand()),
			group("Phones, people and scripts", deviceCommand(), senderCommand(), userCommand(), accessCommand(), tokenCommand(), tierCommand()),
			group("Send and receive", publishCommand(), subscribeCommand()),
			group("Find a fault", doctorCommand(), statusCommand(), traceCommand(), healthCommand()),
			group("Look after the data", backupCommand(), restoreCommand(), keyCommand(), auditCommand(), migrateCommand()),
			group("Browsers, and gateways for app developers", webPushCommand(), wakeCommand(), marmotCommand()),
		),

		CustomRootCommandHelpTemplate: rootHelp,

		EnableShellCompletion: true,
		ExitErrHandler:        func(context.Context, *cli.Command, error) {}, // main prints it
	}
	tidy(root)
	return root
}

// tidy makes a command and those below it report a mistake in one line, and
// leaves "help" free to be a user's or a topic's name.
func tidy(cmd *cli.Command) {
	cmd.OnUsageError = func(_ context.Context, cmd *cli.Command, err error, _ bool) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.FullName())
	}
	cmd.HideHelpCommand = cmd.Action != nil
	if cmd.Action == nil {
		cmd.Action = noSubcommand
	}
	for _, sub := range cmd.Commands {
		tidy(sub)
	}
}

// noSubcommand is the action of a command that only groups others.
func noSubcommand(_ context.Context, cmd *cli.Command) error {
	switch {
	case cmd.Args().Present():
		return noSuchCommand(cmd, cmd.Args().First())
	case cmd == cmd.Root():
		return cli.ShowRootCommandHelp(cmd)
	}
	return cli.ShowSubcommandHelp(cmd)
}

// An action is a command's work on its arguments.
type action func(ctx context.Context, cmd *cli.Command, args []string) error

// taking runs an action if it has from least to most arguments.
func taking(least, most int, do action) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if n := cmd.NArg(); n < least || n > most {
			return usageError(cmd)
		}
		return do(ctx, cmd, cmd.Args().Slice())
	}
}

// withSettings loads the server's settings for an action.
func withSettings(do func(context.Context, *cli.Command, *config.Config) error) action {
	return func(ctx context.Context, cmd *cli.Command, _ []string) error {
		settings, err := config.Load(cmd)
		if err != nil {
			return err
		}
		return do(ctx, cmd, settings)
	}
}

func usageError(cmd *cli.Command) error {
	if cmd.ArgsUsage == "" {
		return fmt.Errorf("%s takes no arguments", cmd.FullName())
	}
	// The shell turns a bare * into file names, which then are arguments too many.
	return fmt.Errorf("usage: %s %s%s", cmd.FullName(), cmd.ArgsUsage, when(cmd.NArg() > 1, " (put any * in quotes)"))
}
