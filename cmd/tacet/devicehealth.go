package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/server/admin"
)

func healthCommands() []*cli.Command {
	return []*cli.Command{
		{Name: "show", Usage: "Say whether a phone gets its pushes, and if not why", ArgsUsage: "NAME", Flags: jsonFlag(), Action: taking(1, 1, showDevice)},
		{Name: "test", Usage: "Send a phone a visible message, and say how far it got", ArgsUsage: "NAME", Action: taking(1, 1, testDevice)},
	}
}

func showDevice(ctx context.Context, cmd *cli.Command, args []string) error {
	if args[0] == "" {
		return usageError(cmd)
	}
	reports, err := ask(ctx, cmd, admin.DeviceHealth, args[0])
	if err != nil {
		return err
	}
	r := reports[0]
	if cmd.Bool("json") {
		return printJSON(cmd, r)
	}
	say(cmd, "%s%s: %s%s\n", r.Name, when(r.Shared, " (a shared account)"), r.Verdict.Verdict, when(r.Cure != "", "\ncure: "+r.Cure))
	table := tabwriter.NewWriter(cmd.Root().Writer, 0, 0, 2, ' ', 0)
	row := func(label string, value ...any) { fmt.Fprintf(table, "%s\t%s\n", label, fmt.Sprint(value...)) }
	row("open streams", r.Streams, when(r.Streams > 0, " ("+strings.Join(slices.Sorted(maps.Keys(r.Protocols)), ", ")+")"))
	row("last seen", ago(r.LastSeen))
	if !r.LastHeard.IsZero() {
		row("tunnel last heard", ago(r.LastHeard))
	}
	row("endpoints", r.Endpoints)
	row("last push accepted", ago(r.LastAccepted))
	row("last known to have arrived", ago(r.LastArrived))
	row("pushes waiting", r.Waiting)
	row("pushes expired", r.Expired)
	for _, owner := range slices.Sorted(maps.Keys(r.Withheld)) {
		row("endpoints withheld", r.Withheld[owner], ", owned by ", owner)
	}
	row("topics withheld by the rules", r.Forbidden)
	if refusal := r.LastRefusal; !refusal.Time.IsZero() {
		row("last refusal", ago(refusal.Time), ": ", refusal.Cause, " (", printable(refusal.Detail), ")")
	}
	return table.Flush()
}

func ago(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return time.Since(t).Truncate(time.Second).String() + " ago"
}

func testDevice(ctx context.Context, cmd *cli.Command, args []string) error {
	result, err := ask(ctx, cmd, admin.TestDevice, args[0])
	if err == nil && !result.Arrived {
		return errors.New(result.Text)
	}
	return report(cmd, err, "%s", result.Text)
}
