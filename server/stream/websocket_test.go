package stream

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

func TestClientFrames(t *testing.T) {
	overSockets(t, func(t *testing.T, f *fixture) {
		ws := f.openWebSocket()
		ws.SetPongHandler(func(payload string) error {
			if payload != "hi" {
				t.Errorf("the pong says %q", payload)
			}
			return ws.WriteMessage(websocket.CloseMessage, nil)
		})
		must.Succeed(t, ws.WriteMessage(websocket.TextMessage, []byte("ignored")))
		for _, b := range []byte{finalBit | opPing, maskedBit | 2, 1, 2, 3, 4, 'h' ^ 1, 'i' ^ 2} {
			_, err := ws.NetConn().Write([]byte{b})
			must.Succeed(t, err)
		}
		if _, _, err := ws.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			t.Errorf("closing gave %v", err)
		}
		f.expectEnd(EndClient)
	})
}

// masked returns a short frame whose mask changes nothing.
func masked(first byte, payload string) string {
	return string([]byte{first, maskedBit | byte(len(payload)), 0, 0, 0, 0}) + payload
}

// The codes are those of RFC 6455, section 7.4.
func TestACloseOrAFaultIsAnsweredWithItsCode(t *testing.T) {
	const closing, ping = finalBit | opClose, finalBit | opPing
	cases := []struct {
		name, sent string
		code       int
		end        End
	}{
		{"going away", masked(closing, "\x03\xe9bye"), 1001, EndClient},
		{"an application's code", masked(closing, "\x0f\xa0"), 4000, EndClient},
		{"a ping after the close", masked(closing, "") + masked(ping, ""), 1000, EndClient},
		{"a close among fragments", masked(opText, "a") + masked(0, "b") + masked(closing, ""), 1000, EndClient},
		{"half a code", masked(closing, "\x03"), 1002, EndProtocol},
		{"a code that is never sent", masked(closing, "\x03\xee"), 1002, EndProtocol},
		{"a reason that is not UTF-8", masked(closing, "\x03\xe8\xff"), 1007, EndProtocol},
		{"no mask, and then a close", "\x89\x00" + masked(closing, ""), 1002, EndProtocol},
		{"a reserved bit", masked(ping|0x40, ""), 1002, EndProtocol},
		{"a long ping", "\x89\xfe\x00\x7e", 1002, EndProtocol},
		{"a long message", "\x81\xfe\x00\x7e" + strings.Repeat("\x00", 130), 1009, EndProtocol},
	}
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		for _, c := range cases {
			ws := f.openWebSocket()
			_, err := io.WriteString(ws.NetConn(), c.sent)
			must.Succeed(t, err)
			if _, _, err := ws.ReadMessage(); !websocket.IsCloseError(err, c.code) {
				t.Errorf("%s gave %v, want %d", c.name, err, c.code)
			}
			f.expectEnd(c.end)
		}
	})
}

func TestARefusedHandshakeNamesTheVersion(t *testing.T) {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/ws", nil)
	r.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}, "Sec-Websocket-Version": {"8"},
	}
	if err := WebSocket.Check(w, r); !errors.Is(err, ErrHandshake) || w.Header().Get("Sec-WebSocket-Version") != "13" {
		t.Errorf("got %v with %v", err, w.Header())
	}
}

// More is sent than the client's socket holds, so the rest still waits at the server's.
func TestAPollSurvivesAClientThatPings(t *testing.T) {
	overSockets(t, func(t *testing.T, f *fixture) {
		const messages = 5
		for range messages {
			f.publish(strings.Repeat("x", 100<<10))
		}
		ws := f.dialWebSocket("poll=1&since=all")
		for range messages {
			_, _, err := ws.ReadMessage()
			must.Succeed(t, err)
			must.Succeed(t, ws.WriteMessage(websocket.PingMessage, nil))
		}
		if _, _, err := ws.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			t.Errorf("the poll ended with %v", err)
		}
		f.expectEnd("")
	})
}

func TestAPollWaitsOnlySoLongForTheClientsClose(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		for answers, want := range map[bool]time.Duration{true: 0, false: writeTimeout} {
			ws, start := f.dialWebSocket("poll=1"), time.Now()
			if !answers {
				ws.SetCloseHandler(func(int, string) error { return nil })
			}
			_, _, _ = ws.ReadMessage()
			if f.expectEnd(""); time.Since(start) != want {
				t.Errorf("it waited %s, want %s", time.Since(start), want)
			}
		}
	})
}

func TestClosingTheHubEndsAPollThatWaits(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		ws, start := f.dialWebSocket("poll=1"), time.Now()
		ws.SetCloseHandler(func(int, string) error { return nil })
		_, _, _ = ws.ReadMessage()
		f.hub.Close()
		if len(f.ends) != 1 || time.Since(start) != 0 {
			t.Errorf("after %s, %d polls had ended", time.Since(start), len(f.ends))
		}
	})
}
