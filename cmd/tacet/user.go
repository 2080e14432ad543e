package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/admin"
)

const passwordHelp = "The password comes from TACET_PASSWORD_HASH or TACET_PASSWORD (or their NTFY_ forms), or else is asked for."

func userCommand() *cli.Command {
	return &cli.Command{
		Name: "user", Usage: "Manage users", Flags: hideSettings(config.AccessFlags()),
		Commands: []*cli.Command{
			{
				Name: "add", Aliases: []string{"a"}, Usage: "Add a user", ArgsUsage: "NAME", Description: passwordHelp,
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "role", Aliases: []string{"r"}, Value: string(acl.RoleUser), Usage: "user or admin"},
					&cli.BoolFlag{Name: "ignore-exists", Usage: "Succeed, and change nothing, if the user exists"},
				},
				Action: taking(1, 1, addUser),
			},
			{Name: "remove", Aliases: []string{"del", "rm"}, Usage: "Remove a user", ArgsUsage: "NAME", Action: taking(1, 1, removeUser)},
			{Name: "list", Aliases: []string{"l"}, Usage: "List users and their rules", Flags: jsonFlag(), Action: taking(0, 0, showAccess)},
			{
				Name: "change-pass", Aliases: []string{"chp"}, Usage: "Change a user's password", ArgsUsage: "NAME",
				Description: passwordHelp, Action: taking(1, 1, changePassword),
			},
			{Name: "change-role", Aliases: []string{"chr"}, Usage: "Change a user's role", ArgsUsage: "NAME ROLE", Action: taking(2, 2, changeRole)},
			{
				Name: "change-tier", Aliases: []string{"cht"}, Usage: "Change a user's tier; - removes it", ArgsUsage: "NAME TIER",
				Action: taking(2, 2, changeUserTier),
			},
			{Name: "release", Usage: "Free a user's endpoints for their next readers", ArgsUsage: "NAME", Action: taking(1, 1, releaseEndpoints)},
			{Name: "hash", Usage: "Print a password's hash, for auth-users", Description: passwordHelp, Action: taking(0, 0, printHash)},
		},
	}
}

// findUsers returns everyone, or the one user that args names. Only JSON shows their tokens.
func findUsers(ctx context.Context, cmd *cli.Command, args []string) (admin.Directory, error) {
	return queryUsers(ctx, cmd, args, admin.UserQuery{WithoutTokens: !cmd.Bool("json")})
}

func queryUsers(ctx context.Context, cmd *cli.Command, args []string, query admin.UserQuery) (admin.Directory, error) {
	if len(args) == 0 {
		return call(ctx, cmd, admin.FindUsers, query)
	}
	name := acl.ResolveName(args[0])
	query.Name = name
	directory, err := call(ctx, cmd, admin.FindUsers, query)
	if err != nil {
		return directory, err
	}
	if directory.Users = slices.DeleteFunc(directory.Users, func(u admin.User) bool { return u.Name != name }); len(directory.Users) == 0 {
		return directory, about(name, acl.ErrNoUser)
	}
	return directory, nil
}

func addUser(ctx context.Context, cmd *cli.Command, args []string) error {
	name := args[0]
	role, err := acl.ParseRole(cmd.String("role"))
	if err := cmp.Or(acl.CheckUserName(name), err); err != nil {
		return err
	}
	// Asked first, so that nobody types a password in vain.
	switch _, err := findUsers(ctx, cmd, args); {
	case err == nil && cmd.Bool("ignore-exists"):
		say(cmd, "user %s already exists (exited successfully)", name)
		return nil
	case err == nil:
		return about(name, acl.ErrUserExists)
	case !errors.Is(err, acl.ErrNoUser):
		return err
	}
	hash, err := newPassword()
	if err != nil {
		return err
	}
	err = change(ctx, cmd, name, admin.AddUser, admin.Account{Name: name, Role: role, Hash: hash})
	return report(cmd, err, "user %s added with role %s", name, role)
}

func removeUser(ctx context.Context, cmd *cli.Command, args []string) error {
	err := change(ctx, cmd, args[0], admin.RemoveUser, acl.ResolveName(args[0]))
	return report(cmd, err, "user %s removed", args[0])
}

func changePassword(ctx context.Context, cmd *cli.Command, args []string) error {
	if _, err := findUsers(ctx, cmd, args); err != nil {
		return err
	}
	hash, err := newPassword()
	if err != nil {
		return err
	}
	err = change(ctx, cmd, args[0], admin.SetHash, admin.Account{Name: acl.ResolveName(args[0]), Hash: hash})
	return report(cmd, err, "changed password for user %s", args[0])
}

func changeRole(ctx context.Context, cmd *cli.Command, args []string) error {
	err := change(ctx, cmd, args[0], admin.SetRole, admin.Account{Name: acl.ResolveName(args[0]), Role: acl.Role(args[1])})
	return report(cmd, err, "changed role for user %s to %s", args[0], args[1])
}

func changeUserTier(ctx context.Context, cmd *cli.Command, args []string) error {
	if err := change(ctx, cmd, args[0], admin.SetTier, admin.Account{Name: acl.ResolveName(args[0]), Tier: args[1]}); err != nil {
		return err
	}
	if args[1] == acl.NoTier {
		say(cmd, "removed tier from user %s", args[0])
	} else {
		say(cmd, "changed tier for user %s to %s", args[0], args[1])
	}
	return nil
}

func releaseEndpoints(ctx context.Context, cmd *cli.Command, args []string) error {
	released, err := call(ctx, cmd, admin.ReleaseEndpoints, args[0])
	return report(cmd, about(args[0], err), "endpoints released from user %s: %d", args[0], released)
}

func printHash(_ context.Context, cmd *cli.Command, _ []string) error {
	hash, err := newPassword()
	return report(cmd, err, "%s", hash)
}

// newPassword takes a hash or a password from the environment, or asks for one.
func newPassword() (acl.PasswordHash, error) {
	if hash := variable("PASSWORD_HASH"); hash != "" {
		return acl.ParsePasswordHash(hash)
	}
	if password := variable("PASSWORD"); password != "" {
		return acl.HashPassword(password)
	}
	ask := passwordPrompt()
	password, err := ask("password: ")
	if errors.Is(err, io.EOF) {
		return "", errors.New("no password was given: type one, pipe it in, or set TACET_PASSWORD")
	} else if err != nil {
		return "", err
	}
	// A script may pipe the password in once or twice.
	if again, err := ask("confirm: "); !errors.Is(err, io.EOF) && again != password {
		return "", cmp.Or(err, errors.New("the passwords do not match"))
	}
	return acl.HashPassword(password)
}

// passwordPrompt returns a way to read one line, with no echo on a terminal.
func passwordPrompt() func(prompt string) (string, error) {
	if fd := int(os.Stdin.Fd()); term.IsTerminal(fd) {
		return func(prompt string) (string, error) {
			fmt.Fprint(os.Stderr, prompt)
			defer fmt.Fprintln(os.Stderr)
			password, err := term.ReadPassword(fd)
			return string(password), err
		}
	}
	lines := bufio.NewScanner(os.Stdin)
	return func(string) (string, error) {
		if !lines.Scan() {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return strings.TrimPrefix(lines.Text(), "\ufeff"), nil
	}
}
