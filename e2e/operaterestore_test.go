package e2e

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
)

// tokenFrom runs a command that prints a token, and returns it as a login.
func (in *installation) tokenFrom(args ...string) account {
	in.t.Helper()
	return account{password: regexp.MustCompile(`tk_\w{29}`).FindString(launch(in.t, in.tacet(args...)).finalOutput())}
}

func (in *installation) expectRead(who string, login account, topic string, status int) {
	in.t.Helper()
	reply, err := in.client.do(http.MethodGet, in.baseURL+"/"+topic+"/json?poll=1", login.header(), nil)
	if must.Succeed(in.t, err); reply.status != status {
		in.t.Errorf("%s got status %d for %s, want %d", who, reply.status, topic, status)
	}
}

func TestOperateRestoreAppliesRemovalsAgain(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	in.setenv("TACET_UNIFIEDPUSH_OWNERSHIP=true")
	load := in.startUnderLedger()
	in.addUser(pushUser)
	in.addUser(bystander)
	in.run("access", "everyone", "secret*", "deny")
	in.run("access", pushUser.name, "secret*", "read-write")
	kept, stolen, replaced := in.tokenFrom("device", "add", "kept"), in.tokenFrom("device", "add", "stolen"), in.tokenFrom("device", "add", "replaced")
	keptToken, leaked := in.tokenFrom("token", "add", pushUser.name), in.tokenFrom("token", "add", pushUser.name)
	in.expectRead("the phone", stolen, "upStolen", http.StatusOK)
	in.push("upStolen", "for the stolen phone")
	in.run("backup", "first")

	in.run("device", "remove", "stolen")
	in.run("device", "remove", "replaced")
	in.run("device", "add", "replaced")
	in.run("user", "remove", bystander.name)
	in.run("token", "remove", pushUser.name, leaked.password)
	in.run("access", pushUser.name, "secret-one", "deny")
	later, changed := in.tokenFrom("token", "add", pushUser.name), account{pushUser.name, "another password"}
	change := in.tacet("user", "change-pass", changed.name)
	change.Env = append(change.Env, "NTFY_PASSWORD="+changed.password)
	outputOf(t, change)
	in.run("backup", "second")
	// Readers must have all that was accepted by now, since the restore loses it.
	load.finish()
	in.kill()

	for _, said := range [][]string{{"applied again: device stolen: removed", "device replaced: removed", "password changed"}, {"applied again: device stolen: removed"}} {
		expectSaid(t, outputOf(t, in.tacet("restore", "--replace", "first")), said...) // the second time, from the result of the first
	}
	in.start()
	for who, login := range map[string]account{
		"a removed phone": stolen, "a replaced phone": replaced, "a removed user": bystander,
		"a removed token": leaked, "an old password": pushUser, "a token from after the backup": later,
	} {
		in.expectRead(who, login, "news", http.StatusUnauthorized)
	}
	in.expectRead("a phone", kept, "upKept", http.StatusOK)
	in.expectRead("a token", keptToken, "secret-two", http.StatusOK)
	in.expectRead("the new password", changed, "secret-two", http.StatusOK)
	in.expectRead("a user who was denied", changed, "secret-one", http.StatusForbidden)
	if got := in.request(http.MethodGet, "/upStolen/raw?poll=1", ""); len(got) > 0 {
		t.Errorf("the removed phone's pushes are back: %q", got)
	}
	in.post("/"+ledgerTopic, "entry-restored")
	load.await("the reader to resume", func() bool { return load.allHave("entry-restored") })
	if faults := load.faults(); len(faults) > 0 {
		t.Errorf("after the restore: %q", faults)
	}
	expectSaid(t, outputOf(t, in.tacet("audit")), "backup: restored", "device stolen: removed")
	expectSaid(t, launch(t, in.tacet("doctor")).finalOutput(), "rm -r "+in.path("data/auth.db.before-"))
	in.stop()

	// Accounts that cannot show what was removed must not pass for ones in which all was.
	auth := in.path("data/auth.db")
	for _, c := range []struct {
		backup, why string
		spoil       func()
	}{
		{"second", "older than the backup", func() {}},
		{"first", "cannot be read", func() { in.write("data/auth.db", []byte(strings.Repeat("damaged", 1000))) }},
		{"first", "begun afresh", func() { must.Succeed(t, os.Remove(auth)); in.run("device", "add", "kept") }},
		{"first", "no auth-file", func() { must.Succeed(t, os.Remove(auth)) }},
	} {
		c.spoil()
		expectSaid(t, outputOf(t, in.tacet("restore", "--replace", c.backup)), "NOT applied again", c.why, "  device kept\n", "  device replaced\n", keptToken.password[:7])
		expectSaid(t, outputOf(t, in.tacet("device", "list")), "kept", "replaced")
	}
}

func TestOperateRootTakesTheOwnerOfTheData(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		programs.GiveUp(t, "acting as another user needs root")
	}
	const service = 65534
	in, roots := newFaultTarget(t), newSandbox(t)
	in.setenv("NTFY_CONFIG_FILE=" + in.write("empty.yml", nil))
	binary := in.write("tacet", []byte(contentOf(t, tacetBinary(t))))
	must.Succeed(t, errors.Join(os.Chmod(in.dir, 0o755), os.Chmod(binary, 0o755), os.Chmod(in.path("empty.yml"), 0o644),
		os.Mkdir(in.path("data"), 0o700), os.Chown(in.path("data"), service, service)))
	asRoot := func(args ...string) {
		t.Helper()
		in.run(args...)
		must.Succeed(t, filepath.Walk(in.path("data"), func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Sys().(*syscall.Stat_t).Uid != service {
				t.Fatalf("after %q, %s is root's", args, path)
			}
			return err
		}))
	}
	startService := func() {
		cmd := in.command(binary, "serve")
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: service, Gid: service}}
		in.server = launch(t, cmd)
		in.server.await("a healthy server", func() bool { return in.client.answers(in.baseURL + "/v1/health") })
	}

	phone := in.tokenFrom("device", "add", "ann")
	load := in.startUnderLedger() // as root
	in.request(http.MethodPut, "/files", "content", "Filename: a.txt")
	asRoot("backup", "data/backups/running")
	in.stop()
	asRoot("check")
	asRoot("key", "rotate")
	asRoot("marmot", "keygen", "data/marmot.key")
	asRoot("backup", "--with-key", roots.path("backup"))
	asRoot("restore", "--replace", roots.path("backup"))
	startService()
	load.awaitProgress()
	asRoot("user", "list")
	load.finish()
	in.stop()

	for _, path := range in.glob("data/*") {
		must.Succeed(t, os.RemoveAll(path))
	}
	key := in.write("data/tacet.key", []byte(contentOf(t, roots.path("backup/tacet.key"))))
	in.expectRefusal("chown", "restore", roots.path("backup"))
	must.Succeed(t, os.Remove(key))
	asRoot("restore", roots.path("backup"))
	startService()
	in.expectRead("the phone", phone, "upAnn", http.StatusOK)
	in.stop()
	if left := in.glob("data/*.restoring"); left != nil {
		t.Errorf("the restore left %q", left)
	}

	// A server that has always been root's goes on, whoever owns the folder.
	for _, path := range in.glob("data/*") {
		must.Succeed(t, os.Chown(path, 0, 0))
	}
	in.start()
	in.run("user", "list")
}
