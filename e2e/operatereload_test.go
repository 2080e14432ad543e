package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/tacet-push/tacet/internal/must"
)

// hangUp has the server read its file anew, and returns what it then wrote to its log file.
func (in *installation) hangUp() (logged string) {
	in.t.Helper()
	const logFile = "tacet.log"
	before, _ := os.ReadFile(in.path(logFile))
	in.server.signal(syscall.SIGHUP)
	in.server.await("the reload", func() bool {
		now, _ := os.ReadFile(in.path(logFile))
		logged = string(now[len(before):])
		return strings.Contains(logged, "Reloaded") || strings.Contains(logged, "not reloaded")
	})
	return logged
}

func (in *installation) doctorSays() string {
	doctor := launch(in.t, in.tacet("doctor"))
	doctor.wait()
	return doctor.output()
}

func TestOperateReload(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, postgres bool) {
		in := newRotationTarget(t, postgres)
		in.setenv("NTFY_CONFIG_FILE="+in.path("server.yml"), "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=")
		expectIn := func(text string, wanted ...string) {
			t.Helper()
			for _, want := range wanted {
				if !strings.Contains(text, want) {
					t.Errorf("%q is missing from\n%s", want, text)
				}
			}
		}
		hash := must.Get(bcrypt.GenerateFromPassword([]byte("secret"), 10))
		const token = "tk_reloadreloadreloadreloadreloa"
		ann, bob, bobsToken := account{"ann", "secret"}, account{"bob", "secret"}, account{"", token}
		settings := func(second, more string) {
			in.write("server.yml", fmt.Appendf(nil, `log-file: tacet.log
visitor-request-limit-exempt-hosts: 127.0.0.1
auth-users: ["ann:%[1]s:user", "%[2]s:%[1]s:user"]
auth-access: ["*:closed:write-only", "ann:closed:read-only", "%[2]s:closed:read-only"]
%[3]s`, hash, second, more))
		}
		settings("eve", "")
		load := in.startUnderLedger()
		stays, goes := in.connectPhone(ann, "closed", "none"), in.connectPhone(account{"eve", "secret"}, "closed", "none")
		if said := in.doctorSays(); strings.Contains(said, "differ") {
			t.Errorf("before any change the doctor says\n%s", said)
		}

		changed := "auth-tokens: [bob:" + token + "]\nbase-url-aliases: https://old.example.test\ncache-duration: 1h\n" +
			"message-delay-limit: 1h\nvisitor-subscription-limit: 2\n"
		settings("bob", changed)
		const live = "auth-access auth-tokens auth-users base-url-aliases message-delay-limit visitor-subscription-limit"
		expectIn(in.doctorSays(), "differ in "+strings.ReplaceAll(live, " ", ", ")+"\n", "differ in cache-duration\n")
		must.Succeed(t, os.Rename(in.path("tacet.log"), in.path("tacet.log.1")))
		expectIn(in.hangUp(), `changed="`+live+`"`, "need a restart\" keys=cache-duration\n")
		if said := in.doctorSays(); strings.Count(said, "differ") != 1 || !strings.Contains(said, "differ in cache-duration\n") {
			t.Errorf("after the reload the doctor says\n%s", said)
		}

		goes.expectEnd()
		byToken, byPassword := in.connectPhone(bobsToken, "closed", "none"), in.connectPhone(bob, "closed", "none")
		in.expectAnswer("GET", "/closed/json", bob.header(), "", 429, "subscriptions")
		in.expectAnswer("POST", "/news?delay=2h", http.Header{}, "x", 400, "the most is 1h")
		in.request(http.MethodPost, "/_matrix/push/v1/notify", `{"notification":{"event_id":"$aliased","devices":[{"pushkey":"https://old.example.test/upAlias?up=1"}]}}`)
		expectIn(string(in.request(http.MethodGet, "/upAlias/raw?poll=1", "")), "$aliased")

		settings("eve", "log-level: loud\n")
		expectIn(in.hangUp(), "not reloaded", "server.yml:5: log-level")
		expectIn(in.doctorSays(), "server.yml:5: log-level")
		settings("eve", "")
		in.write("server.yml", []byte(strings.Replace(contentOf(t, in.path("server.yml")), "tacet.log", "missing/tacet.log", 1)))
		expectIn(in.hangUp(), "not reloaded", "log-file")
		settings("bob", changed)
		expectIn(in.hangUp(), `changed=""`, "keys=cache-duration")

		in.post("/closed", "still open")
		for _, p := range []*phone{stays, byToken, byPassword} {
			p.receiveUntil("still open")
		}
		load.awaitProgress()
		load.finish()
		if found := findMarkers(contentOf(t, in.path("tacet.log")), token, string(hash)); found != nil {
			t.Errorf("the log holds %q", found)
		}
	})
}
