package main

import (
	"cmp"
	"context"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
)

func accessCommand() *cli.Command {
	return &cli.Command{
		Name: "access", Usage: "Show, set or reset access rules", ArgsUsage: "[NAME [PATTERN PERMISSION]]",
		Description: `NAME is a user, or "everyone". In a PATTERN, * stands for any run of characters.
PERMISSION is read-write, read-only, write-only or deny-all.

   tacet access                            list all rules
   tacet access everyone 'up*' write-only  let homeservers push
   tacet access phone 'up*' read-only      let a user read pushes
   tacet access --reset [NAME [PATTERN]]   remove rules`,
		Flags: append(append(hideSettings(config.AccessFlags()), jsonFlag()...),
			&cli.BoolFlag{Name: "reset", Aliases: []string{"r"}, Usage: "Remove one rule, a user's rules, or all", Local: true}),
		Action: taking(0, 3, access),
		Commands: []*cli.Command{
			{Name: "explain", Usage: "Name the rule that decides", ArgsUsage: "NAME TOPIC", Action: taking(2, 2, explain)},
		},
	}
}

func access(ctx context.Context, cmd *cli.Command, args []string) error {
	switch reset := cmd.Bool("reset"); {
	case reset && len(args) <= 2:
		return resetRules(ctx, cmd, args)
	case !reset && len(args) <= 1:
		return showAccess(ctx, cmd, args)
	case !reset && len(args) == 3:
		return setRule(ctx, cmd, args)
	}
	return usageError(cmd)
}

func setRule(ctx context.Context, cmd *cli.Command, args []string) error {
	pattern, patternErr := topic.ParsePattern(args[1])
	permission, permissionErr := acl.ParsePermission(args[2])
	if err := cmp.Or(patternErr, permissionErr); err != nil {
		return err
	}
	grant := admin.Grant{User: acl.ResolveName(args[0]), Pattern: pattern, Permission: permission}
	if err := change(ctx, cmd, args[0], admin.SetRule, grant); err != nil {
		return err
	}
	if permission == acl.Deny {
		say(cmd, "revoked all access to topic %s\n", pattern)
	} else {
		say(cmd, "granted %s access to topic %s\n", permission, pattern)
	}
	return showAccess(ctx, cmd, args[:1])
}

func resetRules(ctx context.Context, cmd *cli.Command, args []string) (err error) {
	var grant admin.Grant
	whose := "all users"
	if len(args) > 0 {
		if grant.User = acl.ResolveName(args[0]); grant.User == "" {
			return usageError(cmd) // an unset shell variable must not reset everyone
		}
		whose = "user " + grant.User
	}
	if len(args) > 1 {
		if grant.Pattern, err = topic.ParsePattern(args[1]); err != nil {
			return err
		}
		whose += " and topic " + args[1]
	}
	if err := change(ctx, cmd, grant.User, admin.ResetRules, grant); err != nil {
		return err
	}
	say(cmd, "reset access for %s\n", whose)
	return showAccess(ctx, cmd, args)
}

func showAccess(ctx context.Context, cmd *cli.Command, args []string) error {
	directory, err := findUsers(ctx, cmd, args)
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		return printJSONList(cmd, directory.Users)
	}
	for _, user := range directory.Users {
		tier := "none"
		if user.Tier != nil {
			tier = printable(user.Tier.Name)
		}
		say(cmd, "user %s (role: %s, tier: %s%s)", user.Name, user.Role, tier, when(user.Declared, ", server config"))
		if user.Unreadable {
			say(cmd, `- its record is damaged, and cannot be read: run "tacet restore", or "tacet user remove"`)
		}
		for _, rule := range user.Rules {
			say(cmd, "- %s access to topic %s%s", describe(rule.Permission), rule.Pattern, when(rule.Declared, " (server config)"))
		}
		if user.Role == acl.RoleAdmin {
			say(cmd, "- read-write access to all topics (admin role)")
		} else if len(user.Rules) == 0 {
			say(cmd, "- no topic-specific permissions")
		}
		if user.Name == acl.Everyone && directory.Default == acl.Deny {
			say(cmd, "- no access to any (other) topics (server config)")
		} else if user.Name == acl.Everyone {
			say(cmd, "- %s access to all (other) topics (server config)", directory.Default)
		}
	}
	return nil
}

func explain(ctx context.Context, cmd *cli.Command, args []string) error {
	name, err := topic.Parse(args[1])
	if err != nil {
		return err
	}
	user := acl.ResolveName(args[0])
	decision, err := call(ctx, cmd, admin.Explain, admin.Question{User: user, Topic: name})
	if err != nil {
		return about(user, err)
	}
	say(cmd, "user %s has %s access to topic %s", user, describe(decision.Permission), args[1])
	switch {
	case decision.Admin:
		say(cmd, "decided by the admin role")
	case decision.RuleOf == "":
		say(cmd, "decided by auth-default-access, as no rule matches")
	default:
		say(cmd, "decided by the rule: %s %s %s", decision.RuleOf, decision.Pattern, decision.Permission)
	}
	return nil
}

func describe(p acl.Permission) string {
	if p == acl.Deny {
		return "no"
	}
	return p.String()
}
