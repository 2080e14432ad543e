package main

import (
	"context"
	"net/url"
	"strings"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name: "trace", Usage: "Show live what happens to one endpoint's pushes", ArgsUsage: "ENDPOINT",
		Description: "ENDPOINT is the topic's name, or the whole URL as an app shows it. Nothing is written to the server's log.",
		Flags:       config.AccessFlags(), Action: taking(1, 1, followTrace),
	}
}

// topicIn takes a topic's name, or an endpoint's URL as an app shows it.
func topicIn(text string) string {
	if u, err := url.Parse(text); err == nil {
		return strings.Trim(u.Path, "/")
	}
	return text
}

func followTrace(ctx context.Context, cmd *cli.Command, args []string) error {
	ctx, stop := daemon.UntilStopped(ctx)
	defer stop()
	name, err := topic.Parse(topicIn(args[0]))
	if err != nil {
		return err
	}
	started, err := ask(ctx, cmd, admin.StartTrace, name)
	if err != nil {
		return err
	}
	say(cmd, "tracing %s; Ctrl-C ends it", started.State)
	for {
		events, err := ask(ctx, cmd, admin.FollowTrace, started.Handle)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		for _, e := range events {
			say(cmd, "%s  %-8s  %s", e.Time.Local().Format("15:04:05.000"), e.Step, e.Detail)
		}
	}
}
