package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/setup"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "Set up a new server, in four questions",
		Description: "It asks only what the flags have not answered, and overwrites nothing.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "The server's public DNS `NAME`"},
			&cli.StringFlag{Name: "address", Usage: "The `IP` address of that name, if the DNS does not have it yet"},
			&cli.StringFlag{Name: "email", Usage: "Your `ADDRESS` for Let's Encrypt, whose terms you thereby accept"},
			&cli.BoolFlag{Name: "proxy", Usage: "A proxy has port 443; --proxy=false says that none has", HideDefault: true},
			&cli.BoolFlag{Name: "tunnel-only", Usage: "Reading too must stay inside WireGuard; --tunnel-only=false says that it need not", HideDefault: true},
			&cli.StringFlag{Name: "config", Aliases: []string{"c"}, Usage: "The settings `FILE` to write", DefaultText: "where serve looks", TakesFile: true},
			&cli.StringFlag{Name: "data-dir", Usage: "The `FOLDER` for the databases", DefaultText: "/var/lib/tacet, or data beside --config", TakesFile: true},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "Write the laptop's WireGuard configuration to this new `FILE`, and do not print it", TakesFile: true},
		},
		Action: taking(0, 0, func(ctx context.Context, cmd *cli.Command, _ []string) error {
			err := initialise(ctx, cmd)
			if errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("%w; run this with sudo, or name a file of your own with --config", err)
			}
			return err
		}),
	}
}

func initialise(ctx context.Context, cmd *cli.Command) error {
	places, err := setup.Places{
		Settings: cmp.Or(cmd.String("config"), variable("config-file")), Data: cmd.String("data-dir"), Profile: cmd.String("output"),
	}.Complete()
	if err != nil {
		return err
	}
	answers, err := setup.Interview{
		Flag:    func(name string) (string, bool) { return fmt.Sprint(cmd.Value(name)), cmd.IsSet(name) },
		Resolve: net.DefaultResolver.LookupNetIP, In: bufio.NewScanner(os.Stdin), Out: cmd.Root().ErrWriter,
	}.Run(ctx)
	if err != nil {
		return err
	}
	if err := cmd.Set("config", places.Settings); err != nil {
		return err
	}
	return setup.Install(ctx, answers, places, func() (*config.Config, error) { return config.LoadForServing(cmd) }, cmd.Root().Writer)
}
