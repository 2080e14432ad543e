package daemon

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/server/admin"
)

// A Loader reads the settings anew, from the sources that the server started with.
type Loader struct {
	ForServing func() (*config.Config, error)
	Offline    func() (*config.Config, error) // looks no host up
}

// reload applies all of the new settings that can change now, or none.
func (d *Daemon) reload() {
	changes, err := d.applySettings()
	if err != nil {
		err = errors.Join(err, d.logFile.Reopen(d.current.Load().Log.File)) // it may have been rotated
		d.log.Error("The settings file was not reloaded, and nothing has changed", "error", err)
		return
	}
	if len(changes.Restart) > 0 {
		d.log.Warn("Some changed settings need a restart", "keys", strings.Join(changes.Restart, " "))
	}
	d.log.Info("Reloaded the settings", "changed", strings.Join(changes.Live, " "))
}

func (d *Daemon) applySettings() (config.Changes, error) {
	next, err := d.loader.ForServing()
	if err != nil {
		return config.Changes{}, err
	}
	settings, changes := d.current.Load().Reload(next)
	if next.File != settings.File {
		return changes, fmt.Errorf("the server started with %q, and would now read %q; put the file back, or restart", settings.File, next.File)
	}
	// The two steps that can fail come first.
	file, err := openLogFile(settings.Log.File)
	if err != nil {
		return changes, err
	}
	if d.Access != nil && settings.HasAccounts() {
		if err := d.Access.As(acl.Actor{Door: audit.Settings}).Reconcile(&settings.Auth.Declared); err != nil {
			_ = file.Close()
			return changes, err
		}
	}
	d.logFile.replace(file)
	d.levels.Set(settings.Log.Level, settings.Log.Overrides)
	if d.Server != nil {
		d.Server.Reload(settings)
	}
	d.current.Store(settings)
	for _, warning := range next.Warnings {
		d.log.Warn(warning)
	}
	return changes, nil
}

// Exposure adds how the file differs from what the server runs with. The server
// compares them itself, since only it knows its flags and variables.
func (r *running) Exposure() admin.Exposure {
	e := r.Server.Exposure()
	if next, err := r.daemon.loader.Offline(); err != nil {
		e.SettingsProblem = err.Error()
	} else {
		_, e.Unapplied = r.daemon.current.Load().Reload(next)
	}
	return e
}
