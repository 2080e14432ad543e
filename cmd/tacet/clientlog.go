package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/internal/logging"
)

// clientLog returns the log of a client command. The root's flags and their
// variables shape it, and the server's settings file does not.
func clientLog(cmd *cli.Command) (*slog.Logger, error) {
	level, err := logging.ParseLevel(cmp.Or(logSetting(cmd, "log-level"), "info"))
	if err != nil {
		return nil, fmt.Errorf("log-level: %w", err)
	}
	if logToggle(cmd, "trace") {
		level = logging.LevelTrace
	} else if logToggle(cmd, "debug") {
		level = slog.LevelDebug
	}
	out := os.Stderr
	if path := logSetting(cmd, "log-file"); path != "" {
		// It stays open until the command exits.
		if out, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
			return nil, fmt.Errorf("log-file: %w", err)
		}
	}
	log, levels := logging.New(out, logging.Format{
		JSON:    strings.EqualFold(logSetting(cmd, "log-format"), "json"),
		NoDates: logToggle(cmd, "no-log-dates"),
	})
	levels.Set(level, nil)
	return log, nil
}

func logSetting(cmd *cli.Command, name string) string {
	if cmd.IsSet(name) {
		return fmt.Sprint(cmd.Value(name))
	}
	return variable(variableName(name))
}

func logToggle(cmd *cli.Command, name string) bool {
	on, _ := strconv.ParseBool(logSetting(cmd, name))
	return on
}
