package stream

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/broker"
)

// A Format is one of ntfy's four ways to write events.
type Format uint8

// The formats.
const (
	JSON Format = iota
	SSE
	Raw
	WebSocket
)

// Check refuses a request that cannot be answered in this format, before it has
// counted as a read. The refusal names the one version of WebSocket, as it must.
func (f Format) Check(w http.ResponseWriter, r *http.Request) error {
	if f != WebSocket {
		return nil
	}
	const version = "13"
	key, err := base64.StdEncoding.DecodeString(r.Header.Get("Sec-Websocket-Key"))
	if err != nil || len(key) != 16 || r.Header.Get("Sec-Websocket-Version") != version || !websocket.IsWebSocketUpgrade(r) {
		w.Header().Set("Sec-Websocket-Version", version)
		return ErrHandshake
	}
	return nil
}

func (f Format) contentType() string {
	return [...]string{JSON: "application/x-ndjson", SSE: "text/event-stream", Raw: "text/plain"}[f] + "; charset=utf-8"
}

func (f Format) appendEvent(b []byte, m *broker.Message) []byte {
	switch f {
	case SSE:
		// KUnifiedPush takes every unnamed event for a push, and no named one.
		if !m.Event.IsContent() {
			b = append(append(append(b, "event: "...), m.Event...), '\n')
		}
		return append(m.AppendJSON(append(b, "data: "...)), "\n\n"...)
	case Raw:
		if m.Event == broker.EventMessage {
			b = append(b, strings.ReplaceAll(m.Text, "\n", " ")...)
		}
		return append(b, '\n')
	case WebSocket:
		return endFrame(append(m.AppendJSON(b), '\n'), len(b), opText)
	default:
		return append(m.AppendJSON(b), '\n')
	}
}
