package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// layers lists the top-level folders, lowest first. Folders on one line are independent.
var layers = []string{
	"acl broker matrix tunnel web",
	"webpush mail",
	"config storage",
	"upstream",
	"wake marmot",
	"server",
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
}

func layerOf(name string) int {
	folder, _, _ := strings.Cut(name, "/")
	if other, ok := apart[name]; ok {
		folder = other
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
		if strings.HasPrefix(name, "internal/") { // judged through those that import it
			continue
		}
		if layerOf(name) < 0 {
			t.Errorf("%s has no layer", name)
		}
		folder, _, _ := strings.Cut(name, "/")
		for _, dep := range deps {
			sibling := dep == folder || strings.HasPrefix(dep, folder+"/")
			if slices.Contains(forbidden[name], dep) || !sibling && layerOf(dep) >= layerOf(name) {
				t.Errorf("%s depends on %s", name, dep)
			}
		}
	}
}
