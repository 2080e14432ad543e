package e2e

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/smtp"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// enableMailIn returns the address at which the installation takes mail to TOPIC@push.test.
func (in *installation) enableMailIn() string {
	address := freeAddress(in.t)
	in.setenv("NTFY_SMTP_SERVER_LISTEN="+address, "NTFY_SMTP_SERVER_DOMAIN=push.test")
	return address
}

type mailed struct{ Title, Message string }

// awaitMailed returns the first message of a topic that anyone may read.
func (in *installation) awaitMailed(topic string) (m mailed) {
	in.t.Helper()
	in.server.await("a message", func() bool {
		stored := in.client.expectGet(in.t, in.baseURL+"/"+topic+"/json?poll=1", http.StatusOK)
		return json.NewDecoder(strings.NewReader(stored)).Decode(&m) == nil
	})
	return m
}

func TestMailSurvivesAKillOnceAccepted(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	address := in.enableMailIn()
	in.setenv("NTFY_CACHE_FILE="+in.path("cache.db"), "NTFY_SMTP_SERVER_ADDR_PREFIX=ntfy-")
	in.start()
	must.Succeed(t, smtp.SendMail(address, nil, "nas@example.org", []string{"ntfy-disk@push.test"},
		[]byte("Subject: =?iso-8859-1?q?W=E4rme?=\r\nContent-Type: text/html\r\n\r\n<p>60&deg;C</p>")))
	in.kill()
	in.start()
	if got, want := in.awaitMailed("disk"), (mailed{"Wärme", "60°C"}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// One tacet is the relay of another, so both directions meet a marked mail.
func TestMailGoesOutAndInAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	relay := newPrivacyScene(t)
	address := relay.enableMailIn()
	relay.setenv(relay.expand("NTFY_AUTH_ACCESS=declared:{topic}:rw,everyone:{topic}:read"), "NTFY_VISITOR_REQUEST_LIMIT_BURST=10000")
	relay.start()
	sender := newInstallation(t)
	sender.setenv("NTFY_LOG_LEVEL=trace", "NTFY_SMTP_SENDER_ADDR="+address, relay.expand("NTFY_SMTP_SENDER_FROM={client}@example.org"),
		"NTFY_SMTP_SENDER_USER=declared", relay.expand("NTFY_SMTP_SENDER_PASS={password}"))
	sender.start()

	for _, to := range []string{"{forbidden}@push.test", "{topic}@other.test", "{topic}@push.test"} {
		sender.client.expectGet(t, sender.baseURL+relay.expand("/{room}/publish?title={event}&tags=skull&message={body}&email="+to), http.StatusOK)
	}
	got := relay.awaitMailed(markers["topic"])
	if got.Title != relay.expand("💀 {event}") || !strings.HasPrefix(got.Message, relay.expand("{body}\n\n--\nPublished to "+sender.baseURL+"/{room} on ")) {
		t.Errorf("got %q", got)
	}

	conn, err := relay.dialer.Dial("tcp", address)
	must.Succeed(t, err)
	defer conn.Close()
	must.Succeed(t, conn.SetDeadline(time.Now().Add(patience)))
	mail := func(token, header string) string {
		return "MAIL FROM:<{client}@example.org>\nRCPT TO:<{topic}+" + token + "@push.test>\nDATA\n" + header + "\n\n{body}\n.\n"
	}
	script := "EHLO [{source}]\n{body}\n" + mail("{token}", "Subject: {event}") + "MAIL FROM:<{client}@example.org>\nRCPT TO:<{topic}+{wrongToken}@push.test>\nRSET\n" + mail("{token}", "Content-Type: multipart/mixed; boundary={body}") + "QUIT\n"
	_, err = io.WriteString(conn, relay.expand(strings.ReplaceAll(script, "\n", "\r\n")))
	must.Succeed(t, err)
	replies, err := io.ReadAll(conn)
	must.Succeed(t, err)
	for _, want := range []string{"250 2.0.0 OK: queued", "550 5.0.0 unauthorized", "550 5.0.0 the mail cannot be read"} {
		if !strings.Contains(string(replies), want) {
			t.Errorf("%q is not among the replies:\n%s", want, replies)
		}
	}

	// A reset is what makes the SMTP library name its peer.
	broken, err := relay.dialer.Dial("tcp", address)
	must.Succeed(t, err)
	_, err = broken.Read(make([]byte, 1))
	must.Succeed(t, err)
	must.Succeed(t, broken.(*net.TCPConn).SetLinger(0))
	must.Succeed(t, broken.Close())
	relay.server.await("the reset in the log", func() bool { return strings.Contains(relay.server.output(), "An SMTP connection failed") })

	page := relay.client.expectGet(t, relay.baseURL+"/metrics", http.StatusOK)
	if !strings.Contains(page, "\nntfy_emails_received_failure 4\n") {
		t.Error("the metrics do not count four refusals")
	}
	sender.stop()
	relay.stop()
	if refusals := strings.Count(sender.server.output(), "the relay answered 550"); refusals != 2 {
		t.Errorf("the sender logged %d refusals, want 2", refusals)
	}
	places := relay.files()
	places["the replies"], places["the metrics"] = string(replies), page
	places["the relay's log"], places["the sender's log"] = relay.server.output(), sender.server.output()
	for place, text := range places {
		for _, marker := range markers {
			if findMarkers(text, marker) != nil {
				t.Errorf("%s holds %s", place, marker)
			}
		}
	}
}
