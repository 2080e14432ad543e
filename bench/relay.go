//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/gorilla/websocket"
)

// relayVariable makes this program the floor: the plainest relay on net/http,
// with no logins and no storage.
const relayVariable = "BENCH_RELAY"

type relay struct {
	mu      sync.RWMutex
	readers map[string]*relayReader // the latest of each topic
}

type relayReader struct {
	mu   sync.Mutex
	send func([]byte)
}

func runRelay() {
	r := &relay{readers: make(map[string]*relayReader)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/health", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /_matrix/push/v1/notify", r.notify)
	mux.HandleFunc("GET /{topic}/ws", r.webSocket)
	mux.HandleFunc("GET /{topic}/json", r.stream)
	fmt.Fprintln(os.Stderr, http.ListenAndServe(os.Getenv("NTFY_LISTEN_HTTP"), mux))
}

func (r *relay) notify(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	var n struct {
		Notification struct{ Devices []struct{ PushKey string } }
	}
	_ = json.Unmarshal(body, &n)
	for _, device := range n.Notification.Devices {
		topic, _, _ := strings.Cut(path.Base(device.PushKey), "?")
		r.mu.RLock()
		reader := r.readers[topic]
		r.mu.RUnlock()
		if reader != nil {
			text, _ := json.Marshal(string(body))
			reader.mu.Lock()
			reader.send(fmt.Appendf(nil, `{"event":"message","message":%s}`+"\n", text))
			reader.mu.Unlock()
		}
	}
	_, _ = io.WriteString(w, `{"rejected":[]}`)
}

// serve passes a topic's pushes to send until wait returns.
func (r *relay) serve(topic string, send func([]byte), wait func()) {
	reader := &relayReader{send: send}
	reader.mu.Lock()
	r.mu.Lock()
	r.readers[topic] = reader
	r.mu.Unlock()
	send([]byte(`{"event":"open"}` + "\n"))
	reader.mu.Unlock()

	wait()
	reader.mu.Lock()
	defer reader.mu.Unlock()
	reader.send = func([]byte) {}
}

func (r *relay) webSocket(w http.ResponseWriter, req *http.Request) {
	ws, err := new(websocket.Upgrader).Upgrade(w, req, nil)
	if err != nil {
		return
	}
	defer ws.Close()
	r.serve(req.PathValue("topic"),
		func(event []byte) { _ = ws.WriteMessage(websocket.TextMessage, event) },
		func() { _, _, _ = ws.ReadMessage() })
}

func (r *relay) stream(w http.ResponseWriter, req *http.Request) {
	r.serve(req.PathValue("topic"),
		func(event []byte) { _, _ = w.Write(event); _ = http.NewResponseController(w).Flush() },
		func() { <-req.Context().Done() })
}
