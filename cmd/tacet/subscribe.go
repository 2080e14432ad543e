package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"sync"

	"github.com/urfave/cli/v3"
	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/internal/client"
)

func subscribeCommand() *cli.Command {
	return &cli.Command{
		Name: "subscribe", Aliases: []string{"sub"}, Usage: "Print messages, or run a command for each", ArgsUsage: "[TOPIC [COMMAND]]",
		Description: topicHelp + ` COMMAND is run by /bin/sh, and finds
the message in $id, $time, $topic, $message, $title, $priority, $tags and $raw.

   tacet subscribe alerts                       print each message as JSON
   tacet subscribe alerts 'notify-send "$m"'    run a command for each
   tacet subscribe --poll --since 1h alerts     print what is stored, and exit
   tacet subscribe --from-config                follow the list in client.yml`,
		Flags: clientFlags(
			&cli.StringFlag{Name: "since", Aliases: []string{"s"}, Usage: "Begin in the past: all, latest, a message ID, a Unix time or a duration"},
			&cli.BoolFlag{Name: "from-config", Aliases: []string{"C", "from_config"}, Usage: "Subscribe to the topics in client.yml", HideDefault: true},
			&cli.BoolFlag{Name: "poll", Aliases: []string{"p"}, Usage: "Read the stored messages, and exit", HideDefault: true},
			&cli.BoolFlag{Name: "scheduled", Aliases: []string{"sched", "S"}, Usage: "Include messages that are not due yet", HideDefault: true},
		),
		Action: taking(0, 2, subscribe),
	}
}

// A feed is messages to read, and the command to run for each.
type feed struct {
	client.Query
	command string // empty to print them
}

func subscribe(ctx context.Context, cmd *cli.Command, args []string) error {
	log, err := clientLog(cmd)
	if err != nil {
		return err
	}
	feeds, err := chooseFeeds(cmd, args)
	if err != nil {
		return err
	}
	readers, ctx := errgroup.WithContext(ctx)
	read := client.New(log).Subscribe
	if cmd.Bool("poll") {
		read = client.New(log).Poll
		readers.SetLimit(1) // in the order of the list
	}
	var turn sync.Mutex // commands run one at a time
	for _, f := range feeds {
		f.Since, f.Scheduled = cmd.String("since"), cmd.Bool("scheduled")
		readers.Go(func() error {
			return read(ctx, f.Query, func(message *client.Event) error {
				turn.Lock()
				defer turn.Unlock()
				return f.deliver(message, log)
			})
		})
	}
	return readers.Wait()
}

func chooseFeeds(cmd *cli.Command, args []string) (feeds []feed, err error) {
	settings, err := loadClientConfig(cmd)
	if err != nil {
		return nil, err
	}
	if !cmd.Bool("from-config") {
		settings.Subscriptions = nil
	}
	if len(args) == 0 && len(settings.Subscriptions) == 0 {
		return nil, errors.New("there is nothing to subscribe to: give a topic, or --from-config and a subscribe list in client.yml")
	}
	login, err := flagLogin(cmd)
	for _, s := range settings.Subscriptions {
		query, queryErr := settings.Query(s, login)
		feeds, err = append(feeds, feed{query, s.Command}), cmp.Or(err, queryErr)
	}
	if len(args) > 0 {
		target, targetErr := settings.Target(args[0], login)
		feeds, err = append(feeds, feed{client.Query{Target: target}, cmd.Args().Get(1)}), cmp.Or(err, targetErr)
	}
	return feeds, err
}

// deliver prints a message, or runs the command with the message in its
// environment alone. A command that fails does not end the subscription.
func (f feed) deliver(message *client.Event, log *slog.Logger) error {
	if f.command == "" {
		_, err := fmt.Println(message.Raw)
		return err
	}
	shell := exec.Command("/bin/sh", "-c", f.command)
	shell.Env = append(os.Environ(), message.Environment()...)
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := shell.Run(); err != nil {
		log.Warn("The command failed", "id", message.ID, "error", err)
	}
	return nil
}
