package main

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/released"
	"github.com/tacet-push/tacet/marmot"
)

func TestReleasedCommandsStay(t *testing.T) {
	settings := flagNames(config.Flags())
	released.Check(t, "settings", slices.Concat(settings, flagNames(config.LogFlags())))

	var lines []string
	var describe func(parent string, cmd *cli.Command)
	describe = func(parent string, cmd *cli.Command) {
		for _, name := range cmd.Names() {
			lines = append(lines, parent+name)
		}
		path, flags := parent+cmd.Name+" ", flagNames(cmd.Flags)
		if !slices.ContainsFunc(settings, func(name string) bool { return !slices.Contains(flags, name) }) {
			lines = append(lines, path+"(every setting)")
			flags = slices.DeleteFunc(flags, func(name string) bool { return slices.Contains(settings, name) })
		}
		for _, name := range flags {
			lines = append(lines, path+name)
		}
		for _, sub := range cmd.Commands {
			describe(path, sub)
		}
	}
	describe("", newRoot())
	released.Check(t, "commands", lines)
}

// flagNames leaves out the spellings with underscores, which follow from the others.
func flagNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		for _, name := range flag.Names() {
			if !strings.Contains(name, "_") {
				names = append(names, when(len(name) > 1, "-")+"-"+name)
			}
		}
	}
	return names
}

func TestReleasedMetricsStay(t *testing.T) {
	manual := string(must.Get(os.ReadFile("../../docs/metrics.md")))
	enterCopy(t, must.Get(filepath.Abs(filepath.Join(formatsFolder, "1"))))
	t.Setenv("TACET_SMTP_SENDER_ADDR", "127.0.0.1:25") // nothing is sent
	t.Setenv("TACET_SMTP_SENDER_FROM", "push@example.org")
	t.Setenv("TACET_BASE_URL", "https://push.example.org")
	t.Setenv("TACET_LISTEN_HTTPS", "127.0.0.1:0")
	t.Setenv("TACET_BACKUP_DIR", "backups")
	t.Setenv("TACET_ACME_EMAIL", "ann@example.org")
	t.Setenv("TACET_ACME_DIRECTORY", "https://127.0.0.1:1/") // nor is anything ordered
	descriptions := make(chan *prometheus.Desc, 1000)
	openAt(t, time.Now(), func(d opened) {
		marmot.New(marmot.Settings{}, d.Metrics, slog.Default())
		d.Metrics.Registry.Describe(descriptions)
	})
	close(descriptions)

	var lines []string
	own := regexp.MustCompile(`fqName: "((?:ntfy|tacet)_\w+)".*variableLabels: (\{.*\})\}`)
	for description := range descriptions {
		if m := own.FindStringSubmatch(description.String()); m != nil {
			lines = append(lines, strings.TrimSuffix(m[1]+m[2], "{}"))
			if !strings.Contains(manual, "`"+strings.TrimSuffix(m[1], "_failure")) {
				t.Errorf("docs/metrics.md lacks %s", m[1])
			}
		}
	}
	released.Check(t, "metrics", lines)
}
