package e2e

import (
	"context"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// expectGet returns the body of an anonymous GET that must get a status.
func (c client) expectGet(t *testing.T, url string, status int) string {
	t.Helper()
	reply, err := c.do(http.MethodGet, url, http.Header{}, nil)
	must.Succeed(t, err)
	if reply.status != status {
		t.Fatalf("GET %s: got status %d, want %d", url, reply.status, status)
	}
	return string(reply.body)
}

// expectRefusal runs a tacet command that must fail, and say why.
func (in *installation) expectRefusal(reason string, args ...string) {
	in.t.Helper()
	p := launch(in.t, in.tacet(args...))
	if code := p.wait(); code != 1 || !strings.Contains(p.stderr.String(), reason) {
		in.t.Errorf("%s ended with exit code %d, want 1 and a message with %q", p, code, reason)
	}
}

// files returns the content of each regular file in the sandbox, by its full path.
func (s *sandbox) files() map[string]string {
	s.t.Helper()
	files := make(map[string]string)
	must.Succeed(s.t, filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

func TestOperationUnixListener(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	socket := in.path("tacet.sock")
	in.setenv("NTFY_LISTEN_UNIX="+socket, "NTFY_LISTEN_UNIX_MODE=0660")
	in.start()
	in.kill() // leaves a stale socket behind
	in.start()

	info, err := os.Stat(socket)
	must.Succeed(t, err)
	if want := fs.ModeSocket | 0o660; info.Mode() != want {
		t.Errorf("the socket has mode %s, want %s", info.Mode(), want)
	}
	local := newClient(nil)
	local.http.Transport.(*http.Transport).DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	in.push("upPhone", "hello")
	if got := local.expectGet(t, "http://localhost/upPhone/raw?poll=1", http.StatusOK); got != "hello\n" {
		t.Errorf("a poll through the socket gave %q, want hello", got)
	}

	in.stop()
	if _, err := os.Stat(socket); err == nil {
		t.Error("the socket outlived a clean stop")
	}
}

func TestOperationMetricsListeners(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	expectOnePush := func(url string) {
		t.Helper()
		in.push("upPhone", "hello")
		if want := "\nntfy_messages_published_success 1\n"; !strings.Contains(in.client.expectGet(t, url, http.StatusOK), want) {
			t.Errorf("%s lacks %q", url, want)
		}
	}
	public, private := in.baseURL+"/metrics", freeAddress(t)

	in.start()
	in.client.expectGet(t, public, http.StatusNotFound)
	in.stop()

	in.start("--enable-metrics")
	expectOnePush(public)
	in.stop()

	in.start("--enable-metrics", "--metrics-listen-http", private)
	expectOnePush("http://" + private + "/metrics")
	in.client.expectGet(t, public, http.StatusNotFound)
}

func TestOperationListenerThatCannotOpenNamesItsSetting(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	defer taken.Close()
	for _, setting := range []string{"metrics-listen-http", "profile-listen-http", "admin-listen"} {
		newInstallation(t).expectRefusal(setting+": listen tcp", "serve", "--auth-file=auth.db", "--"+setting+"="+taken.Addr().String())
	}
}

func TestOperationInputPastItsLimitIsRefusedWhole(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	for limit, args := range map[int][]string{
		8 << 10: {"wake", "trigger", "--gateway=https://127.0.0.1:1", "--pin=" + strings.Repeat("a", 64), "-"},
		1 << 20: {"publish", in.baseURL + "/news"},
	} {
		cmd := in.tacet(args...)
		cmd.Stdin = strings.NewReader(strings.Repeat("a", limit+1))
		if p := launch(t, cmd); p.wait() != 1 || !strings.Contains(p.stderr.String(), "standard input holds more than") {
			t.Errorf("%s gave %q", p, p.output())
		}
	}
}

func TestOperationHangUpReloadsTheLogLevel(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	in.start("--config", in.write("server.yml", []byte("log-level: info\n")))
	phone := in.connectPhone(account{}, "upPhone", "none")
	logged := func(text string) func() bool {
		return func() bool { return strings.Contains(in.server.output(), text) }
	}
	reload := func(settings, outcome string) {
		t.Helper()
		in.write("server.yml", []byte(settings))
		in.server.signal(syscall.SIGHUP)
		in.server.await(outcome, logged(outcome))
	}

	reload("log-level: loud\n", "was not reloaded")
	if logged("TRACE")() {
		t.Error("requests are logged at level info")
	}
	reload("log-level: trace\n", "Reloaded")
	in.push("upPhone", "still connected")
	in.server.await("a request in the log", logged("TRACE"))
	if got := phone.receive().Message; got != "still connected" {
		t.Errorf("after the reloads the phone received %q", got)
	}
}

func TestFaultSecondServerOnTheSameFiles(t *testing.T) {
	t.Parallel()
	in := startAppliance(t)
	elsewhere := "--listen-http=" + freeAddress(t)
	in.expectRefusal("another tacet server is running on auth.db", "serve", elsewhere)
	in.expectRefusal("cache.db is in use by another tacet process", "serve", elsewhere, "--auth-file=")

	// The first still serves both phones and commands.
	phone := in.connectPhone(pushUser, "upPhone", "none")
	in.push("upPhone", "hello")
	phone.receive()
	in.run("user", "remove", pushUser.name)
	phone.expectEnd()
}

func TestOperationBadKeyLeavesTheDatabasesUntouched(t *testing.T) {
	t.Parallel()
	// After a kill there is a WAL, which merely opening a database would fold in.
	for name, end := range map[string]func(*installation){"stopped": (*installation).stop, "killed": (*installation).kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := startAppliance(t)
			in.push("upPhone", "kept")
			end(in)
			key := in.files()[in.path("tacet.key")]
			expectUntouched := func(reason string) {
				t.Helper()
				before := in.files()
				in.expectRefusal(reason, "serve")
				in.expectRefusal(reason, "serve", "--auth-file=")
				in.expectRefusal(reason, "user", "list")
				after := in.files()
				all := maps.Clone(before)
				maps.Copy(all, after)
				for path := range all {
					// SQLite's shared memory holds no data, and any reader rebuilds it.
					if before[path] != after[path] && !strings.HasSuffix(path, "-shm") {
						t.Errorf("refusing with %q changed %s", reason, filepath.Base(path))
					}
				}
			}

			must.Succeed(t, os.Remove(in.path("tacet.key")))
			expectUntouched("tacet.key is missing")
			in.write("tacet.key", []byte(strings.Repeat("ab", 32)))
			expectUntouched("sealed with a different key")

			in.write("tacet.key", []byte(key))
			in.start()
			if got := in.connectPhone(pushUser, "upPhone", "all").receive().Message; got != "kept" {
				t.Errorf("with its key back the server delivered %q, want kept", got)
			}
		})
	}
}
