package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// startQuickly runs the README's command in an empty folder. It returns the two
// lines that the server offers for pasting.
func startQuickly(t *testing.T) (in *installation, subscribe, push string) {
	t.Helper()
	settings, err := filepath.Abs(filepath.Join(moduleRoot, "server.yml"))
	must.Succeed(t, err)
	in = newInstallation(t)
	in.start("-c", settings)

	var offered []string
	in.server.await("two curl lines", func() bool {
		offered = slices.DeleteFunc(in.server.stdout.lines(), func(line string) bool {
			return !strings.HasPrefix(line, "curl ")
		})
		return len(offered) >= 2
	})
	if len(offered) != 2 {
		t.Fatalf("the server offered %q, want two lines", offered)
	}
	for _, line := range offered {
		if !strings.Contains(line, strings.TrimPrefix(in.baseURL, "http://")+"/") {
			t.Fatalf("%q does not address %s", line, in.baseURL)
		}
	}
	return in, offered[0], offered[1]
}

func TestQuickStartLinesDeliverPush(t *testing.T) {
	t.Parallel()
	sh := systemProgram(t, "sh")
	systemProgram(t, "curl")
	in, subscribe, push := startQuickly(t)

	subscriber := launch(t, in.command(sh, "-c", subscribe))
	awaitEvent(subscriber, "open")
	outputOf(t, in.command(sh, "-c", push))
	if got := awaitEvent(subscriber, "message").Message; got == "" || !strings.Contains(push, got) {
		t.Errorf("the subscriber received %q, want the text of %q", got, push)
	}
	in.stop()
}

// awaitEvent returns the first event of a kind in the JSON stream that p prints.
func awaitEvent(p *process, kind string) event {
	p.t.Helper()
	var found event
	p.await("an event of kind "+kind, func() bool {
		return slices.ContainsFunc(p.stdout.lines(), func(line string) bool {
			found = event{}
			return json.Unmarshal([]byte(line), &found) == nil && found.Kind == kind
		})
	})
	return found
}

func TestQuickStartKeepsSecretsPrivate(t *testing.T) {
	t.Parallel()
	in, _, _ := startQuickly(t)
	passwordFile := in.path("data/bootstrap-password")

	// While the server runs, this includes the write-ahead logs.
	databases, err := filepath.Glob(in.path("data/*.db*"))
	must.Succeed(t, err)
	if len(databases) == 0 {
		t.Error("there is no database in data")
	}
	for _, file := range append(databases, passwordFile, in.path("data/tacet.key")) {
		info, err := os.Stat(file)
		must.Succeed(t, err)
		if mode := info.Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %#o, want 0600", info.Name(), mode)
		}
	}

	in.stop()
	content, err := os.ReadFile(passwordFile)
	must.Succeed(t, err)
	if password := strings.TrimSpace(string(content)); strings.Contains(in.server.output(), password) {
		t.Errorf("the server printed the password %q", password)
	}
}

func TestQuickStartSaysWhereAReaderMustBe(t *testing.T) {
	t.Parallel()
	settings, err := filepath.Abs(filepath.Join(moduleRoot, "server.yml"))
	must.Succeed(t, err)
	in := newInstallation(t)
	withTunnel(in)
	in.start("-c", settings)
	in.awaitLog("Subscribe as a phone would, from a device inside the tunnel")
}
