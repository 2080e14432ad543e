// Package build says which source this program was made from.
package build

import (
	"runtime/debug"
	"time"
)

// Version is that of the module.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Commit returns the hash and the time of the commit. They are empty and zero
// for a build outside a checkout.
func Commit() (hash string, at time.Time) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				hash = setting.Value
			case "vcs.time":
				at, _ = time.Parse(time.RFC3339, setting.Value) // Go writes it so
			}
		}
	}
	return hash, at
}
