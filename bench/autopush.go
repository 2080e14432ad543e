//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"strings"

	"github.com/gorilla/websocket"
)

// autopush is the format of a fleet that speaks Mozilla's protocol, which only tacet does.
const autopush = "autopush"

var (
	idleAutopush = workload{
		name: "idle-autopush", servers: []string{"tacet"},
		figures: []figure{{"15,000 idle autopush clients with a channel: resident memory each", "KiB", atMost(5)}},
		run:     func(ctx context.Context, s *server) ([]float64, error) { return s.idleMemory(ctx, autopush) },
	}
	ackedThroughput = workload{
		name: "acked", servers: []string{"tacet"},
		figures: []figure{
			{label: "64 senders to 1,000 autopush clients that ack each push: delivered", unit: "per s"},
			{label: "The same: server CPU per push", unit: "µs"},
		},
		run: func(ctx context.Context, s *server) ([]float64, error) { return s.throughput(ctx, autopush) },
	}
)

// register returns a client that has one channel. It acknowledges each push at once, as Sunup does.
func (s *server) register(ctx context.Context) (*phone, error) {
	const channelID = `"channelID":"00000000-0000-4000-8000-000000000001"`
	conn, err := dial(ctx, s.address)
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return conn, nil }, ReadBufferSize: 1024, WriteBufferSize: 256}
	ws, _, err := dialer.Dial("ws://"+s.address+"/v1/autopush/"+strings.TrimPrefix(s.authorization, "Bearer "), nil) //nolint:bodyclose // there is none
	if err != nil {
		return nil, err
	}
	var m struct{ PushEndpoint, Version, Data string }
	send := func(text string) error { return ws.WriteMessage(websocket.TextMessage, []byte(text)) }
	receive := func() error {
		_, text, err := ws.ReadMessage()
		return cmp.Or(err, json.Unmarshal(text, &m))
	}
	if err := cmp.Or(send(`{"messageType":"hello"}`), receive(), send(`{"messageType":"register",`+channelID+`}`), receive()); err != nil {
		return nil, err
	}
	topic, found := strings.CutPrefix(m.PushEndpoint, "http://"+s.address+"/")
	if !found {
		return nil, fmt.Errorf("a client was given the endpoint %q", m.PushEndpoint)
	}
	return &phone{conn: conn, topic: topic, next: func() ([]byte, error) {
		if err := receive(); err != nil {
			return nil, err
		}
		if err := send(`{"messageType":"ack","updates":[{` + channelID + `,"version":"` + m.Version + `"}]}`); err != nil {
			return nil, err
		}
		return base64.RawURLEncoding.DecodeString(m.Data)
	}}, nil
}
