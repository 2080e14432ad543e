package e2e

import (
	"debug/elf"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// buildStep runs a program in the developer's own environment, for Go's caches,
// and for as long as a cold build takes.
func buildStep(t *testing.T, dir string, env []string, program string, args ...string) {
	t.Helper()
	must.Succeed(t, visitSources())
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// expectRecipeWorks runs an installed binary, in a folder far from the checkout.
func expectRecipeWorks(t *testing.T, program string) {
	t.Helper()
	in := startAppliance(t, func(in *installation) { in.program = program })
	topic := newEndpointTopic()
	phone := in.connectPhone(pushUser, topic, "none")
	in.push(topic, "hello")
	if got := phone.receive().Message; got != "hello" {
		t.Errorf("the phone received %q, want hello", got)
	}
	in.run("health")
	in.stop()
}

// These tests are not parallel: a build would starve the others of their patience.

func TestPackageInstallsAndRunsTheRecipe(t *testing.T) {
	dpkg := systemProgram(t, "dpkg")
	systemProgram(t, "systemd-sysusers")
	if os.Geteuid() != 0 {
		t.Skip("only root can give the package's folders to its user")
	}
	dist, root := newSandbox(t), newSandbox(t)
	buildStep(t, moduleRoot, []string{"DIST=" + dist.dir}, deployPath(t, "package"), runtime.GOARCH)
	outputOf(t, dist.command("sha256sum", "--check", "SHA256SUMS"))
	built, err := filepath.Glob(dist.path("tacet_*_" + runtime.GOARCH + ".*"))
	if err != nil || len(built) != 2 {
		t.Fatalf("the script built %q, want a .deb and an archive", built)
	}
	deb, archive := built[0], built[1]

	// The package's scripts honour DPKG_ROOT, so the machine stays as it is.
	must.Succeed(t, os.MkdirAll(root.path("var/lib/dpkg"), 0o755))
	root.setenv("PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin")
	inRoot := func(args ...string) {
		t.Helper()
		outputOf(t, root.command(dpkg, append([]string{"--root", root.dir, "--log", dist.path("dpkg.log"),
			"--force-script-chrootless", "--force-depends"}, args...)...))
	}
	expectText := func(name, want string) {
		t.Helper()
		if content, err := os.ReadFile(root.path(name)); err != nil || !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %q (error %v)", name, want, err)
		}
	}
	inRoot("--install", deb)
	expectText("etc/passwd", ":/var/lib/tacet:")
	expectText("etc/tacet/server.yml", "\nauth-file: /var/lib/tacet/auth.db\n")
	expectText("lib/systemd/system/tacet.service", "\nUser=tacet\n")
	expectText("usr/share/bash-completion/completions/tacet", "_autocomplete tacet")
	expectText("usr/share/zsh/vendor-completions/_tacet", "#compdef tacet")
	expectText("usr/share/fish/vendor_completions.d/tacet.fish", "complete -c tacet")
	if info, err := os.Stat(root.path("var/lib/tacet")); err != nil || info.Mode() != fs.ModeDir|0o700 {
		t.Errorf("the data folder is %v with error %v, want mode 0700", info, err)
	}

	program := root.path("usr/bin/tacet")
	binary, err := elf.Open(program)
	must.Succeed(t, err)
	defer binary.Close()
	if binary.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
	version := strings.Split(filepath.Base(deb), "_")[1]
	want := "tacet version " + strings.Replace("v"+version, "v0.0.0-devel", "(devel)", 1) + "\n"
	if got := outputOf(t, root.command(program, "--version")); got != want {
		t.Errorf("the binary says %q, want %q", got, want)
	}
	outputOf(t, root.command(program, "check", "etc/tacet/server.yml"))
	expectRecipeWorks(t, program)

	pages := newInstallation(t)
	pages.program = program
	pages.start()
	for _, file := range []string{"/", "/sw.js"} {
		if len(pages.request(http.MethodGet, file, "")) == 0 {
			t.Errorf("the binary does not hold the inbox's %s", file)
		}
	}

	outputOf(t, dist.command("tar", "--extract", "--strip-components=1", "--file", archive))
	outputOf(t, dist.command("cmp", "tacet", program))

	// An upgrade keeps the settings, and a purge takes them but keeps the key.
	root.write("etc/tacet/server.yml", []byte("# edited"))
	root.write("var/lib/tacet/tacet.key", []byte("key"))
	inRoot("--install", deb)
	expectText("etc/tacet/server.yml", "# edited")
	inRoot("--purge", "tacet")
	expectText("var/lib/tacet/tacet.key", "key")
	if _, err := os.Stat(root.path("etc/tacet")); err == nil {
		t.Error("the settings outlived a purge")
	}
}

func TestPackageFromGitURLRunsTheRecipe(t *testing.T) {
	git, s := systemProgram(t, "git"), newSandbox(t)
	checkout, err := filepath.Abs(moduleRoot)
	must.Succeed(t, err)
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	buildStep(t, s.dir, nil, git, "clone", "--quiet", "--depth=1", "file://"+checkout, "clone")
	outputOf(t, s.command(git, "-C", "clone", "tag", "v1.99.0"))
	// With -trimpath, what was compiled for the checkout serves for the clone.
	buildStep(t, s.path("clone"), []string{"CGO_ENABLED=0", "GOBIN=" + s.dir}, "go", "install", "-buildvcs=true", "-trimpath", "./cmd/tacet")
	must.Succeed(t, os.RemoveAll(s.path("clone")))

	if got := outputOf(t, s.command(s.path("tacet"), "--version")); got != "tacet version v1.99.0\n" {
		t.Errorf("the binary says %q, want the clone's tag", got)
	}
	expectRecipeWorks(t, s.path("tacet"))
}
