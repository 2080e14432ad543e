// Package programs finds the other programs that tests and the benchmark run.
package programs

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Remedy is what to do about a program that Find lacks.
const Remedy = `run "bash .ci/install"`

// Find returns the program that .ci/install provides, or else the one on PATH.
func Find(name string) (string, error) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	if path, err := exec.LookPath(filepath.Join(cache, "tacet-ci", "bin", name)); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}

// GiveUp skips a test that cannot run here, except in CI, where all must.
func GiveUp(t *testing.T, format string, args ...any) {
	t.Helper()
	if os.Getenv("TACET_REQUIRE_PEERS") == "1" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
