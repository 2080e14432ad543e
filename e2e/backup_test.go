package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

func TestBackupUnderLoadRestoresElsewhere(t *testing.T) {
	t.Parallel()
	in, topic := startAppliance(t), newEndpointTopic()
	watcher := in.connectPhone(pushUser, topic, "none")
	var accepted atomic.Int64
	var stop atomic.Bool
	var load sync.WaitGroup
	load.Go(func() {
		for !stop.Load() && accepted.Load() < 900 && in.tryPush(topic, strconv.FormatInt(accepted.Load(), 10)) == nil {
			accepted.Add(1)
		}
	})
	watcher.receiveUntil("20")
	before, folder := accepted.Load(), newSandbox(t).path("backup")
	said := outputOf(t, in.tacet("backup", folder))
	stop.Store(true)
	load.Wait()
	in.push(topic, "after the backup")
	var cursor string
	for last := (event{}); last.Message != "after the backup"; cursor = last.ID {
		last = watcher.receive()
	}
	if !strings.Contains(said, "does NOT hold the key") {
		t.Errorf("backup said %q", said)
	}
	in.expectRefusal("exists already", "backup", folder)
	in.expectRefusal("stop the server first", "restore", "--replace", folder)

	fresh := newAppliance(t)
	fresh.expectRefusal("made without its key", "restore", folder)
	fresh.write("tacet.key", []byte(strings.Repeat("0", 64)))
	fresh.expectRefusal("different key", "restore", folder)
	fresh.write("tacet.key", []byte(contentOf(t, in.path("tacet.key"))))
	fresh.run("restore", folder)
	fresh.start()
	fresh.push(topic, "after the restore")
	restored := fresh.connectPhone(pushUser, topic, "all").receiveUntil("after the restore")
	for i, text := range restored {
		if text != strconv.Itoa(i) {
			t.Fatalf("push %d is %q", i, text)
		}
	}
	if int64(len(restored)) < before {
		t.Errorf("%d pushes were accepted before the backup, and %d restored", before, len(restored))
	}
	if repeats := fresh.connectPhone(pushUser, topic, cursor).receiveUntil("after the restore"); len(repeats) > 0 {
		t.Errorf("a phone whose cursor is newer than the backup got %d pushes again", len(repeats))
	}
}

func TestRestoreWithKeyMovesTheOldDataAside(t *testing.T) {
	t.Parallel()
	in := startAppliance(t, func(in *installation) { in.setenv("NTFY_ATTACHMENT_CACHE_DIR=files") })
	topic, folder := newEndpointTopic(), newSandbox(t).path("backup")
	in.push(topic, "kept")
	upload, err := in.client.do("PUT", in.baseURL+"/"+topic+"?filename=a.txt&cache=no", http.Header{}, strings.NewReader("the file"))
	must.Succeed(t, err)
	in.run("backup", "--with-key", folder)
	in.push(topic, "only in the old log")
	in.kill()
	must.Succeed(t, errors.Join(os.Remove(in.path("tacet.key")), os.RemoveAll(in.path("files"))))

	in.expectRefusal("with --replace", "restore", folder)
	in.run("restore", "--replace", folder)
	in.start()
	in.push(topic, "end")
	if got := in.connectPhone(pushUser, topic, "all").receiveUntil("end"); !slices.Equal(got, []string{"kept"}) {
		t.Errorf("restored %q", got)
	}
	if got := in.client.expectGet(t, string(regexp.MustCompile(`http://[^"]+`).Find(upload.body)), http.StatusOK); got != "the file" {
		t.Errorf("the attachment is %q", got)
	}
	if aside, _ := filepath.Glob(in.path("cache.db.before-*")); len(aside) < 2 {
		t.Errorf("only %q were moved aside", aside)
	}
}

func TestBackupAndRestoreSayWhatIsWrongWithAFolder(t *testing.T) {
	t.Parallel()
	in := startAppliance(t)
	in.stop()
	in.expectRefusal("not a directory", "backup", "cache.db/today")
	in.expectRefusal("no such file or directory", "restore", "--replace", "backups/today")
	in.expectRefusal("not a directory", "restore", "--replace", "cache.db")

	in.run("backup", "backups/today")
	in.expectRefusal("exists already", "backup", "backups/today/")
	in.expectRefusal("holds no backup", "restore", "--replace", "backups")
	in.run("restore", "--replace", "backups/today")
}

// A name that was not synced can be gone after a power cut, although the command had succeeded.
func TestBackupAndRestoreSyncTheNamesThatTheyGive(t *testing.T) {
	t.Parallel()
	in := startAppliance(t)
	in.stop()
	renamed := regexp.MustCompile(`rename\w*\(.*"([^"\n]+)".*= 0\n`)
	for _, args := range [][]string{{"backup", "today"}, {"restore", "--replace", "today"}} {
		trace := in.path("trace")
		tracing := []string{"-f", "-y", "-z", "-o", trace, "-e", "trace=fsync,/^rename"}
		outputOf(t, in.command(systemProgram(t, "strace"), append(tracing, in.tacet(args...).Args...)...))
		calls, err := os.ReadFile(trace)
		must.Succeed(t, err)
		renames := renamed.FindAllSubmatchIndex(calls, -1)
		if len(renames) == 0 {
			t.Fatalf("%s renamed nothing:\n%s", args[0], calls)
		}
		for _, at := range renames {
			name := string(calls[at[2]:at[3]])
			if !filepath.IsAbs(name) {
				name = in.path(name)
			}
			if !strings.Contains(string(calls[at[1]:]), "<"+filepath.Dir(name)+">) ") {
				t.Errorf("%s did not sync the folder of %s", args[0], name)
			}
		}
	}
}
