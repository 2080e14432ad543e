package daemon

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/observe/logging"
)

// NewLog returns the log, and its file if it has one.
func NewLog(settings config.Log) (log *slog.Logger, levels *logging.Levels, file *os.File, err error) {
	if settings.File != "" {
		if file, err = os.OpenFile(settings.File, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
			return nil, nil, nil, fmt.Errorf("log-file: %w", err)
		}
	}
	log, levels = logging.New(cmp.Or(file, os.Stderr), settings.Format)
	levels.Set(settings.Level, settings.Overrides)
	return log, levels, file, nil
}

func (d *Daemon) openLog() (err error) {
	var file *os.File
	if d.log, d.levels, file, err = NewLog(d.settings.Log); err != nil {
		return err
	}
	if file != nil {
		d.onClose(file.Close)
	}
	d.sites.Log = d.log
	d.log.Info("Starting tacet", "version", build.Version())
	for _, warning := range d.settings.Warnings {
		d.log.Warn(warning)
	}
	return nil
}

func (d *Daemon) reloadLogLevel(reload func() (*config.Config, error)) {
	settings, err := reload()
	if err != nil {
		d.log.Warn("The log level was not reloaded", "error", err)
		return
	}
	d.levels.Set(settings.Log.Level, settings.Log.Overrides)
	d.log.Info("Reloaded the log level; other settings need a restart")
}
