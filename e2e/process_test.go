package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// A sandbox is a folder and an environment in which programs run. It inherits
// only PATH, so no setting or proxy of the developer's reaches them.
type sandbox struct {
	t   *testing.T
	dir string
	env []string
}

func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	// The name that t.TempDir gives can be too long to hold a Unix socket.
	dir, err := os.MkdirTemp("", "tacet")
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, os.RemoveAll(dir)) })
	return &sandbox{t: t, dir: dir, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}}
}

// setenv adds NAME=VALUE pairs for every later program. The last value wins.
func (s *sandbox) setenv(pairs ...string) {
	s.env = append(s.env, pairs...)
}

// path returns the full path of a file in the sandbox.
func (s *sandbox) path(name string) string {
	return filepath.Join(s.dir, name)
}

// write makes a file in the sandbox and returns its full path.
func (s *sandbox) write(name string, content []byte) string {
	s.t.Helper()
	must.Succeed(s.t, os.WriteFile(s.path(name), content, 0o600))
	return s.path(name)
}

// command prepares a program for launch or outputOf.
func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = slices.Clone(s.env)
	return cmd
}

// A process is a program that a test has started. It ends with the test at the
// latest, and what it printed is shown if the test fails.
type process struct {
	t              *testing.T
	name           string
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

func launch(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, name: filepath.Base(cmd.Path), cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	cmd.WaitDelay = patience // a child of the program may keep the pipes open
	must.Succeed(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
	}()

	t.Cleanup(func() {
		p.signal(os.Kill)
		<-p.exited
		if strings.Contains(p.stderr.String(), "WARNING: DATA RACE") {
			t.Errorf("%s has a data race", p.name)
		}
		if t.Failed() && p.output() != "" {
			t.Logf("%s printed:\n%s", p, p.output())
		}
	})
	return p
}

// outputOf runs a program that must succeed, and returns its standard output.
func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	p := launch(t, cmd)
	p.expectSuccess()
	return p.stdout.String()
}

func (p *process) String() string {
	const longest = 100
	line := strings.Join(append([]string{p.name}, p.cmd.Args[1:]...), " ")
	return line[:min(len(line), longest)]
}

// output returns all that the process has printed so far.
func (p *process) output() string {
	return p.stdout.String() + p.stderr.String()
}

func (p *process) signal(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal) // fails only if the process has already ended
}

// wait returns the exit code, which is -1 if a signal ended the process.
func (p *process) wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s is still running after %s", p, patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) expectSuccess() {
	p.t.Helper()
	if p.wait() != 0 {
		p.t.Fatalf("%s ended with %s", p, p.cmd.ProcessState)
	}
}

// await polls until done reports true, and gives up if the process ends first.
func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	timeout, poll := time.After(patience), time.Tick(10*time.Millisecond)
	for !done() {
		select {
		case <-poll:
		case <-timeout:
			p.t.Fatalf("waited %s for %s", patience, what)
		case <-p.exited:
			if !done() {
				p.t.Fatalf("waited for %s, but %s ended with %s", what, p, p.cmd.ProcessState)
			}
		}
	}
}

// A transcript collects output that is read while it is still being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (tr *transcript) Write(data []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.Write(data)
}

func (tr *transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.String()
}

// lines returns the lines that are complete, without surrounding blanks.
func (tr *transcript) lines() []string {
	var lines []string
	for line := range strings.Lines(tr.String()) {
		if strings.HasSuffix(line, "\n") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}
