package main

import (
	"cmp"
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/admin"
)

func auditCommand() *cli.Command {
	return &cli.Command{
		Name: "audit", Usage: "List admins' logins, and who changed which user, rule or key",
		Flags:  append(hideSettings(config.AccessFlags()), jsonFlag()...),
		Action: taking(0, 0, showAudit),
	}
}

func showAudit(ctx context.Context, cmd *cli.Command, _ []string) error {
	entries, err := call(ctx, cmd, admin.ListAudit, admin.None{})
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		return printJSONList(cmd, entries)
	}
	table := tabwriter.NewWriter(cmd.Root().Writer, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WHEN\tWHO\tDOOR\tWHAT")
	for _, e := range entries {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", e.Time.Local().Format(time.RFC3339), cmp.Or(e.Name, "-"), e.Door, e.What)
	}
	return table.Flush()
}
