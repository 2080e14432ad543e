package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/admin"
)

// connectedWithin is longer than any sensible keepalive, which a device with an
// open stream acknowledges.
const connectedWithin = 6 * time.Minute

func statusCommand() *cli.Command {
	return &cli.Command{Name: "status", Usage: "Show a running server's totals", Flags: config.AccessFlags(), Action: taking(0, 0, showStatus)}
}

func showStatus(ctx context.Context, cmd *cli.Command, _ []string) error {
	s, err := ask(ctx, cmd, admin.GetStatus, admin.None{})
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.Root().Writer, 0, 0, 2, ' ', 0)
	row := func(label, format string, args ...any) {
		fmt.Fprintf(table, "%s\t%s\n", label, fmt.Sprintf(format, args...))
	}
	row("version", "%s, up for %s", s.Version, time.Since(s.Started).Round(time.Second))
	row("open streams", "%d", s.Streams)
	row("endpoints", "%d", s.Endpoints)
	row("messages published", "%d", s.Published)
	row("messages stored", "%d, taking %.1f%% of cache-size-limit", s.Stored, 100*float64(s.StoredBytes)/float64(s.SizeLimit))
	row("pushes held for a first read", "%d", s.Held)
	if s.Heard != nil {
		connected := 0
		for _, heard := range s.Heard {
			if time.Since(heard) < connectedWithin {
				connected++
			}
		}
		row("devices heard lately", "%d of %d", connected, len(s.Heard))
	}
	for _, what := range slices.Sorted(maps.Keys(s.Figures.Drops)) {
		row(what, "%d", s.Figures.Drops[what])
	}
	for _, class := range slices.Sorted(maps.Keys(s.Figures.Wakes)) {
		row("Wakes: "+string(class), "%d", s.Figures.Wakes[class])
	}
	return table.Flush()
}
