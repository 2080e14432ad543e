package stream

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
)

const (
	keepalive   = 40 * time.Second
	wsKeepalive = 4 * time.Minute
)

type grant struct {
	revoked atomic.Bool
	expires time.Time
}

func (*grant) Topics() string             { return "a" }
func (*grant) Wants(*broker.Message) bool { return true }
func (g *grant) Holds() bool              { return !g.revoked.Load() }
func (g *grant) Expires() time.Time       { return g.expires }

// A fixture serves the one topic "a" at /json and /ws.
type fixture struct {
	t      *testing.T
	broker *broker.Broker
	hub    *Hub[*grant]
	grant  grant
	ends   chan End
	dial   func() net.Conn
}

func newFixture(t *testing.T) *fixture {
	store, err := storage.OpenMessages("", storage.NewKey(), 1<<30, slog.Default())
	must.Succeed(t, err)
	f := &fixture{t: t, broker: broker.New(store), ends: make(chan End, 100)}
	f.hub = NewHub(f.broker, Options[*grant]{
		Keepalive: keepalive, WebSocketKeepalive: wsKeepalive,
		Ended: func(_ *grant, why End) { f.ends <- why },
	})
	var running sync.WaitGroup
	running.Go(func() { f.broker.Run(t.Context()) })
	t.Cleanup(func() {
		f.hub.Close()
		running.Wait()
		must.Succeed(t, store.Close())
	})
	return f
}

func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := Request[*grant]{Query: broker.Query{Topics: []topic.Name{"a"}}, Grant: &f.grant, Poll: r.FormValue("poll") != ""}
	if r.FormValue("tunnel") != "" {
		r = r.WithContext(context.WithValue(r.Context(), http.LocalAddrContextKey, tunnelPath{}))
	}
	if r.FormValue("dialogue") != "" {
		f.converse(w, r)
		return
	}
	if r.URL.Path == "/ws" {
		req.Format = WebSocket
	}
	if since := r.FormValue("since"); since != "" {
		req.Query.Since, _ = broker.ParseSince(since, time.Now())
	}
	if err := f.hub.Serve(w, r, req); err != nil {
		f.t.Error(err)
	}
}

// inVirtualTime connects clients through pipes, since sockets would stop the clock.
func inVirtualTime(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.dial = func() net.Conn {
			client, server := net.Pipe()
			_ = (&http.Server{Handler: f}).Serve(&oneConnection{conn: server})
			return client
		}
		test(t, f)
	})
}

type oneConnection struct{ conn net.Conn }

func (*oneConnection) Close() error   { return nil }
func (*oneConnection) Addr() net.Addr { return nil }

func (l *oneConnection) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		err = net.ErrClosed
	}
	return conn, err
}

// overSockets runs a test over TCP and over TLS.
func overSockets(t *testing.T, test func(*testing.T, *fixture)) {
	for name, newServer := range map[string]func(http.Handler) *httptest.Server{"tcp": httptest.NewServer, "tls": httptest.NewTLSServer} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			server := newServer(f)
			defer server.Close()
			f.dial = func() net.Conn {
				conn, err := net.Dial("tcp", server.Listener.Addr().String())
				must.Succeed(t, err)
				t.Cleanup(func() { conn.Close() })
				must.Succeed(t, conn.SetDeadline(time.Now().Add(time.Minute)))
				if server.TLS != nil {
					trust := server.Client().Transport.(*http.Transport).TLSClientConfig
					return tls.Client(conn, &tls.Config{RootCAs: trust.RootCAs, ServerName: "127.0.0.1"})
				}
				return conn
			}
			test(t, f)
		})
	}
}

func (f *fixture) publish(text string) {
	must.Succeed(f.t, f.broker.Publish(f.t.Context(), &broker.Publication{Message: broker.NewMessage("a", broker.Opaque([]byte(text))), TTL: 24 * time.Hour}))
}

func (f *fixture) expectEnd(want End) {
	f.t.Helper()
	if got := <-f.ends; got != want {
		f.t.Fatalf("the stream ended with %q, want %q", got, want)
	}
}

type event struct{ ID, Event, Message string }

type jsonClient struct {
	t    *testing.T
	conn net.Conn
	*json.Decoder
}

func (f *fixture) get(target, protocol string) jsonClient {
	conn := f.dial()
	_, err := io.WriteString(conn, "GET "+target+" "+protocol+"\r\nHost: tacet\r\n\r\n")
	must.Succeed(f.t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // it would wait for the stream to end
	must.Succeed(f.t, err)
	return jsonClient{f.t, conn, json.NewDecoder(response.Body)}
}

func (f *fixture) openJSON() jsonClient {
	c := f.get("/json", "HTTP/1.1")
	c.expect("open")
	return c
}

func (c jsonClient) expect(kind string) (e event) {
	c.t.Helper()
	if must.Succeed(c.t, c.Decode(&e)); e.Event != kind {
		c.t.Fatalf("got %+v, want %s", e, kind)
	}
	return e
}

func (f *fixture) dialWebSocket(query string) *websocket.Conn {
	dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return f.dial(), nil }}
	ws, _, err := dialer.Dial("ws://tacet/ws?"+query, nil) //nolint:bodyclose // there is none
	must.Succeed(f.t, err)
	return ws
}

func (f *fixture) openWebSocket() *websocket.Conn {
	ws := f.dialWebSocket("")
	var e event
	if must.Succeed(f.t, ws.ReadJSON(&e)); e.Event != "open" {
		f.t.Fatalf("got %+v, want open", e)
	}
	return ws
}

func TestKeepalivesFillOnlySilence(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		c := f.openJSON()
		for range 10 {
			time.Sleep(keepalive / 2)
			f.publish("busy")
			c.expect("message")
		}
		quietSince := time.Now()
		c.expect("keepalive")
		first := time.Since(quietSince)
		mark := c.expect("keepalive").ID
		if second := time.Since(quietSince) - first; first <= keepalive*3/4 || first > keepalive || second != keepalive {
			t.Errorf("keepalives after %s and %s", first, second)
		}

		f.publish("after the mark")
		resumed := f.get("/json?since="+mark, "HTTP/1.1")
		resumed.expect("open")
		if got := resumed.expect("message").Message; got != "after the mark" {
			t.Errorf("resumed with %q", got)
		}
	})
}

type tunnelPath struct{}

func (tunnelPath) MaxSilence() time.Duration { return 25 * time.Second }

func TestKeepalivesComeSoonerInTheTunnel(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		c := f.get("/json?tunnel=1", "HTTP/1.1")
		c.expect("open")
		c.expect("keepalive")
		last := time.Now()
		if c.expect("keepalive"); time.Since(last) != 25*time.Second {
			t.Errorf("a keepalive after %s", time.Since(last))
		}
	})
}

func TestKeepalivesAreSpreadOut(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		moments := make([]int64, 20)
		var waiting sync.WaitGroup
		for i := range moments {
			c := f.openJSON()
			waiting.Go(func() {
				c.expect("keepalive")
				moments[i] = time.Now().Unix()
			})
		}
		waiting.Wait()
		if slices.Sort(moments); len(slices.Compact(moments)) < 3 {
			t.Error("streams that connected together are kept alive in step")
		}
	})
}

func TestWebSocketLivesWhileItAnswersPings(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		ws := f.openWebSocket()
		pings, lastPing := 0, time.Time{}
		ws.SetPingHandler(func(string) error {
			if pings, lastPing = pings+1, time.Now(); pings > 5 {
				return nil
			}
			return ws.WriteMessage(websocket.PongMessage, nil)
		})
		_, _, err := ws.ReadMessage()
		if !websocket.IsCloseError(err, websocket.CloseAbnormalClosure) || pings != 6 || time.Since(lastPing) != wsKeepalive+pongGrace {
			t.Errorf("%v after %d pings and %s of silence", err, pings, time.Since(lastPing))
		}
		f.expectEnd(EndSilent)
	})
}

func TestPhoneThatPingsIsNotPinged(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		ws := f.openWebSocket()
		ws.SetPingHandler(func(string) error { return errors.New("the server pinged") })
		var phone sync.WaitGroup
		defer phone.Wait() // a message is delivered before its publisher is answered
		phone.Go(func() {
			for range 10 {
				time.Sleep(wsKeepalive * 7 / 10)
				_ = ws.WriteMessage(websocket.PingMessage, nil)
			}
			f.publish("done")
		})
		_, _, err := ws.ReadMessage()
		must.Succeed(t, err)
	})
}

func TestStalledReaderIsDroppedAndResumes(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		stalled := f.get("/json", "HTTP/1.1")
		cursor := stalled.expect("open").ID
		lively, start := f.openJSON(), time.Now()
		for range 50 {
			f.publish(strings.Repeat("x", 30<<10))
			lively.expect("message")
		}
		if waited := time.Since(start); waited != 0 {
			t.Errorf("the others waited %s", waited)
		}
		f.expectEnd(EndSlow)

		resumed := f.get("/json?since="+cursor, "HTTP/1.1")
		resumed.expect("open")
		for range 50 {
			resumed.expect("message")
		}
	})
}

func TestStreamEndsWithItsToken(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		f.grant.expires = time.Now().Add(time.Second)
		f.openJSON()
		if f.expectEnd(EndRevoked); !time.Now().Equal(f.grant.expires) {
			t.Errorf("it ended %s late", time.Since(f.grant.expires))
		}
	})
}

func TestEndsLookLikeFailures(t *testing.T) {
	overSockets(t, func(t *testing.T, f *fixture) {
		c, ws := f.openJSON(), f.openWebSocket()
		f.grant.revoked.Store(true)
		f.hub.Review()
		if err := c.Decode(new(event)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the JSON stream ended with %v", err)
		}
		if _, _, err := ws.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseAbnormalClosure) {
			t.Errorf("the WebSocket ended with %v", err)
		}
	})
}

func TestClientThatLeavesIsNoticedAtOnce(t *testing.T) {
	overSockets(t, func(t *testing.T, f *fixture) {
		must.Succeed(t, f.get("/json", "HTTP/1.0").conn.Close())
		f.expectEnd(EndClient)
		must.Succeed(t, f.openWebSocket().Close())
		f.expectEnd(EndClient)
		if n := f.hub.Len(); n != 0 {
			t.Errorf("%d streams remain", n)
		}
	})
}

func TestFramesOfEverySize(t *testing.T) {
	overSockets(t, func(t *testing.T, f *fixture) {
		ws, old := f.openWebSocket(), f.get("/json", "HTTP/1.0")
		old.expect("open")
		for _, size := range []int{1, 20, 200, 65400, 65500, 200000} {
			f.publish(strings.Repeat("x", size))
			var e event
			if must.Succeed(t, ws.ReadJSON(&e)); len(e.Message) != size || len(old.expect("message").Message) != size {
				t.Fatalf("sent %d bytes, got %d", size, len(e.Message))
			}
		}
	})
}
