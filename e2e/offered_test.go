package e2e

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/released"
)

func TestReleasedGoPackagesStay(t *testing.T) {
	t.Parallel()
	must.Succeed(t, visitSources())
	const module = "github.com/tacet-push/tacet/"
	offered := []string{"wake/client", "marmot/client"}
	list := exec.Command("go", "list", fmt.Sprintf("-race=%t", raceEnabled()), "-export", "-f", "{{.Export}}", module+offered[0], module+offered[1])
	list.Dir = moduleRoot
	archives, err := list.Output()
	must.Succeed(t, err)

	var lines []string
	for i, archive := range strings.Split(strings.TrimSpace(string(archives)), "\n") {
		open := func(string) (io.ReadCloser, error) { return os.Open(archive) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(module + offered[i])
		must.Succeed(t, err)
		// Where in the module a type is declared is no part of the promise.
		qualify := func(p *types.Package) string {
			if strings.HasPrefix(p.Path(), module) {
				return ""
			}
			return p.Name()
		}
		for name, kind := range exportsOf(pkg) {
			lines = append(lines, offered[i]+" "+name+" "+types.TypeString(kind, qualify))
		}
	}
	released.Check(t, "go", lines)
}

// exportsOf includes the fields and methods of types that the package has only aliased.
func exportsOf(pkg *types.Package) map[string]types.Type {
	exports := make(map[string]types.Type)
	add := func(prefix string, member types.Object) {
		if member.Exported() {
			exports[prefix+member.Name()] = member.Type()
		}
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if _, isType := object.(*types.TypeName); !isType || !object.Exported() {
			add("", object)
			continue
		}
		exports[name] = object.Type().Underlying()
		if record, ok := exports[name].(*types.Struct); ok {
			exports[name] = types.NewStruct(nil, nil) // it may gain fields
			for field := range record.Fields() {
				add(name+".", field)
			}
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			add(name+".", method.Obj())
		}
	}
	return exports
}
