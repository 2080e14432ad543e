package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/test/sunup"
)

// opened is a daemon that the tests ask directly.
type opened struct {
	*daemon.Daemon
	t *testing.T
}

// The inquiries are requests for what no plain HTTP request shows.
const (
	tunnelRequest   = "the tunnel" // the keys and addresses on which devices' files rest
	usersRequest    = "the users"
	trailRequest    = "the audit trail"
	healthRequest   = "the phones"
	lossesRequest   = "the lost pushes"
	erasureRequest  = "erase what remains"
	autopushRequest = "autopush" // the first push for the uaid in the body
)

// answer returns the exchange with this server's status and lines.
func (d opened) answer(e exchange) exchange {
	e.Status, e.Lines = 0, nil
	add := func(fields ...any) { e.Lines = append(e.Lines, string(must.Get(json.Marshal(fields)))) }
	switch e.Request {
	case tunnelRequest:
		e.Lines = []string{d.Key.Tunnel().Public().String(), fmt.Sprint(daemon.Peers(d.Access))}
	case usersRequest:
		for _, u := range d.Access.Snapshot().Users() {
			add(u.Name, u.ID, string(u.SyncTopic), len(u.Tokens))
		}
	case trailRequest: // not JSON, since a start or a restore may add to it
		for _, entry := range must.Get(d.Access.Journal().Entries()) {
			e.Lines = append(e.Lines, fmt.Sprintf("at %d %q %s: %s", entry.Time.Unix(), entry.Name, entry.Door, entry.What))
		}
	case healthRequest:
		for _, r := range must.Get(d.Server.Health().Reports("", nil)) {
			add(r.Name, r.LastSeen.UTC(), r.Endpoints)
		}
	case lossesRequest:
		for _, r := range must.Get(d.Server.Health().Reports("", nil)) {
			add(r.Name, r.Expired)
		}
	case erasureRequest:
		ensure(d.Access.EraseRemains())
	case autopushRequest:
		phone := d.dialAutopush(e.Login).Hello(string(e.Body))
		if add(phone.UAID); phone.UAID == string(e.Body) {
			m := phone.Next("notification")
			add(m.ChannelID, m.Version, m.Body(), m.Headers)
		}
		phone.Leave()
	default:
		e.Status, e.Lines = d.serve(e)
	}
	return e
}

func (d opened) serve(e exchange) (status int, lines []string) {
	method, target, _ := strings.Cut(e.Request, " ")
	request, recorder := httptest.NewRequest(method, target, strings.NewReader(string(e.Body))), httptest.NewRecorder()
	maps.Copy(request.Header, e.Header)
	if user, password, ok := strings.Cut(e.Login, ":"); ok {
		request.SetBasicAuth(user, password)
	}
	var handler http.Handler = d.Server
	if strings.HasPrefix(target, "/v1/wake/") {
		request.Header.Set("Content-Type", komms.MediaType)
		handler = d.Gateway
	}
	handler.ServeHTTP(recorder, request)
	return recorder.Code, strings.Split(strings.TrimSuffix(recorder.Body.String(), "\n"), "\n")
}

// dialAutopush connects through a pipe, since a socket would keep the clock from moving.
func (d opened) dialAutopush(login string) *sunup.Client {
	near, far := net.Pipe()
	_ = (&http.Server{Handler: d.Server}).Serve(&oneConn{far}) // it returns at the second Accept
	dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
	return sunup.DialWith(d.t, &dialer, "http://push.example.org/v1/autopush/"+strings.TrimPrefix(login, ":"))
}

// oneConn is a listener that accepts one connection.
type oneConn struct{ conn net.Conn }

func (l *oneConn) Accept() (conn net.Conn, _ error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConn) Close() error   { return nil }
func (*oneConn) Addr() net.Addr { return &net.TCPAddr{} }
