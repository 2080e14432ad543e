package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// peerProgram returns the path of a program that .ci/install provides.
func peerProgram(t *testing.T, name string) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	if path, err := exec.LookPath(filepath.Join(cache, "tacet-ci", "bin", name)); err == nil {
		return path
	}
	return lookPath(t, name, `run "bash .ci/install"`)
}

// systemProgram returns the path of a program that comes with the system.
func systemProgram(t *testing.T, name string) string {
	t.Helper()
	return lookPath(t, name, "install it with the system's package manager")
}

func lookPath(t *testing.T, name, remedy string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		giveUp(t, "%s is missing: %s", name, remedy)
	}
	return path
}

// giveUp skips a test that cannot run here, except in CI, where all must.
func giveUp(t *testing.T, format string, args ...any) {
	t.Helper()
	if os.Getenv("TACET_REQUIRE_PEERS") == "1" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
