package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

// An smtpClient is one connection to the mail listener.
type smtpClient struct {
	t *testing.T
	*textproto.Conn
}

// dialSMTP connects from a loopback address, and returns the code of the greeting.
func dialSMTP(t *testing.T, from, address string) (smtpClient, int) {
	t.Helper()
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	conn, err := dialer.Dial("tcp", address)
	must.Succeed(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must.Succeed(t, conn.SetDeadline(time.Now().Add(patience)))
	c := smtpClient{t, textproto.NewConn(conn)}
	code, _, err := c.ReadResponse(0)
	must.Succeed(t, err)
	return c, code
}

func (c smtpClient) say(line string, want int) smtpClient {
	c.t.Helper()
	must.Succeed(c.t, c.PrintfLine("%s", line))
	if _, _, err := c.ReadResponse(want); err != nil {
		c.t.Fatalf("%.40q: got %v, want %d", line, err, want)
	}
	return c
}

func (c smtpClient) address(mailbox string, want int) smtpClient {
	c.t.Helper()
	return c.say("EHLO client", 250).say("MAIL FROM:<a@example.org>", 250).say("RCPT TO:<"+mailbox+"@push.test>", want)
}

// send mails to the topic "open".
func (c smtpClient) send(mail string, want int) {
	c.t.Helper()
	c.address("open", 250).say("DATA", 354).say(mail+"\r\n.", want)
}

func TestFairMailIsRefusedBeforeItIsRead(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	address := in.enableMailIn()
	in.start("--auth-file="+in.path("auth.db"), "--auth-default-access=deny-all", "--auth-access=everyone:open:rw",
		"--visitor-request-limit-burst=20", "--visitor-request-limit-replenish=1h", "--visitor-message-daily-limit=1000")

	var held []smtpClient
	for {
		c, greeting := dialSMTP(t, "127.0.0.2", address)
		if greeting == 421 {
			break
		}
		held = append(held, c.address("closed", 550).say("DATA", 502))
	}
	if len(held) != 16 {
		t.Fatalf("one client holds %d connections", len(held))
	}
	header := strings.Repeat("a:b\r\n", 200_000)
	held[0].address("open+tk_wrong", 550).say("MAIL FROM:<a@example.org> SIZE=2000000", 552)
	held[1].send(header+"\r\ntext", 550)
	held[2].send("Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n"+header+"\r\ntext\r\n--b--", 550)

	// Each mail costs one request, so a budget of 20 is enough for exactly 20.
	honest, _ := dialSMTP(t, "127.0.0.3", address)
	for i := range 20 {
		honest.send(fmt.Sprint("\r\nmail ", i), 250)
	}
	honest.address("open", 451).say("DATA", 502)
	if stored := string(in.request(http.MethodGet, "/open/json?poll=1", "")); strings.Count(stored, "\n") != 20 || strings.Count(stored, `"message":"mail `) != 20 {
		t.Errorf("the topic holds %s", stored)
	}
}

func TestFairMailQueueKeepsRoomForOtherSenders(t *testing.T) {
	t.Parallel()
	relay, in := newInstallation(t), newInstallation(t)
	address := relay.enableMailIn()
	relay.start("--visitor-request-limit-exempt-hosts=127.0.0.1")
	in.start("--behind-proxy", "--smtp-sender-addr="+address, "--smtp-sender-from=push@example.org",
		"--visitor-email-limit-burst=1000", "--visitor-request-limit-burst=1000")

	relay.server.signal(syscall.SIGSTOP) // so that the queue fills
	defer relay.server.signal(syscall.SIGCONT)
	taken := 0
	for range 300 {
		reply, err := in.client.do(http.MethodPost, in.baseURL+"/flood?email=flood@push.test", http.Header{"X-Forwarded-For": {"192.0.2.1"}}, nil)
		must.Succeed(t, err)
		if reply.status == http.StatusOK {
			taken++
		} else if !strings.Contains(string(reply.body), "50391") {
			t.Fatalf("got %s", reply.body)
		}
	}
	if taken != 128 && taken != 129 { // one may be on its way
		t.Errorf("one sender had %d mails taken", taken)
	}
	in.post("/alerts?email=honest@push.test", "The disk is full", "X-Forwarded-For: 192.0.2.2")
	relay.server.signal(syscall.SIGCONT)
	if got := relay.awaitMailed("honest"); got.Title != "The disk is full" {
		t.Errorf("got %q", got)
	}
}
