package e2e

import (
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/programs"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
)

// newFaultTarget returns an open installation with its data in a folder.
func newFaultTarget(t *testing.T) *installation {
	t.Helper()
	in := newInstallation(t)
	in.setenv("NTFY_CACHE_FILE="+in.path("data/cache.db"), "NTFY_AUTH_FILE="+in.path("data/auth.db"),
		"NTFY_ATTACHMENT_CACHE_DIR="+in.path("data/files"), "NTFY_AUTH_DEFAULT_ACCESS=read-write",
		"NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1")
	return in
}

// startUnderLedger starts the server, and the ledger's clients: two of each in a long run.
func (in *installation) startUnderLedger() *ledgerLoad {
	in.t.Helper()
	in.start()
	servers := []string{in.baseURL}
	if slowKillRounds() > 1 {
		servers = append(servers, in.baseURL)
	}
	load := startLedgerLoad(in.t, in.baseURL, servers...)
	load.awaitProgress()
	return load
}

// auditAfterKill finishes a load, and holds what the disk has to the ledger too:
// live delivery alone would hide a message that was never stored.
func (in *installation) auditAfterKill(load *ledgerLoad) {
	in.t.Helper()
	load.finish()
	in.kill()
	in.start()
	stored := in.request(http.MethodGet, "/"+ledgerTopic+","+ledgerEndpoint+"/raw?poll=1&since=all", "")
	load.receive("the disk", ledgerMessage.FindAllString(string(stored), -1)...)
	if faults := load.faults(); len(faults) > 0 {
		in.t.Errorf("%d faults, among them %q", len(faults), faults[:min(len(faults), 10)])
	}
	accepted := 0
	for _, publisher := range load.publishers {
		accepted += load.acceptedFrom(publisher)
	}
	in.t.Logf("%d messages were accepted and checked", accepted)
}

// expectUnavailable sends what cannot be stored just now.
func (in *installation) expectUnavailable(path, body string) {
	in.t.Helper()
	reply, err := in.client.do(http.MethodPost, in.baseURL+path, http.Header{}, strings.NewReader(body))
	if must.Succeed(in.t, err); reply.status != http.StatusServiceUnavailable || reply.header.Get("Retry-After") == "" {
		in.t.Errorf("POST %s: got status %d, want 503 with Retry-After: %s", path, reply.status, reply.body)
	}
}

// openAsOutsider opens a database as any other program would.
func (in *installation) openAsOutsider(name string) *sql.DB {
	in.t.Helper()
	db, err := sql.Open("sqlite", "file:"+in.path(name)+"?_txlock=immediate&_pragma=busy_timeout(30000)")
	must.Succeed(in.t, err)
	in.t.Cleanup(func() { _ = db.Close() })
	return db
}

// storeAt puts messages into a stopped server's cache, as if its clock showed a time.
func (in *installation) storeAt(now time.Time, life time.Duration, name topic.Name, texts ...string) (last broker.ID, _ error) {
	key, err := storage.LoadKey(in.path("data/tacet.key"))
	if err != nil {
		return "", err
	}
	store, err := storage.OpenMessages(in.path("data/cache.db"), key, 1<<30, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	defer store.Close()
	batch := &broker.Batch{Now: now}
	for _, text := range texts {
		m := broker.NewMessage(name, broker.Content{Event: broker.EventMessage, Text: text})
		batch.Publications = append(batch.Publications, &broker.Publication{Message: m, TTL: life})
	}
	err = store.Commit(batch)
	return batch.Publications[len(texts)-1].Message.ID, err
}

// failCalls makes the server's own system calls fail with an errno, until heal is called.
func (in *installation) failCalls(calls, errno string) (heal func()) {
	in.t.Helper()
	tracer := launch(in.t, in.command(systemProgram(in.t, "strace"), "-f", "-o", os.DevNull,
		"-e", "trace="+calls, "-e", "inject="+calls+":error="+errno, "-p", strconv.Itoa(in.server.cmd.Process.Pid)))
	tracer.await("strace to attach", func() bool { return len(tracer.stderr.lines()) > 0 })
	if !strings.Contains(tracer.output(), " attached") {
		programs.GiveUp(in.t, "tracing a process needs root: %s", tracer.output())
	}
	return func() {
		tracer.signal(syscall.SIGTERM)
		tracer.wait()
	}
}

// A smallDisk is a tmpfs that only one installation sees.
type smallDisk struct {
	in        *installation
	namespace string
}

// mountSmallDisk puts the data folder on one, and runs every later command beside it.
func (in *installation) mountSmallDisk() smallDisk {
	in.t.Helper()
	unshare, nsenter := systemProgram(in.t, "unshare"), systemProgram(in.t, "nsenter")
	if output, err := exec.Command(unshare, "--mount", "true").CombinedOutput(); err != nil {
		programs.GiveUp(in.t, "making a mount namespace needs root: %s", output)
	}
	holder := launch(in.t, in.command(unshare, "--mount", "--propagation=private", "sh", "-ec",
		"mkdir data; mount -t tmpfs -o size=32m tmpfs data; echo mounted; exec sleep 3600"))
	holder.await("the mount", func() bool { return holder.stdout.String() != "" })
	d := smallDisk{in, fmt.Sprintf("--mount=/proc/%d/ns/mnt", holder.cmd.Process.Pid)}
	in.program = in.write("tacet", fmt.Appendf(nil, "#!/bin/sh\nexec %q %s %q \"$@\"\n", nsenter, d.namespace, tacetBinary(in.t)))
	must.Succeed(in.t, os.Chmod(in.program, 0o700))
	return d
}

// shell runs a script in the data folder.
func (d smallDisk) shell(script string) {
	d.in.t.Helper()
	outputOf(d.in.t, d.in.command("nsenter", d.namespace, "sh", "-ec", `cd "$0"; `+script, d.in.path("data")))
}
