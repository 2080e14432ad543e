package doctor

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const maxBody = 4 << 10

// An answer is as much as came back for one request.
type answer struct {
	status int // 0 if no header came
	header http.Header
	tls    *tls.ConnectionState
	body   []byte
	err    error
	from   string // the address and port of the doctor's end
}

func (a *answer) take(r *http.Response) { a.status, a.header, a.tls = r.StatusCode, r.Header, r.TLS }

// String does not quote the other side, whose words could be anything.
func (a *answer) String() string {
	if a.status == 0 {
		return "no answer (" + a.err.Error() + ")"
	}
	return strings.TrimSpace(fmt.Sprintf("the answer %d %s", a.status, http.StatusText(a.status)))
}

func (a *answer) redirects() bool { return a.status/100 == 3 }

// opened reports whether a stream's first event came.
func (a *answer) opened() bool { return bytes.Contains(a.body, []byte(`"event":"open"`)) }

// dial connects to the first of base-url's addresses that answers. Each gets a
// share of the time, so that a dead one does not hide the others.
func (e *exam) dial(ctx context.Context) (conn net.Conn, err error) {
	for _, addr := range e.addresses {
		ctx, cancel := context.WithTimeout(ctx, e.Patience/time.Duration(len(e.addresses)))
		conn, err = e.Dial(ctx, "tcp", netip.AddrPortFrom(addr, e.Settings.BaseURL.Port()).String())
		cancel()
		if err == nil {
			break
		}
	}
	return conn, err
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// exchange gives a request one connection to base-url and nothing else: no
// proxy from the environment, and no way to follow a redirect.
func (e *exam) exchange(ctx context.Context, do func(context.Context, dialFunc, *answer) error) *answer {
	conn, err := e.dial(ctx)
	if err != nil {
		return &answer{err: err}
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, e.Patience)
	defer cancel()
	a := &answer{from: conn.LocalAddr().String()}
	a.err = do(ctx, func(context.Context, string, string) (net.Conn, error) { return conn, nil }, a)
	return a
}

func (e *exam) trust() *tls.Config { return &tls.Config{RootCAs: e.Roots, Time: e.Now} }

// get asks for a path, and reads as much of the body as read does.
func (e *exam) get(ctx context.Context, path string, read func(io.Reader) ([]byte, error)) *answer {
	return e.exchange(ctx, func(ctx context.Context, dial dialFunc, a *answer) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.Settings.BaseURL.String()+path, nil)
		if err != nil {
			return err
		}
		response, err := (&http.Transport{DialContext: dial, TLSClientConfig: e.trust()}).RoundTrip(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		a.take(response)
		a.body, err = read(io.LimitReader(response.Body, maxBody))
		return err
	})
}

func firstLine(r io.Reader) ([]byte, error) { return bufio.NewReader(r).ReadBytes('\n') }

// upgrade opens a WebSocket, and reads its first message.
func (e *exam) upgrade(ctx context.Context, path string) *answer {
	return e.exchange(ctx, func(ctx context.Context, dial dialFunc, a *answer) error {
		dialer := websocket.Dialer{NetDialContext: dial, TLSClientConfig: e.trust()}
		ws, response, err := dialer.DialContext(ctx, strings.Replace(e.Settings.BaseURL.String(), "http", "ws", 1)+path, nil)
		if response != nil {
			defer response.Body.Close()
			a.take(response)
		}
		if err != nil {
			return err
		}
		defer ws.Close()
		deadline, _ := ctx.Deadline()
		_ = ws.SetReadDeadline(deadline) // the read fails too
		ws.SetReadLimit(maxBody)
		_, a.body, err = ws.ReadMessage()
		return err
	})
}
