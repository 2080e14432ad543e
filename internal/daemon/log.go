package daemon

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/build"
	"github.com/tacet-push/tacet/internal/observe/logging"
)

// A LogFile is where the log goes: a file that can be replaced while in use, or else standard error.
type LogFile struct {
	mu   sync.Mutex
	file *os.File
}

func (l *LogFile) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.file, os.Stderr).Write(line)
}

// Reopen keeps the old file if the new one cannot be opened.
func (l *LogFile) Reopen(path string) error {
	file, err := openLogFile(path)
	if err == nil {
		l.replace(file)
	}
	return err
}

func (l *LogFile) replace(file *os.File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.file.Close() // an error if there was none
	l.file = file
}

// openLogFile returns nil for an empty path.
func openLogFile(path string) (*os.File, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("log-file: %w", err)
	}
	return file, nil
}

// NewLog returns the log, and the means to change its level and its file.
func NewLog(settings config.Log) (*slog.Logger, *logging.Levels, *LogFile, error) {
	file := new(LogFile)
	if err := file.Reopen(settings.File); err != nil {
		return nil, nil, nil, err
	}
	log, levels := logging.New(file, settings.Format)
	levels.Set(settings.Level, settings.Overrides)
	return log, levels, file, nil
}

func (d *Daemon) openLog() (err error) {
	if d.log, d.levels, d.logFile, err = NewLog(d.settings.Log); err != nil {
		return err
	}
	d.onClose(func() error { d.logFile.replace(nil); return nil })
	d.sites.Log = d.log
	d.log.Info("Starting tacet", "version", build.Version())
	for _, warning := range d.settings.Warnings {
		d.log.Warn(warning)
	}
	return nil
}
