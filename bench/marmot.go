//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/test/standin"
	"github.com/tacet-push/tacet/marmot/client"
)

const marmotTriggers, marmotRecipients = 400, 18 // the most that one trigger takes

// marmotTokens has one relay send full triggers as fast as the server takes them.
// They name the same devices, so most wakes are coalesced and the stand-in costs little.
var marmotTokens = workload{
	name: "marmot", servers: []string{"tacet"},
	figures: []figure{{label: "Marmot tokens opened, from one relay", unit: "/s"}, {label: "Server CPU for each token", unit: "µs"}},
	run: func(ctx context.Context, s *server) ([]float64, error) {
		cloud, err := standin.Start(s.folder)
		if err != nil {
			return nil, err
		}
		defer cloud.Close()
		triggers, err := s.marmotLoad(ctx, cloud)
		if err != nil {
			return nil, err
		}
		subscribed := make(chan func() error, 1)
		relay := httptest.NewServer(marmotRelay(triggers, subscribed))
		defer relay.Close()
		err = s.restart(ctx, "SSL_CERT_FILE="+cloud.CAFile, "TACET_PUSH_APPS=["+cloud.PushApp("chat")+"]", "TACET_ENABLE_METRICS=true",
			"TACET_MARMOT_KEYS=[{app: chat, key-file: marmot.key}]", "TACET_MARMOT_RELAYS=ws://"+relay.Listener.Addr().String(), "TACET_MARMOT_LIMIT_REPLENISH=0")
		if err != nil {
			return nil, err
		}
		select {
		case send := <-subscribed:
			return s.timeMarmot(ctx, send)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	},
}

func (s *server) timeMarmot(ctx context.Context, send func() error) ([]float64, error) {
	const tokens = marmotTriggers * marmotRecipients
	start, cpu, err := time.Now(), s.cpu(), send()
	for queued := 0.0; err == nil && queued != tokens; {
		var metrics strings.Builder
		err = cmp.Or(sleep(ctx, 25*time.Millisecond), s.get(ctx, "/metrics", &metrics))
		queued = valueAfter(metrics.String(), `tacet_marmot_chunks_total{result="queued"}`)
	}
	return []float64{tokens / time.Since(start).Seconds(), float64((s.cpu() - cpu).Microseconds()) / tokens}, err
}

// marmotLoad makes the server's key, and every trigger before the clock starts.
func (s *server) marmotLoad(ctx context.Context, cloud *standin.Cloud) (events [][]byte, _ error) {
	printed, err := s.command(ctx, "marmot", "keygen", "marmot.key").Output()
	key, keyErr := client.ParsePublicKey(string(printed))
	tokens := make([]client.Token, marmotRecipients)
	for i := 0; i < len(tokens) && err == nil; i++ {
		tokens[i], err = client.Seal(client.Server{Key: key, Dialect: client.PushV1}, client.APNs, cloud.APNs.NewDevice())
	}
	for err = cmp.Or(keyErr, err); err == nil && len(events) < marmotTriggers; {
		var triggers []client.Trigger
		if triggers, err = client.Triggers(tokens, client.Decoys{}); err == nil {
			event, _ := json.Marshal(triggers[0].Event)
			events = append(events, event)
		}
	}
	return events, err
}

// marmotRelay waits for a subscription, and then offers a function that sends it the events.
func marmotRelay(events [][]byte, subscribed chan<- func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		for message := []json.RawMessage(nil); ws.ReadJSON(&message) == nil; message = nil {
			if len(message) < 2 || string(message[0]) != `"REQ"` {
				continue
			}
			id := message[1]
			subscribed <- func() error {
				err := ws.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, `["EOSE",%s]`, id))
				for i := 0; i < len(events) && err == nil; i++ {
					err = ws.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, `["EVENT",%s,%s]`, id, events[i]))
				}
				return err
			}
		}
	}
}
