package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

const keyFile = "tacet.key"

func newRotationTarget(t *testing.T, postgres bool) *installation {
	in := newFaultTarget(t)
	in.setenv("TACET_STORAGE_KEY_FILE="+keyFile, "TACET_DRAIN_DELAY=0", "TACET_DRAIN_DURATION=0")
	if postgres {
		in.setenv("NTFY_DATABASE_URL="+testpg.Database(t), "NTFY_CACHE_FILE=", "NTFY_AUTH_FILE=")
	}
	return in
}

func TestOperateKeyRotation(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		in := newRotationTarget(t, postgres)
		in.setenv("TACET_UNIFIEDPUSH_OWNERSHIP=true")
		load := in.startUnderLedger()
		in.addUser(pushUser)
		in.addUser(bystander)
		in.connectPhone(pushUser, "upOwned", "none").disconnect()
		in.push("upOwned", "for its owner")
		cursor := in.post("/news", "seen")
		in.post("/news", "before")
		in.post("/news", "later", "In: 1h")
		var upload struct{ Attachment struct{ URL string } }
		must.Succeed(t, json.Unmarshal(in.request(http.MethodPut, "/files", "content", "Filename: a.txt"), &upload))

		in.expectRefusal("stop the", "key", "rotate")
		in.stop()
		in.write("old.key", []byte(contentOf(t, in.path(keyFile))))
		in.rotateAgain()
		in.expectRefusal("different key", "serve", "--storage-key-file=old.key")
		in.start()
		in.post("/news", "after")
		load.awaitProgress()
		in.stop()
		if said := in.rotateAgain("--tunnel"); !regexp.MustCompile(`PublicKey = \S{43}=`).MatchString(said) {
			t.Errorf("the command said %q", said)
		}
		in.start()

		if got := in.request(http.MethodGet, "/news/raw?poll=1&sched=1&since="+cursor, ""); string(got) != "before\nafter\nlater\n" {
			t.Errorf("the messages are %q", got)
		}
		if got := in.client.expectGet(t, upload.Attachment.URL, http.StatusOK); got != "content" {
			t.Errorf("the attachment is %q", got)
		}
		for user, want := range map[account]string{bystander: "", pushUser: "for its owner\n"} {
			reply, err := in.client.do(http.MethodGet, in.baseURL+"/upOwned/raw?poll=1", user.header(), nil)
			if err != nil || reply.status != http.StatusOK || string(reply.body) != want {
				t.Errorf("%s got %d and %q, %v", user.name, reply.status, reply.body, err)
			}
		}
		load.finish()
	})
}

// rotateAgain waits for PostgreSQL to notice that the last process has ended.
func (in *installation) rotateAgain(flags ...string) (said string) {
	in.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		p := launch(in.t, in.tacet(append([]string{"key", "rotate"}, flags...)...))
		if p.wait() == 0 {
			return p.output()
		} else if !strings.Contains(p.output(), "a node is running") || time.Now().After(deadline) {
			in.t.Fatalf("%s failed", p)
		}
	}
}

func TestFaultKillDuringKeyRotation(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		in, k := newRotationTarget(t, postgres), newKiller(t)
		load := in.startUnderLedger()
		in.run("access", "everyone", "closed", "deny")
		in.post("/news", "later", "In: 1h")
		in.stop()
		span := durationOf(func() { in.rotateAgain() })
		for range min(*killRounds, 90) { // a key file holds only so many
			k.strike(launch(t, in.tacet("key", "rotate")), span)
			in.start()
			in.client.expectGet(t, in.baseURL+"/closed/auth", http.StatusForbidden)
			if got := in.request(http.MethodGet, "/news/raw?poll=1&sched=1", ""); string(got) != "later\n" {
				t.Fatalf("the scheduled message is %q", got)
			}
			load.awaitProgress("script0")
			in.stop()
		}
		in.start()
		load.finish()
	})
}
