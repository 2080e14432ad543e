// Command tacet is a self-hosted push broker that takes the place of the ntfy
// server. This package is its command line: it reads flags and prints text.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
)

func main() {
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
		Flags:   config.LogFlags(),
		Commands: []*cli.Command{
			initCommand(), serveCommand(), checkCommand(), importCommand(), migrateCommand(), userCommand(), accessCommand(), tokenCommand(), tierCommand(),
			deviceCommand(), senderCommand(), statusCommand(), traceCommand(), doctorCommand(), healthCommand(), backupCommand(), restoreCommand(), keyCommand(), auditCommand(),
			webPushCommand(), wakeCommand(), marmotCommand(), publishCommand(), subscribeCommand(),
		},

		EnableShellCompletion: true,
		Suggest:               true,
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
		nearest := cli.SuggestCommand(cmd.Commands, cmd.Args().First())
		return fmt.Errorf("%[1]s has no such command%[2]s; see %[1]s --help", cmd.FullName(), when(nearest != "", " (the nearest is "+nearest+")"))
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
	return fmt.Errorf("usage: %s %s (put any * in quotes)", cmd.FullName(), cmd.ArgsUsage)
}
