package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// A terminal runs one program's client commands against one server.
type terminal struct {
	*sandbox
	program, settings string
}

// openTerminal starts a server that only a user with a password may use.
func openTerminal(program string, server *installation) terminal {
	server.setenv(
		"NTFY_CACHE_FILE=cache.db", "NTFY_ATTACHMENT_CACHE_DIR=files", "NTFY_AUTH_FILE=auth.db", "NTFY_AUTH_DEFAULT_ACCESS=deny-all",
		"NTFY_AUTH_USERS=ann:$2a$10$w0vsittr7DRWpP7SAd.r3ub76hWrA2AknAlXIjaNLd8Sf3Lzuc1nq:admin",
	)
	server.start()
	box := newSandbox(server.t)
	box.setenv("GORACE=atexit_sleep_ms=0")
	settings := "default-host: " + server.baseURL + "\ndefault-user: ann\ndefault-password: secret\n"
	return terminal{box, program, box.write("client.yml", []byte(settings))}
}

// prepare always names the settings, without which ntfy would use a public server.
func (term terminal) prepare(command string, args ...string) *exec.Cmd {
	return term.command(term.program, append([]string{command, "--config", term.settings}, args...)...)
}

// publish returns the server's answer.
func (term terminal) publish(args ...string) string {
	term.t.Helper()
	return outputOf(term.t, term.prepare("publish", args...))
}

// expectFields checks that a JSON object has at least the fields of another.
func expectFields(t *testing.T, object, fields string) {
	t.Helper()
	var got, want map[string]any
	must.Succeed(t, json.Unmarshal([]byte(object), &got))
	must.Succeed(t, json.Unmarshal([]byte(fields), &want))
	for name, value := range want {
		if !reflect.DeepEqual(got[name], value) {
			t.Errorf("%s is %#v, want %#v", name, got[name], value)
		}
	}
}

// expectPrinted waits for as many lines as are wanted, and compares them.
func (p *process) expectPrinted(want ...string) {
	p.t.Helper()
	p.await(want[len(want)-1], func() bool { return len(p.stdout.lines()) >= len(want) })
	if got := p.stdout.lines(); !slices.Equal(got, want) {
		p.t.Fatalf("%s printed %q, want %q", p, got, want)
	}
}

func TestNtfyClientUsesTacet(t *testing.T) {
	t.Parallel()
	server := newInstallation(t)
	useEveryCommand(t, openTerminal(peerProgram(t, "ntfy"), server), server)
}

func TestCommands(t *testing.T) {
	t.Parallel()
	for name, newServer := range map[string]func(*testing.T) *installation{"tacet": newInstallation, "ntfy": newNtfy} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newServer(t)
			term := openTerminal(tacetBinary(t), server)
			useEveryCommand(t, term, server)
			sendAwkwardText(t, term)
			followAcrossRestarts(t, term, server)

			refused := launch(t, term.prepare("subscribe", "--user", "ann:wrong", "news"))
			if refused.wait() != 1 || !strings.Contains(refused.output(), "answered 40101: unauthorized") {
				t.Error("a wrong password did not end the subscription with the server's reason")
			}
		})
	}
}

// useEveryCommand does what the two clients have in common.
func useEveryCommand(t *testing.T, term terminal, server *installation) {
	first := term.publish("-t", "Grüße", "-p", "high", "-T", "disk,warning", "-U", "https://example.org/a", "-i", "https://example.org/i.png",
		"-A", "view, Open,\nhttps://example.org/b", "-a", "https://example.org/c", "-n", "c.txt", "-S", "job", "--md", "-F", "news", "disk", "full")
	expectFields(t, first, `{"topic": "news", "title": "Grüße", "message": "disk full", "priority": 4, "tags": ["disk", "warning"],
		"click": "https://example.org/a", "icon": "https://example.org/i.png", "sequence_id": "job", "content_type": "text/markdown",
		"attachment": {"name": "c.txt", "url": "https://example.org/c"}}`)
	if !strings.Contains(first, `"label":"Open"`) {
		t.Errorf("the action is missing from %s", first)
	}
	subscriber := launch(t, term.prepare("subscribe", "--since", "all", "news", `echo "$title/$m/$p/$NTFY_TAGS"`))
	subscriber.expectPrinted("Grüße/disk full/4/disk,warning")

	content := strings.Repeat(rand.Text(), 10_000)
	var upload struct{ Attachment struct{ Name, URL string } }
	must.Succeed(t, json.Unmarshal([]byte(term.publish("--file", term.write("report.txt", []byte(content)), "news", "see this")), &upload))
	if upload.Attachment.Name != "report.txt" || server.client.expectGet(t, upload.Attachment.URL, http.StatusOK) != content {
		t.Errorf("%+v is not the file that was sent", upload)
	}
	expectFields(t, term.publish("--no-cache", "-u", "ann:secret", server.baseURL+"/news", "fleeting"), `{"expires": null}`)
	subscriber.expectPrinted("Grüße/disk full/4/disk,warning", "/see this/0/", "/fleeting/0/")

	term.publish("--in", "1h", "later", "not yet")
	expectFields(t, outputOf(t, term.prepare("subscribe", "--poll", "--scheduled", "later")), `{"message": "not yet"}`)
}

func sendAwkwardText(t *testing.T, term terminal) {
	upload := term.prepare("publish", "-f", "-", "-t", "two\nlines 🎉", "-T", "größe,b", "odd", "a\r\nb")
	upload.Stdin = strings.NewReader("piped")
	answer := outputOf(t, upload)
	expectFields(t, answer, `{"title": "two\nlines 🎉", "tags": ["größe", "b"], "message": "a\r\nb"}`)
	if !strings.Contains(answer, `"name":"stdin"`) || !strings.Contains(answer, `"size":5`) {
		t.Errorf("the upload is missing from %s", answer)
	}
}

// followAcrossRestarts loses the connection once before any message, and once after some.
func followAcrossRestarts(t *testing.T, term terminal, server *installation) {
	var history struct{ Time int64 }
	must.Succeed(t, json.Unmarshal([]byte(term.publish("feed", "history")), &history))
	// ntfy can tell the past from the present only by the second.
	server.server.await("the next second", func() bool { return time.Now().Unix() > history.Time })

	subscriber := launch(t, term.prepare("subscribe", "--debug", "feed", `echo "$m"`))
	subscriber.await("a stream", func() bool { return strings.Contains(subscriber.stderr.String(), "Subscribed") })
	missOne := func(text string) {
		subscriber.signal(syscall.SIGSTOP)
		server.kill()
		server.start()
		term.publish("feed", text)
		subscriber.signal(syscall.SIGCONT)
	}
	missOne("one")
	subscriber.expectPrinted("one")
	term.publish("--no-cache", "feed", "two")
	subscriber.expectPrinted("one", "two")
	missOne("three")
	term.publish("feed", "four")
	subscriber.expectPrinted("one", "two", "three", "four")
}

func TestASenderPublishesOnTheServerItself(t *testing.T) {
	t.Parallel()
	in := newClosedAppliance(t)
	in.setenv("TACET_PUBLIC_DEVICE_ACCESS=true")
	in.start()
	said := outputOf(t, in.tacet("sender", "add", "cron", "--topics", "backups, disk-*"))
	token := regexp.MustCompile(`tk_\w+`).FindString(said)
	if !strings.Contains(said, "curl -H 'Authorization: Bearer "+token+"' -d 'Hello' '"+in.baseURL+"/backups'") || !strings.Contains(said, "public-access") {
		t.Errorf("it printed\n%s", said)
	}
	in.run("publish", "--token", token, "disk-a", "full")
	for line, want := range map[string]string{
		"publish --token " + token + " news hello":                    "40301",
		"publish backups hello":                                       "40301",
		"subscribe --poll --token " + token + " disk-a":               "40301",
		"publish --token " + token + " " + in.baseURL + "/backups hi": "public-access",
		"sender add cron --topics news":                               "already exists",
		"sender add other":                                            "--topics",
	} {
		if said, err := in.tacet(strings.Fields(line)...).CombinedOutput(); err == nil || !strings.Contains(string(said), want) {
			t.Errorf("%s: %v: %s", line, err, said)
		}
	}
}
