package main

import (
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/admin"
)

func senderCommand() *cli.Command {
	return &cli.Command{
		Name: "sender", Usage: "Manage scripts and services that only publish", Flags: hideSettings(config.AccessFlags()),
		Commands: []*cli.Command{{
			Name: "add", Usage: `Make a user with one write-only token; "tacet user remove" ends it`, ArgsUsage: "NAME",
			Flags:  []cli.Flag{&cli.StringSliceFlag{Name: "topics", Usage: "The topics or patterns that it may write to"}},
			Action: taking(1, 1, withSettings(addSender)),
		}},
	}
}

func addSender(ctx context.Context, cmd *cli.Command, settings *config.Config) error {
	var patterns []string
	for _, text := range cmd.StringSlice("topics") {
		patterns = append(patterns, strings.TrimSpace(text))
	}
	if patterns == nil {
		return errors.New("--topics must say where the sender may write, such as --topics backups,alerts")
	}
	scope, err := acl.NewScope(patterns, "write-only")
	if err != nil {
		return err
	}
	name := cmd.Args().First()
	token, err := call(ctx, cmd, admin.AddSender, admin.Sender{Name: name, Topics: scope.Topics})
	if err != nil {
		return about(name, err)
	}
	server := fallbackHost
	if !settings.BaseURL.IsZero() {
		server = settings.BaseURL.String()
	}
	say(cmd, "sender %s added%s. Its token is shown only once:\n  %s", name, limitation(scope), string(token))
	say(cmd, "Try it:\n  curl -H 'Authorization: Bearer %s' -d 'Hello' %s", string(token), shellQuote(server+"/"+strings.ReplaceAll(patterns[0], "*", "test")))
	if settings.Private.Public == config.ReachPushes {
		say(cmd, "With public-access: pushes that is refused outside the private network. Set public-access: publish, or use \"tacet publish\" on this machine.")
	}
	return nil
}
