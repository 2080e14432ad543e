package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

// A duet is ntfy and tacet with the same settings. Every request goes to both.
type duet struct {
	t           *testing.T
	ntfy, tacet *voice
	compared    int
	slowest     time.Duration // of the exchanges so far, and so how far two times may be apart
}

// A voice is one server of a duet, with the names given to its random values.
type voice struct {
	*installation
	aliases
}

// An ask is a request. Any part of it may hold aliases from earlier answers.
type ask struct {
	line    string // method and target; the method WS stands for a WebSocket handshake
	body    string
	headers []string // as "Name: value"
}

func asking(line, body string, headers ...string) ask { return ask{line, body, headers} }

func (a ask) String() string { return fmt.Sprintf("%.200q %.200q %.300q", a.line, a.body, a.headers) }

// newDuet starts both servers, and fails a test that does not compare exactly so many requests.
func newDuet(t *testing.T, requests int, settings ...string) *duet {
	t.Helper()
	t.Parallel()
	d := &duet{t: t, ntfy: newVoice(newNtfy(t), settings), tacet: newVoice(newInstallation(t), settings)}
	t.Cleanup(func() {
		if d.compared != requests {
			t.Errorf("compared %d requests, want %d", d.compared, requests)
		}
	})
	return d
}

func newVoice(in *installation, settings []string) *voice {
	in.setenv("NTFY_CACHE_FILE=cache.db", "NTFY_WEB_ROOT=disable", "NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1")
	in.setenv(settings...)
	in.client.http.Transport = new(http.Transport) // which keeps its connection
	in.client.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	in.start()
	return &voice{in, newAliases(in.baseURL)}
}

// run runs a command beside each server.
func (d *duet) run(args ...string) {
	d.t.Helper()
	d.ntfy.run(args...)
	d.tacet.run(args...)
}

func (d *duet) exchange(a ask) (ntfy, tacet outcome) {
	d.t.Helper()
	d.compared++
	start := time.Now()
	ntfy, tacet = d.ntfy.send(a, d.compared), d.tacet.send(a, d.compared)
	d.slowest = max(d.slowest, time.Since(start))
	return ntfy, tacet
}

// same expects one answer from both servers, and returns it.
func (d *duet) same(line, body string, headers ...string) outcome {
	d.t.Helper()
	a := asking(line, body, headers...)
	ntfy, tacet := d.exchange(a)
	d.expectEqual(a, ntfy, tacet)
	return ntfy
}

// sameInAnyOrder is for polls of several topics, which ntfy merges only to the second.
func (d *duet) sameInAnyOrder(line string, headers ...string) {
	d.t.Helper()
	a := asking(line, "", headers...)
	ntfy, tacet := d.exchange(a)
	for _, o := range []outcome{ntfy, tacet} {
		slices.SortFunc(o.lines, func(a, b outcomeLine) int { return strings.Compare(a.text, b.text) })
	}
	d.expectEqual(a, ntfy, tacet)
}

// tokenDetails are two differences that many answers have, and that TestNtfyTokens
// states: tacet keeps no address with a token, and lists only its beginning.
var tokenDetails = regexp.MustCompile(`"last_origin":"127.0.0.1",|"token":"[^"]+"}]`)

func (d *duet) expectEqual(a ask, ntfy, tacet outcome) {
	d.t.Helper()
	near := func(a, b time.Time) bool { return a.Sub(b).Abs() <= d.slowest+time.Second }
	if tokenDetails.ReplaceAllString(ntfy.String(), "") != tokenDetails.ReplaceAllString(tacet.String(), "") {
		d.t.Errorf("%s\nntfy:  %.900s\ntacet: %.900s", a, ntfy, tacet)
	} else if !slices.EqualFunc(ntfy.times(), tacet.times(), near) {
		d.t.Errorf("%s\nntfy's times:  %v\ntacet's times: %v", a, ntfy.times(), tacet.times())
	}
}

// refused expects both servers to answer with this error code.
func (d *duet) refused(code int, line, body string, headers ...string) {
	d.t.Helper()
	if got := d.same(line, body, headers...); !got.has(fmt.Sprintf(`"code":%d`, code)) {
		d.t.Errorf("%s: ntfy answered %.300s, want code %d", asking(line, body, headers...), got, code)
	}
}

// differs is a deliberate difference: a part of each server's answer, which
// together must tell the two apart.
func (d *duet) differs(fromNtfy, fromTacet, line, body string, headers ...string) {
	d.t.Helper()
	a := asking(line, body, headers...)
	ntfy, tacet := d.exchange(a)
	if !ntfy.has(fromNtfy) || !tacet.has(fromTacet) || ntfy.has(fromTacet) && tacet.has(fromNtfy) {
		d.t.Errorf("%s, want %#q against %#q\nntfy:  %.900s\ntacet: %.900s", a, fromNtfy, fromTacet, ntfy, tacet)
	}
}

// send makes the request with this number.
func (v *voice) send(a ask, number int) outcome {
	v.t.Helper()
	method, target, _ := strings.Cut(v.expand(a.line), " ")
	header := http.Header{}
	for _, line := range a.headers {
		name, value, _ := strings.Cut(v.expand(line), ":")
		header.Add(name, strings.TrimPrefix(value, " "))
	}
	if method == "WS" {
		return v.readSocket(target, header, number)
	}
	request, err := http.NewRequest(method, v.baseURL+target, strings.NewReader(v.expand(a.body)))
	must.Succeed(v.t, err)
	request.Header = header
	request.Close = true // ntfy drops a connection after some refusals, without saying so
	response, err := v.client.http.Do(request)
	must.Succeed(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusTooManyRequests { // ntfy refuses a download with the file's Content-Length
		must.Succeed(v.t, err)
	}
	return v.outcome(response.StatusCode, response.Header, string(body), number)
}

// readSocket returns the frames of a poll as lines. Of a refusal it returns only
// the status, since ntfy sends no body.
func (v *voice) readSocket(target string, header http.Header, number int) outcome {
	v.t.Helper()
	socket, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(v.baseURL, "http")+target, header)
	if response == nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	var frames strings.Builder
	if err == nil {
		defer socket.Close()
		must.Succeed(v.t, socket.SetReadDeadline(time.Now().Add(patience)))
		for _, frame, err := socket.ReadMessage(); err == nil; _, frame, err = socket.ReadMessage() {
			frames.WriteString(strings.TrimSpace(string(frame)) + "\n")
		}
	}
	return v.outcome(response.StatusCode, nil, frames.String(), number)
}
