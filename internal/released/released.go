// Package released lists what programs may rely on, for the tests that keep it
// working. A line is added when something is offered, and is never removed.
package released

import (
	"embed"
	"slices"
	"strings"
	"testing"
)

//go:embed *.txt
var lists embed.FS

// Check fails unless the list with this name has exactly the lines that are offered now.
func Check(t *testing.T, name string, offered []string) {
	t.Helper()
	text, err := lists.ReadFile(name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Split(strings.TrimSpace(string(text)), "\n")
	if gone := without(listed, offered); gone != "" {
		t.Errorf("these were released, and must keep working:\n%s", gone)
	}
	if added := without(offered, listed); added != "" {
		t.Errorf("if these are to stay for good, add them to internal/released/%s.txt:\n%s", name, added)
	}
}

func without(lines, others []string) string {
	left := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(left)
	return strings.Join(slices.Compact(left), "\n")
}
