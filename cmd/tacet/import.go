package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/storage"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:  "import",
		Usage: "Take over ntfy's databases and attachments",
		Description: "Stop ntfy, and run this as the same user and with the same settings. Each of ntfy's databases is\n" +
			"replaced by a sealed one, and kept as NAME.ntfy. If the import is interrupted, run it again.",
		Flags:  hideSettings(config.Flags()),
		Action: taking(0, 0, importNtfy),
	}
}

func importNtfy(_ context.Context, cmd *cli.Command, _ []string) error {
	settings, err := config.Load(cmd)
	if err != nil {
		return err
	}
	var summary storage.ImportSummary
	options := daemon.StorageOptions(settings)
	err = options.AsOwner(func() error {
		summary, err = options.Import(settings.UnifiedPush.Topics, progressOf(cmd))
		return err
	})
	switch {
	case err != nil:
		return err
	case summary.Replaced > 0:
		printImportSummary(cmd, settings, summary)
	case len(summary.Earlier) > 0:
		say(cmd, "Nothing to import, and nothing changed. Already tacet's: %s", strings.Join(summary.Earlier, ", "))
		printOriginals(cmd, settings, summary.Originals)
	default:
		return errors.New("auth-file, cache-file and web-push-file name no database of ntfy's: give its settings with --config")
	}
	return nil
}

func printImportSummary(cmd *cli.Command, settings *config.Config, s storage.ImportSummary) {
	printCounts(cmd, "Carried over:", s.Carried)
	printCounts(cmd, "Skipped:", s.Skipped)
	printOriginals(cmd, settings, s.Originals)
	if len(s.Earlier) > 0 {
		say(cmd, "Left as they were, being tacet's already: %s", strings.Join(s.Earlier, ", "))
	}
	if s.CaseMatters {
		say(cmd, `Rules now tell upper from lower case, which ntfy before 2.24 did not. Check them with "tacet access".`)
	}
	if s.CacheSize >= settings.CacheSizeLimit {
		say(cmd, "The messages take %d bytes. Raise cache-size-limit, or new ones are refused until these expire.", s.CacheSize)
	}
	if s.OwnerChanged {
		say(cmd, "ntfy's files belong to another user. Give the new ones, with the key and the locks, to the user that runs tacet.")
	}
	say(cmd, `Back up %s: nothing opens without it. Then run "tacet serve" with the same settings.`, settings.StorageKeyFile)
}

func printCounts(cmd *cli.Command, heading string, counts map[string]int64) {
	maps.DeleteFunc(counts, func(_ string, n int64) bool { return n == 0 })
	say(cmd, "%s%s", heading, when(len(counts) == 0, " nothing"))
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		say(cmd, "%9d  %s", counts[what], what)
	}
}

func printOriginals(cmd *cli.Command, settings *config.Config, paths []string) {
	if len(paths) == 0 {
		return
	}
	say(cmd, "The originals are kept, and they are in clear. Delete them once tacet works for you:")
	for _, path := range paths {
		say(cmd, "  %s*", path)
	}
	if dir := settings.Attachments.Dir; dir != "" {
		say(cmd, "  the files in %s whose names do not end in .sealed", dir)
	}
}
