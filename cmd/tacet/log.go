package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/logging"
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
	log, _, _, err := daemon.NewLog(config.Log{ // its file stays open until the command exits
		Level: level, File: logSetting(cmd, "log-file"),
		Format: logging.Format{JSON: strings.EqualFold(logSetting(cmd, "log-format"), "json"), NoDates: logToggle(cmd, "no-log-dates")},
	})
	return log, err
}

func logSetting(cmd *cli.Command, name string) string {
	if cmd.IsSet(name) {
		return fmt.Sprint(cmd.Value(name))
	}
	return variable(name)
}

func logToggle(cmd *cli.Command, name string) bool {
	on, _ := strconv.ParseBool(logSetting(cmd, name))
	return on
}
