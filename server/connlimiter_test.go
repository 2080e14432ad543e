package server

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/server/site"
)

// A limiterScene is a server whose connection limiter has room for few connections.
type limiterScene struct {
	*fixture
	address string
}

func newLimiterScene(t *testing.T, capacity int, settings ...string) limiterScene {
	f := newFixture(t, append(settings, "listen-http=127.0.0.1:0")...)
	return limiterScene{f, f.serve(capacity)}
}

func (s limiterScene) say(text string) net.Conn {
	conn, err := net.Dial("tcp", s.address)
	must.Succeed(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	must.Succeed(s.t, conn.SetDeadline(time.Now().Add(3*time.Minute)))
	_, _ = io.WriteString(conn, text) // it may be closed half-way
	return conn
}

func (s limiterScene) expectOK(conn net.Conn) *bufio.Reader {
	s.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // with the connection
	must.Succeed(s.t, err)
	equal(s.t, "status", response.StatusCode, http.StatusOK)
	return bufio.NewReader(response.Body)
}

func TestConnLimiterClosesWhatWaitsAndSparesStreams(t *testing.T) {
	t.Parallel()
	const room, leastWeight = 8, 24 << 10
	for name, text := range map[string]string{
		"silent":       "",
		"in a header":  "GET /v1/health HTTP/1.1\r\nHost: a",
		"in a body":    "POST /a HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nx",
		"kept alive":   "GET /v1/health HTTP/1.1\r\nHost: a\r\n\r\n",
		"large header": "GET /v1/health HTTP/1.1\r\nHost: " + strings.Repeat("a", 2000),
	} {
		t.Run(name, func(t *testing.T) {
			s := newLimiterScene(t, room*leastWeight)
			stream := s.expectOK(s.say("GET /news/raw HTTP/1.1\r\nHost: a\r\n\r\n"))
			_, err := stream.ReadString('\n')
			must.Succeed(t, err)
			closed := make(chan struct{}, 3*room)
			for range cap(closed) {
				conn := s.say(text)
				go func() { _, _ = io.Copy(io.Discard, conn); closed <- struct{}{} }()
			}
			for range cap(closed) - room {
				<-closed
			}
			s.expectOK(s.say("POST /news HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\ntext"))
			line, _ := stream.ReadString('\n')
			equal(t, "the stream's message", line, "text\n")
			equal(t, "warnings", len(s.logged("too many are open")), 1) // so it was not their timeouts
		})
	}
}

func TestConnLimiterLetsAnUploadBeLargerThanItself(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	s := newLimiterScene(t, size/2, "attachment-cache-dir="+t.TempDir())
	s.expectOK(s.say(fmt.Sprintf("PUT /a HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", size, strings.Repeat("x", size))))
}

func TestConnLimiterSparesARequestThatWaitsForTheServer(t *testing.T) {
	t.Parallel()
	const room, leastWeight = 8, 24 << 10
	for name, c := range map[string]struct {
		body      string
		readFirst bool
	}{
		"before its body is read": {"text", false},
		"after its body is read":  {strings.Repeat("x", 20<<10), true},
	} {
		t.Run(name, func(t *testing.T) {
			waiting, proceed := make(chan struct{}), make(chan struct{})
			l, err := net.Listen("tcp", "127.0.0.1:0")
			must.Succeed(t, err)
			sites := &site.Set{Log: slog.New(slog.DiscardHandler), LobbySize: room * leastWeight}
			sites.Guard(l, nil, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if c.readFirst {
					_, _ = io.Copy(io.Discard, r.Body)
				}
				close(waiting)
				<-proceed
			}))
			served := make(chan error)
			go func() { served <- sites.Serve(t.Context()) }()
			t.Cleanup(func() { must.Succeed(t, <-served) })

			s := limiterScene{&fixture{client: client{t: t}}, l.Addr().String()}
			whole := s.say(fmt.Sprintf("POST /a HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", len(c.body), c.body))
			<-waiting
			closed := make(chan struct{}, 3*room)
			for range cap(closed) {
				conn := s.say("")
				go func() { _, _ = io.Copy(io.Discard, conn); closed <- struct{}{} }()
			}
			for range cap(closed) - room {
				<-closed
			}
			close(proceed)
			s.expectOK(whole)
		})
	}
}
