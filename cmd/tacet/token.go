package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/admin"
)

func tokenCommand() *cli.Command {
	return &cli.Command{
		Name: "token", Usage: "Manage access tokens", Flags: config.AccessFlags(),
		Commands: []*cli.Command{
			{
				Name: "add", Aliases: []string{"a"}, Usage: "Make a token, and show it this once", ArgsUsage: "NAME",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "expires", Aliases: []string{"e"}, Usage: "A duration such as 30d, or a time", DefaultText: "never"},
					&cli.StringFlag{Name: "label", Aliases: []string{"l"}, Usage: "What the token is for"},
				},
				Action: taking(1, 1, addToken),
			},
			{
				Name: "remove", Aliases: []string{"del", "rm"}, Usage: "Remove a token, given whole or as it is listed",
				ArgsUsage: "NAME TOKEN", Action: taking(2, 2, removeToken),
			},
			{Name: "list", Aliases: []string{"l"}, Usage: "List the beginnings of tokens", ArgsUsage: "[NAME]", Action: taking(0, 1, listTokens)},
			{Name: "generate", Usage: "Print a token for auth-tokens, without storing it", Action: taking(0, 0, generateToken)},
		},
	}
}

func addToken(ctx context.Context, cmd *cli.Command, args []string) (err error) {
	order := admin.TokenOrder{User: acl.ResolveName(args[0]), Label: cmd.String("label")}
	if order.Expires, err = parseExpiry(cmd.String("expires"), time.Now()); err != nil {
		return err
	}
	token, err := call(ctx, cmd, admin.AddToken, order)
	if err != nil {
		return about(args[0], err)
	}
	say(cmd, "token %s created for user %s, %s", string(token), args[0], expiry(order.Expires, time.UnixDate))
	return nil
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	if text == "" || text == "0" || text == "never" {
		return time.Time{}, nil
	}
	at, _ := time.Parse(time.RFC3339, text)
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		at = time.Unix(seconds, 0)
	} else if wait, err := config.ParseDuration(text); err == nil {
		at = now.Add(wait)
	}
	if !at.After(now) || at.Year() > 9999 { // probably milliseconds, and cannot be stored
		return at, errors.New("--expires needs a duration such as 30d, or a future time in Unix seconds or RFC 3339")
	}
	return at, nil
}

func expiry(at time.Time, layout string) string {
	if at.IsZero() {
		return "never expires"
	}
	return "expires " + at.Local().Format(layout)
}

func removeToken(ctx context.Context, cmd *cli.Command, args []string) error {
	if err := change(ctx, cmd, args[0], admin.RemoveToken, admin.TokenOrder{User: args[0], Token: acl.Token(args[1])}); err != nil {
		return err
	}
	say(cmd, "token %s for user %s removed", args[1], args[0])
	return nil
}

func listTokens(ctx context.Context, cmd *cli.Command, args []string) error {
	directory, err := findUsers(ctx, cmd, args)
	if err != nil {
		return err
	}
	found := false
	for _, user := range directory.Users {
		if len(user.Tokens) > 0 {
			found = true
			say(cmd, "user %s", user.Name)
		}
		for _, t := range user.Tokens {
			label := strconv.Quote(t.Label) // a label must not steer the terminal
			say(cmd, "- %s%s, %s%s", t.Hint, when(t.Label != "", " ("+label[1:len(label)-1]+")"),
				expiry(t.Expires, time.RFC822), when(t.Declared, " (server config)"))
		}
	}
	if !found && len(args) > 0 {
		say(cmd, "user %s has no access tokens", args[0])
	} else if !found {
		say(cmd, "no users with tokens")
	}
	return nil
}

func generateToken(_ context.Context, cmd *cli.Command, _ []string) error {
	say(cmd, "%s", string(acl.NewToken()))
	return nil
}
