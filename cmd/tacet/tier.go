package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/server/admin"
)

func tierCommand() *cli.Command {
	return &cli.Command{
		Name: "tier", Usage: "Manage tiers, which give users limits of their own", Flags: hideSettings(config.AccessFlags()),
		Commands: []*cli.Command{
			{
				Name: "add", Aliases: []string{"a"}, Usage: "Add a tier", ArgsUsage: "CODE", Action: taking(1, 1, addTier),
				Flags: append(tierFlags(true), &cli.BoolFlag{Name: "ignore-exists", Usage: "Succeed, and change nothing, if the tier exists"}),
			},
			{
				Name: "change", Aliases: []string{"ch"}, Usage: "Change a tier's name or limits", ArgsUsage: "CODE",
				Flags: tierFlags(false), Action: taking(1, 1, changeTier),
			},
			{Name: "remove", Aliases: []string{"del", "rm"}, Usage: "Remove a tier that nobody has", ArgsUsage: "CODE", Action: taking(1, 1, removeTier)},
			{Name: "list", Aliases: []string{"l"}, Usage: "List tiers", Flags: jsonFlag(), Action: taking(0, 0, listTiers)},
		},
	}
}

// A tierLimit is one of a quota's numbers, as a flag and as a line of a listing.
type tierLimit struct {
	flag, title, initial string
	set                  func(string) error
	show                 func() string
}

func tierLimits(q *acl.Quota) []tierLimit {
	files := &q.Attachments
	return []tierLimit{
		countLimit("message-limit", "Message limit", "5000", &q.Messages),
		durationLimit("message-expiry-duration", "Message expiry duration", "12h", &q.MessageExpiry),
		countLimit("email-limit", "Email limit", "20", &q.Emails),
		countLimit("call-limit", "Phone call limit", "0", &q.Calls),
		countLimit("reservation-limit", "Reservation limit", "3", &q.Reservations),
		sizeLimit("attachment-file-size-limit", "Attachment file size limit", "15M", &files.FileSize),
		sizeLimit("attachment-total-size-limit", "Attachment total size limit", "100M", &files.TotalSize),
		durationLimit("attachment-expiry-duration", "Attachment expiry duration", "6h", &files.Expiry),
		sizeLimit("attachment-bandwidth-limit", "Attachment daily bandwidth limit", "1G", &files.Bandwidth),
	}
}

var (
	countLimit    = limitOf(strconv.Atoi, strconv.Itoa)
	sizeLimit     = limitOf(lenient.Size, showSize)
	durationLimit = limitOf(lenient.Duration, func(d time.Duration) string { return fmt.Sprintf("%s (%d seconds)", d, d/time.Second) })
)

func limitOf[T any](parse func(string) (T, error), show func(T) string) func(flag, title, initial string, value *T) tierLimit {
	return func(flag, title, initial string, value *T) tierLimit {
		set := func(text string) (err error) {
			*value, err = parse(text)
			return err
		}
		return tierLimit{flag, title, initial, set, func() string { return show(*value) }}
	}
}

func tierFlags(withDefaults bool) []cli.Flag {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "name", Usage: "The name that users see"},
		// Scripts written for ntfy may pass these. There is no billing for them to affect.
		&cli.StringFlag{Name: "stripe-monthly-price-id", Hidden: true},
		&cli.StringFlag{Name: "stripe-yearly-price-id", Hidden: true},
	}
	for _, limit := range tierLimits(new(acl.Quota)) {
		flags = append(flags, &cli.StringFlag{Name: limit.flag, Usage: limit.title, Value: when(withDefaults, limit.initial)})
	}
	return flags
}

// saveTier applies the flags that have a value, and runs the operation.
func saveTier(ctx context.Context, cmd *cli.Command, op admin.Op[acl.Tier, admin.None], tier acl.Tier, done string) error {
	tier.Name = cmp.Or(cmd.String("name"), tier.Name)
	for _, limit := range tierLimits(&tier.Quota) {
		if text := cmd.String(limit.flag); text != "" {
			if err := limit.set(text); err != nil {
				return fmt.Errorf("--%s: %w", limit.flag, err)
			}
		}
	}
	if _, err := call(ctx, cmd, op, tier); err != nil {
		return err
	}
	say(cmd, "tier %s\n", done)
	showTier(cmd, &tier)
	return nil
}

func findTier(ctx context.Context, cmd *cli.Command, code string) (*acl.Tier, error) {
	tiers, err := call(ctx, cmd, admin.ListTiers, admin.None{})
	if i := slices.IndexFunc(tiers, func(t *acl.Tier) bool { return t.Code == code }); i >= 0 {
		return tiers[i], nil
	}
	return nil, cmp.Or(err, acl.ErrNoTier)
}

func addTier(ctx context.Context, cmd *cli.Command, args []string) error {
	switch _, err := findTier(ctx, cmd, args[0]); {
	case err == nil && cmd.Bool("ignore-exists"):
		say(cmd, "tier %s already exists (exited successfully)", args[0])
		return nil
	case err != nil && !errors.Is(err, acl.ErrNoTier):
		return err
	}
	return saveTier(ctx, cmd, admin.AddTier, acl.Tier{Code: args[0], Name: args[0]}, "added")
}

func changeTier(ctx context.Context, cmd *cli.Command, args []string) error {
	tier, err := findTier(ctx, cmd, args[0])
	if err != nil {
		return err
	}
	return saveTier(ctx, cmd, admin.ReplaceTier, *tier, "updated")
}

func removeTier(ctx context.Context, cmd *cli.Command, args []string) error {
	_, err := call(ctx, cmd, admin.RemoveTier, args[0])
	return report(cmd, err, "tier %s removed", args[0])
}

func listTiers(ctx context.Context, cmd *cli.Command, _ []string) error {
	tiers, err := call(ctx, cmd, admin.ListTiers, admin.None{})
	if err == nil && cmd.Bool("json") {
		return printJSONList(cmd, tiers)
	}
	for _, tier := range tiers {
		showTier(cmd, tier)
	}
	return err
}

func showTier(cmd *cli.Command, tier *acl.Tier) {
	say(cmd, "tier %s\n- Name: %s", tier.Code, printable(tier.Name))
	for _, limit := range tierLimits(&tier.Quota) {
		say(cmd, "- %s: %s", limit.title, limit.show())
	}
}
