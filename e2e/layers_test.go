package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// layers lists the top-level folders, lowest first. Folders on one line are independent.
var layers = []string{
	"acl broker matrix tunnel web",
	"webpush",
	"config storage",
	"upstream mail",
	"wake marmot",
	"server",
	"internal/doctor",
	"internal/daemon",
	"cmd bench e2e",
}

// apart are the packages that stand at another height than their folder.
var apart = map[string]string{
	"wake/client": "acl", "wake/internal/hop": "acl", "marmot/client": "acl", "marmot/internal/wire": "acl", // for other programs
	"webpush/browser": "wake",
}

// forbidden says what a package must not reach, not even through others.
var forbidden = map[string][]string{
	"broker":        {"net/http", "database/sql"},
	"acl":           {"net/http", "database/sql"},
	"wake":          {"broker", "storage"},
	"marmot":        {"broker", "storage"},
	"wake/client":   {"config"},
	"marmot/client": {"config"},
	"server":        {"storage", "tunnel"},

	"internal/observe/metrics": {"broker", "acl", "config"},
	"server/internal/api":      {"server"},
	"server/internal/account":  {"server"},
	"server/internal/probe":    {"server"},
	"storage/internal/rules":   {"database/sql", "storage/internal/seal"},
	"storage/internal/seal":    {"database/sql"},
	"storage/internal/sqlite":  {"storage/internal/postgres", "storage/internal/files"},
	"storage/internal/files":   {"storage/internal/postgres", "storage/internal/sqlite"},
}

func layerOf(name string) int {
	folder, _, _ := strings.Cut(name, "/")
	if other, ok := apart[name]; ok {
		folder = other
	} else if folder == "internal" {
		folder = name
	}
	return slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), folder) })
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	must.Succeed(t, visitSources())
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir = moduleRoot
	packages, err := list.Output()
	must.Succeed(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(packages), "github.com/tacet-push/tacet/", "")) {
		name, deps := strings.Fields(line)[0], strings.Fields(line)[1:]
		for _, dep := range deps {
			forTests := strings.HasPrefix(name, "internal/test/") || name == "bench"
			if slices.Contains(forbidden[name], dep) || strings.HasPrefix(dep, "internal/test/") && !forTests {
				t.Errorf("%s depends on %s", name, dep)
			}
		}
		if layerOf(name) < 0 && strings.HasPrefix(name, "internal/") { // judged through those that import it
			continue
		}
		if layerOf(name) < 0 {
			t.Errorf("%s has no layer", name)
		}
		folder, _, _ := strings.Cut(name, "/")
		for _, dep := range deps {
			sibling := folder != "internal" && (dep == folder || strings.HasPrefix(dep, folder+"/"))
			if !sibling && layerOf(dep) >= layerOf(name) {
				t.Errorf("%s depends on %s", name, dep)
			}
		}
	}
}

// A package or a type that outgrows these has more than one job.
const mostLines, mostMethods = 3300, 75

func TestRoomsStaySmall(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, "./...")
	list.Dir = moduleRoot
	files, err := list.Output()
	must.Succeed(t, err)
	receiver := regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)`)
	lines, methods := make(map[string]int), make(map[string]int)
	for file := range strings.Lines(string(files)) {
		source, folder := string(must.Get(os.ReadFile(strings.TrimSpace(file)))), filepath.Dir(file)
		lines[folder] += strings.Count(source, "\n")
		for _, method := range receiver.FindAllStringSubmatch(source, -1) {
			methods[folder+"."+method[1]]++
		}
	}
	for folder, n := range lines {
		if n > mostLines {
			t.Errorf("%s has %d lines", folder, n)
		}
	}
	for name, n := range methods {
		if n > mostMethods {
			t.Errorf("%s has %d methods", name, n)
		}
	}
}
