package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

const wholeRequestLogin = "Authorization: Bearer tk_whole000000000000000000000000\r\n"

func TestWholeRequestOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		in := newInstallation(t)
		in.setenv("NTFY_CACHE_FILE=cache.db", "NTFY_AUTH_FILE=auth.db", "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1")
		sendWholeRequests(t, in)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		sendWholeRequests(t, newCluster(t, testpg.Database(t), 1)[0])
	})
}

func sendWholeRequests(t *testing.T, in *installation) {
	const rounds = 20
	in.setenv("NTFY_ATTACHMENT_CACHE_DIR=files", "NTFY_AUTH_DEFAULT_ACCESS=read-write",
		"NTFY_AUTH_USERS=ann:"+passwordHash(t, bystander)+":admin", "NTFY_AUTH_TOKENS=ann:tk_whole000000000000000000000000")
	in.start()
	// Each is a request line, headers and a body, in which TOPIC and ROUND are replaced.
	for name, request := range map[string][3]string{
		"Message":    {"POST /TOPIC", "", "text"},
		"NoBody":     {"GET /TOPIC/trigger", "", ""},
		"JSON":       {"POST /", "", `{"topic":"TOPIC"}`},
		"Template":   {"POST /TOPIC", "Template: yes\r\nMessage: {{.a}}\r\n", `{"a":"text"}`},
		"Attachment": {"PUT /TOPIC", "Filename: a.txt\r\n", "text"},
		"Delete":     {"DELETE /TOPIC/sROUND", "", ""},
		"upPush":     {"POST /TOPIC?up=1", "", "text"},
		"upMatrix": {"POST /_matrix/push/v1/notify", "",
			`{"notification":{"event_id":"$ROUND","devices":[{"pushkey":"` + in.endpoint("TOPIC") + `"}]}}`},
	} {
		fill := func(topic string, round int) (line, headers, body string) {
			r := strings.NewReplacer("TOPIC", topic, "ROUND", fmt.Sprint(round))
			return r.Replace(request[0]), request[1], r.Replace(request[2])
		}
		closed, shut := name+"Closed", name+"Shut"
		for round := range rounds {
			must.Succeed(t, in.sendRaw(fill(closed, round)).Close())
			in.askAndShut(fill(shut, round))
		}
		// For an endpoint, the first of these is its first read.
		for _, read := range []string{"json?poll=1", "json?since=all"} {
			if n := strings.Count(in.askAndShut("GET /"+shut+"/"+read, "", ""), `"event":"message`); n != rounds {
				t.Errorf("%s/%s has %d messages, want %d", shut, read, n, rounds)
			}
		}
		in.server.await("every message in "+closed, func() bool {
			return strings.Count(string(in.request(http.MethodGet, "/"+closed+"/json?poll=1", "")), "\n") == rounds
		})
	}

	in.askAndShut("POST /v1/account/reservation", wholeRequestLogin, `{"topic":"MessageShut","everyone":"read-write"}`)
	in.askAndShut("DELETE /v1/account/reservation/MessageShut", wholeRequestLogin+"X-Delete-Messages: true\r\n", "")
	if left := in.askAndShut("GET /MessageShut/json?poll=1", "", ""); left != "" {
		t.Errorf("the erased topic still has %s", left)
	}
}

// sendRaw writes a whole request in HTTP/1.0, as a small device or nc does.
func (in *installation) sendRaw(line, headers, body string) *net.TCPConn {
	in.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(in.baseURL, "http://"))
	must.Succeed(in.t, err)
	must.Succeed(in.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(conn, "%s HTTP/1.0\r\n%sContent-Length: %d\r\n\r\n%s", line, headers, len(body), body)
	must.Succeed(in.t, err)
	return conn.(*net.TCPConn)
}

// askAndShut shuts the sending side after a request, and returns the body of its 200.
func (in *installation) askAndShut(line, headers, body string) string {
	in.t.Helper()
	conn := in.sendRaw(line, headers, body)
	defer conn.Close()
	must.Succeed(in.t, conn.CloseWrite())
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must.Succeed(in.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		in.t.Fatalf("%s: status %d and error %v: %s", line, response.StatusCode, err, answer)
	}
	return string(answer)
}
