// Package testca prepares Pebble, Let's Encrypt's ACME server for tests.
package testca

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/tacet-push/tacet/internal/test/testcert"
)

// Options say where Pebble listens and validates.
type Options struct {
	Listen, Management string // the latter serves the issuing root at /roots/0
	HTTPPort, TLSPort  int
	Lifetime           time.Duration  // of what it issues
	Identity           testcert.Files // for its own listeners
}

// Environment keeps Pebble from dawdling, and makes it validate every order anew.
var Environment = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "PEBBLE_AUTHZREUSE=0"}

// Directory is the value for acme-directory.
func (o Options) Directory() string { return "https://" + o.Listen + "/dir" }

// Write puts Pebble's settings into a folder, and returns its arguments.
func (o Options) Write(folder string) ([]string, error) {
	settings, err := json.Marshal(map[string]any{"pebble": map[string]any{
		"listenAddress": o.Listen, "managementListenAddress": o.Management,
		"certificate": o.Identity.Cert, "privateKey": o.Identity.Key,
		"httpPort": o.HTTPPort, "tlsPort": o.TLSPort, "certificateValidityPeriod": int(o.Lifetime.Seconds()),
	}})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "pebble.json")
	return []string{"-config", path}, os.WriteFile(path, settings, 0o600)
}
