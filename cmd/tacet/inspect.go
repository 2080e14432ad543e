package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/doctor"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
)

// connectedWithin is longer than any sensible keepalive, which a device with an
// open stream acknowledges.
const connectedWithin = 6 * time.Minute

func statusCommand() *cli.Command {
	return &cli.Command{Name: "status", Usage: "Show a running server's totals", Flags: append(hideSettings(config.AccessFlags()), jsonFlag()...), Action: taking(0, 0, showStatus)}
}

func showStatus(ctx context.Context, cmd *cli.Command, _ []string) error {
	s, err := ask(ctx, cmd, admin.GetStatus, admin.None{})
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		return printJSON(cmd, s)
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
	if b := s.Backup; b != nil {
		age := cmp.Or(when(b.Newest.IsZero(), "none yet"), time.Since(b.Newest).Round(time.Second).String()+" ago")
		row("last backup", "%s%s", age, when(b.Problem != "", "; the last try failed: "+b.Problem))
	}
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
		row("Wakes: "+class, "%d", s.Figures.Wakes[class])
	}
	return table.Flush()
}

func traceCommand() *cli.Command {
	return &cli.Command{
		Name: "trace", Usage: "Show live what happens to the pushes of one phone or endpoint", ArgsUsage: "ENDPOINT",
		Description: "ENDPOINT is the topic's name, or the whole URL as an app shows it. Nothing is written to the server's log.",
		Flags:       append(hideSettings(config.AccessFlags()), &cli.StringFlag{Name: "device", Usage: "Follow all the endpoints of the device with this `NAME`"}),
		Action:      taking(0, 1, followTrace),
	}
}

// topicIn takes a topic's name, or an endpoint's URL as an app shows it.
func topicIn(text string) string {
	if u, err := url.Parse(text); err == nil {
		return strings.Trim(u.Path, "/")
	}
	return text
}

func startTrace(ctx context.Context, cmd *cli.Command, args []string) (admin.Trace, error) {
	switch device := cmd.String("device"); {
	case (device == "") == (len(args) == 0):
		return admin.Trace{}, errors.New("usage: tacet trace ENDPOINT, or tacet trace --device NAME")
	case device != "":
		return ask(ctx, cmd, admin.StartDeviceTrace, device)
	}
	if _, err := ask(ctx, cmd, admin.DeviceHealth, args[0]); err == nil && args[0] != "" {
		fmt.Fprintf(cmd.Root().ErrWriter, "%[1]s is taken as a topic; for the phone of that name, use: tacet trace --device %[1]s\n", args[0])
	}
	name, err := topic.ParsePath(topicIn(args[0]))
	if err != nil {
		return admin.Trace{}, err
	}
	return ask(ctx, cmd, admin.StartTrace, name)
}

func followTrace(ctx context.Context, cmd *cli.Command, args []string) error {
	ctx, stop := daemon.UntilStopped(ctx)
	defer stop()
	started, err := startTrace(ctx, cmd, args)
	if err != nil {
		return err
	}
	say(cmd, "tracing %s; Ctrl-C ends it", started.State)
	for {
		events, err := ask(ctx, cmd, admin.FollowTrace, started.Handle)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		for _, e := range events {
			say(cmd, "%s  %-8s  %s", e.Time.Local().Format("15:04:05.000"), e.Step, e.Detail)
		}
	}
}

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "Check the way from homeserver to phone, and say how to mend each fault",
		Description: "Give it the running server's settings. It changes nothing. A fault makes the exit code 1; a warning does not.",
		Flags:       hideSettings(config.Flags()), Action: taking(0, 0, withSettings(examine)),
	}
}

func examine(ctx context.Context, cmd *cli.Command, settings *config.Config) error {
	faults := 0
	for _, f := range doctor.Examine(ctx, daemon.Installation(settings), doctor.ThisMachine()) {
		const row = "%-9s  %-11s  %s"
		say(cmd, row, f.Severity, f.Check, f.Text)
		if f.Cure != "" {
			say(cmd, row, "", "", "cure: "+f.Cure)
		}
		if f.Severity == doctor.Fault {
			faults++
		}
	}
	if faults > 0 {
		return fmt.Errorf("found %d fault%s", faults, when(faults > 1, "s"))
	}
	return nil
}
