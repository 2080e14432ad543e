package stream

import (
	"bytes"
	"context"
	"net/http"
	"runtime"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
)

// echo is a dialogue that says back what it hears.
type echo struct{}

func (echo) AppendMessage(b []byte, _ *broker.Message) []byte { return b }

func (echo) Hear(_ context.Context, line Line, messages [][]byte) End {
	for _, text := range messages {
		line.Say(text)
	}
	return ""
}

func (f *fixture) converse(w http.ResponseWriter, r *http.Request) {
	if err := f.hub.Converse(w, r, &f.grant, echo{}); err != nil {
		f.t.Error(err)
	}
}

func (f *fixture) openDialogue(query string) *websocket.Conn {
	ws := f.dialWebSocket("dialogue=1&" + query)
	must.Succeed(f.t, ws.WriteMessage(websocket.TextMessage, []byte("hello")))
	if _, text, err := ws.ReadMessage(); string(text) != "hello" {
		f.t.Fatalf("got %q and %v, want the echo", text, err)
	}
	return ws
}

func TestDialogueMustBeginInTime(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		start := time.Now()
		f.openDialogue("")
		f.dialWebSocket("dialogue=1")
		f.expectEnd(EndProtocol)
		waited := time.Since(start)
		if time.Sleep(time.Minute); waited != 10*time.Second || f.hub.Len() != 1 {
			t.Errorf("the silent client was dropped after %s, and %d streams are left", waited, f.hub.Len())
		}
	})
}

func TestDialogueIsPingedSoonerInTheTunnel(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, f *fixture) {
		ws, start := f.openDialogue("tunnel=1"), time.Now()
		ws.SetPingHandler(func(string) error { return ws.Close() })
		if _, _, _ = ws.ReadMessage(); time.Since(start) > 25*time.Second {
			t.Errorf("the first ping came after %s", time.Since(start))
		}
	})
}

func TestIdleDialogueHasNoGoroutine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux watches sockets without a goroutine")
	}
	overSockets(t, func(t *testing.T, f *fixture) {
		f.openDialogue("")
		stacks := make([]byte, 1<<20)
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(readLinger) {
			if all := stacks[:runtime.Stack(stacks, true)]; !bytes.Contains(all, []byte("stream.(*stream[")) && f.hub.Len() == 1 {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%d streams have these goroutines:\n%s", f.hub.Len(), all)
			}
		}
	})
}
