package e2e

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

const (
	moduleRoot     = ".."
	binaryVariable = "TACET_E2E_BINARY"
)

// builtBinary is set by TestMain unless binaryVariable names another.
var builtBinary string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		log.Fatal(err)
	}
}

func buildAndRun(m *testing.M) error {
	if os.Getenv(binaryVariable) == "" {
		dir, err := os.MkdirTemp("", "tacet-build")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)

		builtBinary = filepath.Join(dir, "tacet")
		build := exec.Command("go", "build", fmt.Sprintf("-race=%t", raceEnabled()), "-o", builtBinary, "./cmd/tacet")
		build.Dir = moduleRoot
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build tacet: %w\n%s", err, output)
		}
	}
	defer testpg.Stop()
	m.Run()
	return nil
}

func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// tacetBinary returns the path of the binary under test.
func tacetBinary(t *testing.T) string {
	t.Helper()
	if other := os.Getenv(binaryVariable); other != "" {
		return other
	}
	must.Succeed(t, visitSources())
	return builtBinary
}

// visitSources lists every folder of the module. This package imports none of
// tacet, so go test would otherwise reuse a cached pass after the server changed:
// it watches only what a running test has looked at.
var visitSources = sync.OnceValue(func() error {
	return filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != moduleRoot && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
})
