package e2e

import (
	"os/exec"
	"testing"

	"github.com/tacet-push/tacet/internal/test/programs"
)

// peerProgram returns the path of a program that .ci/install provides.
func peerProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := programs.Find(name)
	if err != nil {
		programs.GiveUp(t, "%s is missing: %s", name, programs.Remedy)
	}
	return path
}

// systemProgram returns the path of a program that comes with the system.
func systemProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		programs.GiveUp(t, "%s is missing: install it with the system's package manager", name)
	}
	return path
}
