package e2e

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testcert"
)

// An installation is tacet in an empty folder, with loopback ports that it keeps
// across restarts. Nothing runs until start is called.
type installation struct {
	*sandbox
	program     string // if it is not tacet
	baseURL     string
	certificate testcert.Files // zero without enableHTTPS
	client      client
	server      *process // the latest one started
}

func newInstallation(t *testing.T) *installation {
	t.Helper()
	address := freeAddress(t)
	in := &installation{sandbox: newSandbox(t), baseURL: "http://" + address, client: newClient(nil)}
	in.setenv(
		"NTFY_LISTEN_HTTP="+address,
		"NTFY_BASE_URL="+in.baseURL,
		// Naming a file keeps the one in /etc from being read.
		"NTFY_CONFIG_FILE="+newSandbox(t).write("empty.yml", nil),
		// The race detector would otherwise linger for a second after each command.
		"GORACE=atexit_sleep_ms=0",
	)
	return in
}

// newNtfy is an installation of the real ntfy. Its commands work only once it has
// been started, and it has no orderly stop.
func newNtfy(t *testing.T) *installation {
	t.Helper()
	in := newInstallation(t)
	in.program = peerProgram(t, "ntfy")
	return in
}

// enableHTTPS adds a TLS listener and makes it the base URL.
func (in *installation) enableHTTPS() {
	in.t.Helper()
	address := freeAddress(in.t)
	in.baseURL = "https://" + address
	var err error
	in.certificate, err = testcert.Write(in.t.TempDir())
	must.Succeed(in.t, err)
	in.client = newClient(in.certificate.Trust)
	in.setenv(
		"NTFY_LISTEN_HTTPS="+address,
		"NTFY_BASE_URL="+in.baseURL,
		"NTFY_CERT_FILE="+in.certificate.Cert,
		"NTFY_KEY_FILE="+in.certificate.Key,
	)
}

// tacet prepares a command line for launch or outputOf.
func (in *installation) tacet(args ...string) *exec.Cmd {
	in.t.Helper()
	if in.program != "" {
		return in.command(in.program, args...)
	}
	return in.command(tacetBinary(in.t), args...)
}

// run runs a tacet command that must succeed.
func (in *installation) run(args ...string) {
	in.t.Helper()
	outputOf(in.t, in.tacet(args...))
}

func (in *installation) addUser(user account) {
	in.t.Helper()
	cmd := in.tacet("user", "add", user.name)
	cmd.Env = append(cmd.Env, "NTFY_PASSWORD="+user.password)
	outputOf(in.t, cmd)
}

// start runs "tacet serve" and returns once the server is healthy.
func (in *installation) start(flags ...string) {
	in.t.Helper()
	server := launch(in.t, in.tacet(append([]string{"serve"}, flags...)...))
	in.server = server
	// Every test ends in a shutdown, so that a panic or a race there is seen.
	in.t.Cleanup(func() {
		server.signal(syscall.SIGTERM)
		if code := server.wait(); code > 0 && in.program == "" {
			in.t.Errorf("%s ended with exit code %d", server, code)
		}
	})
	server.await("a healthy server", func() bool { return in.client.answers(in.baseURL + "/v1/health") })
}

// stop ends the server as a service manager does, and expects a clean exit.
func (in *installation) stop() {
	in.t.Helper()
	in.server.signal(syscall.SIGTERM)
	in.server.expectSuccess()
}

// kill ends the server with no chance to tidy up.
func (in *installation) kill() {
	in.t.Helper()
	in.server.signal(os.Kill)
	in.server.wait()
}
