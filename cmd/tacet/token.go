package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/parse/timephrase"
	"github.com/tacet-push/tacet/server/admin"
)

func tokenCommand() *cli.Command {
	return &cli.Command{
		Name: "token", Usage: "Manage access tokens", Flags: hideSettings(config.AccessFlags()),
		Commands: []*cli.Command{
			{
				Name: "add", Aliases: []string{"a"}, Usage: "Make a token, and show it this once", ArgsUsage: "NAME",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "expires", Aliases: []string{"e"}, Usage: "A duration such as 30d, a time or a phrase", DefaultText: "never"},
					&cli.StringFlag{Name: "label", Aliases: []string{"l"}, Usage: "What the token is for"},
					&cli.StringSliceFlag{Name: "topics", Usage: "Limit the token to these topic patterns"},
					&cli.StringFlag{Name: "permission", Usage: "Limit the token to read-only or write-only"},
				},
				Action: taking(1, 1, addToken),
			},
			{
				Name: "remove", Aliases: []string{"del", "rm"}, Usage: "Remove a token, given whole or as it is listed",
				ArgsUsage: "NAME TOKEN", Action: taking(2, 2, removeToken),
			},
			{Name: "list", Aliases: []string{"l"}, Usage: "List the beginnings of tokens", Flags: jsonFlag(), ArgsUsage: "[NAME]", Action: taking(0, 1, listTokens)},
			{Name: "generate", Usage: "Print a token for auth-tokens, without storing it", Action: taking(0, 0, generateToken)},
		},
	}
}

func addToken(ctx context.Context, cmd *cli.Command, args []string) (err error) {
	request := admin.TokenRequest{User: acl.ResolveName(args[0]), Label: cmd.String("label")}
	if request.Expires, err = parseExpiry(cmd.String("expires"), time.Now()); err != nil {
		return err
	}
	if request.Scope, err = tokenScope(cmd); err != nil {
		return err
	}
	token, err := call(ctx, cmd, admin.AddToken, request)
	return report(cmd, about(args[0], err), "token %s created for user %s, %s%s", string(token), args[0], expiry(request.Expires, time.UnixDate), limitation(request.Scope))
}

// tokenScope refuses an empty flag: an unset shell variable must not lift a limit.
func tokenScope(cmd *cli.Command) (*acl.Scope, error) {
	var patterns []string
	if cmd.IsSet("topics") {
		patterns = append([]string{}, cmd.StringSlice("topics")...)
	}
	if cmd.IsSet("permission") && cmd.String("permission") == "" {
		return nil, acl.ErrScope
	}
	return acl.NewScope(patterns, cmd.String("permission"))
}

func limitation(scope *acl.Scope) string {
	if scope == nil {
		return ""
	}
	var patterns []string
	for _, pattern := range scope.Topics {
		patterns = append(patterns, string(pattern))
	}
	return ", limited to " + scope.Permission.String() + " access to " + strings.Join(patterns, ",")
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	if text == "" || text == "0" || text == "never" {
		return time.Time{}, nil
	}
	at, err := timephrase.Parse(text, now)
	if err != nil || !at.After(now) || at.Year() > 9999 { // probably milliseconds, and cannot be stored
		return at, errors.New("--expires needs a duration such as 30d, a future time in Unix seconds or RFC 3339, or a phrase such as \"next friday\"")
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
	err := change(ctx, cmd, args[0], admin.RemoveToken, admin.TokenRequest{User: args[0], Token: acl.Token(args[1])})
	return report(cmd, err, "token %s for user %s removed", args[1], args[0])
}

func listTokens(ctx context.Context, cmd *cli.Command, args []string) error {
	directory, err := queryUsers(ctx, cmd, args, admin.UserQuery{})
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		type listed struct {
			User string
			admin.Token
		}
		var tokens []listed
		for _, user := range directory.Users {
			for _, t := range user.Tokens {
				tokens = append(tokens, listed{user.Name, t})
			}
		}
		return printJSONList(cmd, tokens)
	}
	found := false
	for _, user := range directory.Users {
		if len(user.Tokens) > 0 {
			found = true
			say(cmd, "user %s", user.Name)
		}
		for _, t := range user.Tokens {
			say(cmd, "- %s%s, %s%s%s", t.Hint, when(t.Label != "", " ("+printable(t.Label)+")"),
				expiry(t.Expires, time.RFC822), limitation(t.Scope), when(t.Declared, " (server config)"))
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
