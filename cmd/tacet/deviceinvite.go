package main

import (
	"context"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/admin"
)

func invitationCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "invite", Usage: "Print a link that sets a phone up, one for each name", ArgsUsage: "NAME...",
			Flags:  []cli.Flag{&cli.StringSliceFlag{Name: "topics", Usage: "Shared topics that the phones may read, and will subscribe to"}},
			Action: taking(1, maxInvitedAtOnce, withSettings(inviteDevices)),
		},
		{Name: "invitations", Usage: "List the invitations that have not been used", Flags: jsonFlag(), Action: taking(0, 0, listInvitations)},
		{Name: "withdraw", Usage: "Make an unused invitation's link worthless", ArgsUsage: "NAME", Action: taking(1, 1, withdrawInvitation)},
	}
}

const maxInvitedAtOnce = 1000

func inviteDevices(ctx context.Context, cmd *cli.Command, settings *config.Config) error {
	var orders []admin.InviteOrder
	names := cmd.Args().Slice()
	for i, name := range names {
		order, err := admin.NewInviteOrder(settings, name, cmd.StringSlice("topics"))
		if err != nil {
			return fmt.Errorf("device %s: %w", printable(name), err)
		}
		if !slices.Contains(names[:i], name) { // a second link would undo the first
			orders = append(orders, order)
		}
	}
	for i, order := range orders {
		link, err := call(ctx, cmd, admin.Invite, order)
		if err != nil {
			return fmt.Errorf("device %s: %w", order.Name, err)
		}
		say(cmd, "%sinvitation for %s, which works once and %s:\n  %s", when(i > 0, "\n"), order.Name, expiry(link.Expires, time.RFC822), link.URL)
		if link.Again {
			say(cmd, "The device's present login and tunnel key work until this link is used. It keeps its endpoints.")
		}
		if err := showQRCode(cmd, "Send it to the phone's owner, or scan this with the phone's camera:", link.URL); err != nil {
			return err
		}
	}
	return nil
}

func listInvitations(ctx context.Context, cmd *cli.Command, _ []string) error {
	invitations, err := call(ctx, cmd, admin.ListInvitations, admin.None{})
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		return printJSONList(cmd, invitations)
	}
	table := tabwriter.NewWriter(cmd.Root().Writer, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE")
	for _, i := range invitations {
		state := expiry(i.Expires, time.RFC822)
		if !time.Now().Before(i.Expires) {
			state = "expired"
		}
		fmt.Fprintf(table, "%s\t%s\n", i.Name, state)
	}
	return table.Flush()
}

func withdrawInvitation(ctx context.Context, cmd *cli.Command, args []string) error {
	err := change(ctx, cmd, "", admin.WithdrawInvitation, args[0])
	return report(cmd, err, "invitation for %s withdrawn", args[0])
}
