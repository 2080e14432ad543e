package server

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 30 * time.Second

// A client sends the same headers with each request.
type client struct {
	t      testing.TB
	url    string
	http   *http.Client
	header http.Header
}

func newClient(t testing.TB, site *httptest.Server) client {
	c := client{t: t, url: site.URL, http: site.Client(), header: http.Header{}}
	c.http.Timeout = patience
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}

// with returns a client that also sends headers in the form "Name: value".
func (c client) with(headers ...string) client {
	c.header = c.header.Clone()
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		c.header.Add(name, value)
	}
	return c
}

func (c client) as(user string) client { return c.with("Authorization: " + basic(user, password)) }

func (c client) bearing(token string) client { return c.with("Authorization: Bearer " + token) }

// from needs behind-proxy.
func (c client) from(address string) client { return c.with("X-Forwarded-For: " + address) }

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func (c client) send(method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequest(method, c.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = c.header
	return c.http.Do(request)
}

func (c client) do(method, path string, body io.Reader) reply {
	c.t.Helper()
	response, err := c.send(method, path, body)
	must.Succeed(c.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must.Succeed(c.t, err)
	return reply{c.t, response.StatusCode, response.Header, string(content)}
}

func (c client) get(path string) reply {
	c.t.Helper()
	return c.do(http.MethodGet, path, nil)
}

func (c client) post(path, body string) reply {
	c.t.Helper()
	return c.do(http.MethodPost, path, strings.NewReader(body))
}

// publish sends an ordinary message, which must be accepted.
func (c client) publish(topic, text string) event {
	c.t.Helper()
	return c.post("/"+topic, text).expect(http.StatusOK).event()
}

// push sends a UnifiedPush message, which must be accepted.
func (c client) push(topic, text string) event {
	c.t.Helper()
	return c.publish(topic+"?up=1", text)
}

// poll returns what is stored for the topics, after a cursor that may be empty.
func (c client) poll(topics, since string) (events []event) {
	c.t.Helper()
	for line := range strings.Lines(c.get("/" + topics + "/json?poll=1&since=" + since).expect(http.StatusOK).body) {
		events = append(events, parseEvent(c.t, line))
	}
	return events
}

func (c client) expectStored(topics, since string, want ...string) {
	c.t.Helper()
	var got []string
	for _, e := range c.poll(topics, since) {
		got = append(got, e.payload(c.t))
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("polling %s since %q: got %.300q, want %.300q", topics, since, got, want)
	}
}

// A reply is a response that has been read to its end.
type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

// code returns the five-digit code of an error, or else the HTTP status.
func (r reply) code() int {
	var refusal struct{ Code, HTTP int }
	if json.Unmarshal([]byte(r.body), &refusal) == nil && refusal.HTTP == r.status {
		return refusal.Code
	}
	return r.status
}

func (r reply) expect(code int) reply {
	r.t.Helper()
	if r.code() != code {
		r.t.Fatalf("got %d %.300s, want %d", r.status, r.body, code)
	}
	return r
}

// expectJSON checks for a success with exactly this object.
func (r reply) expectJSON(object string) {
	r.t.Helper()
	equal(r.t, "body", r.expect(http.StatusOK).body, object+"\n")
	equal(r.t, "Content-Type", r.header.Get("Content-Type"), "application/json")
}

func (r reply) event() event {
	r.t.Helper()
	return parseEvent(r.t, r.body)
}

type event struct {
	ID, Event, Topic, Message, Encoding string
	Time, Expires                       int64
}

func parseEvent(t testing.TB, text string) (e event) {
	t.Helper()
	must.Succeed(t, json.Unmarshal([]byte(text), &e))
	return e
}

// payload returns the bytes that a distributor would hand to its app.
func (e event) payload(t testing.TB) string {
	t.Helper()
	if e.Encoding != "base64" {
		return e.Message
	}
	decoded, err := base64.StdEncoding.DecodeString(e.Message)
	must.Succeed(t, err)
	return string(decoded)
}

// A feed is an open stream.
type feed struct {
	t      testing.TB
	header http.Header
	read   func() (string, error) // one line, or one WebSocket text frame
	opened event                  // set by subscribe
}

// open starts a stream in any format, and reads nothing.
func (c client) open(path string) *feed {
	c.t.Helper()
	if route, _, _ := strings.Cut(path, "?"); strings.HasSuffix(route, "/ws") {
		return c.openSocket(path)
	}
	response, err := c.send(http.MethodGet, path, nil)
	must.Succeed(c.t, err)
	c.t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		c.t.Fatalf("GET %s: %s", path, response.Status)
	}
	lines := bufio.NewReader(response.Body)
	return &feed{t: c.t, header: response.Header, read: func() (string, error) { return lines.ReadString('\n') }}
}

func (c client) openSocket(path string) *feed {
	c.t.Helper()
	socket, response, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(c.url, "http")+path, c.header)
	must.Succeed(c.t, err)
	defer response.Body.Close()
	c.t.Cleanup(func() { socket.Close() })
	must.Succeed(c.t, socket.SetReadDeadline(time.Now().Add(patience)))
	return &feed{t: c.t, header: response.Header, read: func() (string, error) {
		kind, frame, err := socket.ReadMessage()
		if err == nil && kind != websocket.TextMessage {
			err = errors.New("not a text frame")
		}
		return string(frame), err
	}}
}

// subscribe opens a json or ws stream, and reads its open event.
func (c client) subscribe(path string) *feed {
	c.t.Helper()
	f := c.open(path)
	f.opened = f.next()
	equal(c.t, "first event", f.opened.Event, "open")
	return f
}

func (f *feed) line() string {
	f.t.Helper()
	line, err := f.read()
	must.Succeed(f.t, err)
	return line
}

func (f *feed) next() event {
	f.t.Helper()
	return parseEvent(f.t, f.line())
}

// expect checks the next messages. Since there is one order, a last message shows
// that nothing else was on its way, with no waiting.
func (f *feed) expect(texts ...string) {
	f.t.Helper()
	for _, want := range texts {
		if got := f.next().payload(f.t); got != want {
			f.t.Fatalf("the stream gave %.300q, want %.300q", got, want)
		}
	}
}

// expectDrop checks that the stream fails, which is the end that apps recover from.
func (f *feed) expectDrop() {
	f.t.Helper()
	line, err := f.read()
	if !errors.Is(err, io.ErrUnexpectedEOF) && !websocket.IsCloseError(err, websocket.CloseAbnormalClosure) {
		if e, ok := errors.AsType[*net.OpError](err); !ok || e.Timeout() {
			f.t.Errorf("the stream gave %q and error %v, want a dropped connection", line, err)
		}
	}
}
