package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
)

const faultUpload = "/news?filename=a.txt"

// expectNothingStored checks each of the three stores while a fault lasts.
func (in *installation) expectNothingStored(cause string) {
	in.t.Helper()
	in.expectUnavailable("/news", strings.Repeat("x", 4000))
	in.awaitLog("cache.db: " + cause)
	in.expectUnavailable(faultUpload, "a file")
	in.expectRefusal("auth.db: "+cause, "access", "everyone", "closed", "deny")
	in.request(http.MethodGet, "/closed/auth", "")
	if got := in.request(http.MethodGet, "/"+ledgerTopic+"/raw?poll=1", ""); !ledgerMessage.Match(got) {
		in.t.Errorf("what is stored cannot be read meanwhile: %q", got)
	}
}

// expectRecovery checks the same three, and that what they took is on the disk.
func (in *installation) expectRecovery(load *ledgerLoad) {
	in.t.Helper()
	load.awaitProgress()
	in.run("access", "everyone", "closed", "deny")
	file := regexp.MustCompile(`/file/[^"]+`).Find(in.request(http.MethodPost, faultUpload, "a file"))
	in.auditAfterKill(load)
	in.client.expectGet(in.t, in.baseURL+"/closed/auth", http.StatusForbidden)
	if got := in.request(http.MethodGet, string(file), ""); string(got) != "a file" {
		in.t.Errorf("the attachment is %q", got)
	}
	in.stop()
}

func TestFaultFullDisk(t *testing.T) {
	t.Parallel()
	const fill, free = "cat /dev/zero >>filler || true", "rm filler"
	in := newFaultTarget(t)
	disk := in.mountSmallDisk()
	disk.shell(fill)
	in.expectRefusal("no space left on device", "serve")
	disk.shell(free)
	in.start()
	in.stop()
	disk.shell(fill)
	in.expectRefusal("the disk is full", "serve")
	disk.shell(free)

	load := in.startUnderLedger()
	disk.shell(fill)
	in.awaitLog("the disk is full")
	in.expectNothingStored("the disk is full")
	disk.shell(free)
	in.expectRecovery(load)
}

func TestFaultReadOnlyFolder(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	disk := in.mountSmallDisk()
	expectRefusal := func() {
		t.Helper()
		disk.shell("mount -o remount,ro .")
		in.expectRefusal("read-only", "serve")
		in.expectRefusal("read-only", "serve", "--auth-file=")
		in.expectRefusal("read-only", "access", "everyone", "closed", "deny")
		disk.shell("mount -o remount,rw .")
	}
	expectRefusal()
	load := in.startUnderLedger()
	in.kill()
	expectRefusal()
	in.start()
	in.stop()
	expectRefusal()
	disk.shell("mount --bind -o ro cache.db cache.db")
	in.expectRefusal("cache.db: read-only", "serve")
	disk.shell("umount cache.db")
	in.start()

	// Linux remounts nothing that is open for writing, unless the disk itself fails.
	disk.shell("mount --bind -o ro files files")
	heal := in.failCalls("pwrite64", "EROFS")
	in.expectNothingStored("writing failed")
	heal()
	disk.shell("umount files")
	in.expectRecovery(load)
}

func TestFaultFailedFsync(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	load := in.startUnderLedger()
	heal := in.failCalls("fsync,fdatasync", "EIO")
	in.expectNothingStored("the disk did not confirm a write")
	heal()
	in.expectRecovery(load)
}

// A commit whose fsync failed is in the log all the same, and a crash brings it back.
func TestFaultFailedFsyncThenKill(t *testing.T) {
	t.Parallel()
	const notify = "/_matrix/push/v1/notify"
	in := newFaultTarget(t)
	in.start()
	in.request(http.MethodGet, "/upPhone/json?poll=1", "")
	in.post("/news", "first")
	for name, cursor := range map[string]func() string{
		"before": nil,
		"after":  func() string { return in.post("/news?cache=no", "moves the cursor, and stores nothing") },
	} {
		since := in.post("/news", "seen")
		notification := fmt.Sprintf(`{"notification":{"event_id":"$%s","devices":[{"app_id":"app","pushkey":"%s/upPhone?up=1"}]}}`, name, in.baseURL)
		heal := in.failCalls("fsync,fdatasync", "EIO")
		in.expectUnavailable(notify, notification)
		if heal(); cursor != nil {
			since = cursor()
		}
		in.kill()
		in.start()
		in.request(http.MethodPost, notify, notification)
		if got := in.request(http.MethodGet, "/news,upPhone/raw?poll=1&since="+since, ""); bytes.Count(got, []byte("$"+name)) != 1 {
			t.Errorf("with a cursor from %s the failure, the phone gets %q of the homeserver's second try", name, got)
		}
	}
}

func TestFaultLockedDatabase(t *testing.T) {
	t.Parallel()
	const cause = ".db: another program has locked it"
	in := newFaultTarget(t)
	load := in.startUnderLedger()
	cache, err := in.openAsOutsider("data/cache.db").Begin()
	must.Succeed(t, err)
	accounts, err := in.openAsOutsider("data/auth.db").Begin()
	must.Succeed(t, err)
	in.expectRefusal("auth"+cause, "access", "everyone", "closed", "deny")
	in.awaitLog("cache" + cause)
	in.request(http.MethodGet, "/closed/auth", "")
	must.Succeed(t, cache.Rollback())
	must.Succeed(t, accounts.Rollback())
	in.expectRecovery(load)
}

func TestFaultDamagedDatabase(t *testing.T) {
	t.Parallel()
	const page = 4096
	in := newFaultTarget(t)
	load := in.startUnderLedger()
	in.stop()
	for _, name := range []string{"data/cache.db", "data/auth.db"} {
		whole := []byte(contentOf(t, in.path(name)))
		for _, damaged := range [][]byte{
			append(bytes.Repeat([]byte("x"), 100), whole[100:]...),
			whole[:page+100],
			append(bytes.Clone(whole[:2*page]), make([]byte, len(whole)-2*page)...),
		} {
			in.write(name, damaged)
			in.expectRefusal(name+": it is damaged", "serve")
			if contentOf(t, in.path(name)) != string(damaged) {
				t.Errorf("the refusal changed %s", name)
			}
		}
		in.write(name, whole)
	}

	in.start()
	in.expectRecovery(load)
}

func TestFaultDamageUnderARunningServer(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	in.start()
	const messages = 150 // more than the server's readers keep in memory
	for range messages {
		in.post("/news", strings.Repeat("x", 3000))
	}
	in.stop()
	in.start()
	whole := []byte(contentOf(t, in.path("data/cache.db")))
	in.write("data/cache.db", append(bytes.Clone(whole[:len(whole)/2]), make([]byte, len(whole)/2)...))
	// The phone must not take half an answer for the whole, and move its cursor on.
	if reply, err := in.client.do(http.MethodGet, in.baseURL+"/news/raw?poll=1", http.Header{}, nil); err == nil && reply.status != http.StatusServiceUnavailable {
		t.Errorf("a poll got status %d and %d lines", reply.status, bytes.Count(reply.body, []byte("\n")))
	}
	in.awaitLog("cache.db: it is damaged")
}

func TestFaultDescriptorsRunOut(t *testing.T) {
	t.Parallel()
	in := newFaultTarget(t)
	load := in.startUnderLedger()
	stream := in.openNodeStream("/news/json", http.Header{})
	kept := client{&http.Client{Transport: &http.Transport{MaxConnsPerHost: 1}, Timeout: patience}}
	defer kept.http.CloseIdleConnections()
	kept.expectGet(t, in.baseURL+"/v1/health", http.StatusOK)
	limit := func(descriptors int) {
		outputOf(t, in.command(systemProgram(t, "prlimit"), "--pid", strconv.Itoa(in.server.cmd.Process.Pid), fmt.Sprintf("--nofile=%d:", descriptors)))
	}

	limit(3)
	in.awaitLog("too many open files")
	kept.expectGet(t, in.baseURL+"/news/publish?message=meanwhile", http.StatusOK)
	stream.expect("meanwhile")
	fresh := in.client
	in.client = kept
	in.expectUnavailable(faultUpload, "a file")
	in.awaitLog("attachment-cache-dir: ")
	in.client = fresh
	limit(1024)
	in.expectRecovery(load)
}

// The machine's clock stays as it is. The store runs under a virtual one between
// two runs of the server, which so finds that its own has jumped.
func TestFaultClockJumps(t *testing.T) {
	t.Parallel()
	const decade = 10 * 365 * 24 * time.Hour
	in := newFaultTarget(t)
	load := in.startUnderLedger()
	for _, jump := range []time.Duration{-decade, decade} {
		before := in.post("/news", "before")
		in.kill()
		then := time.Now().Add(jump)
		var during broker.ID
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(then))
			var err error
			during, err = in.storeAt(time.Now(), 2*decade, "news", "during")
			must.Succeed(t, err)
		})
		in.start()
		in.post("/news", "after")
		for since, want := range map[string]string{before: "during\nafter\n", string(during): "after\n"} {
			if got := in.request(http.MethodGet, "/news/raw?poll=1&since="+since, ""); string(got) != want {
				t.Errorf("across a jump of %s a phone gets %q, want %q", jump, got, want)
			}
		}
		if warned := strings.Contains(in.server.output(), "clock"); warned != (jump > 0) {
			t.Errorf("after a jump of %s the log is %q", jump, in.server.output())
		}
		load.awaitProgress()
	}
	in.auditAfterKill(load)
}
