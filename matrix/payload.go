package matrix

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/tacet-push/tacet/internal/parse/plainjson"
)

// reduced is the allow-list: all that Element, SchildiChat and FluffyChat read. An empty field is left out.
type reduced struct {
	eventID, roomID, clientName string
	unread                      string // a whole number
}

// encode writes by hand, since this is on the path of every chat message.
func (r reduced) encode() []byte {
	b := append(make([]byte, 0, 256), `{"notification":{`...)
	if r.eventID != "" {
		b = append(plainjson.AppendString(append(b, `"event_id":`...), r.eventID), ',')
	}
	if r.roomID != "" {
		b = append(plainjson.AppendString(append(b, `"room_id":`...), r.roomID), ',')
	}
	if r.unread != "" {
		b = append(b, `"counts":{"unread":`+r.unread+`},`...)
	}
	if r.clientName != "" {
		b = append(plainjson.AppendString(append(b, `"devices":[{"data":{"client_name":`...), r.clientName), `}}],`...)
	}
	return append(bytes.TrimSuffix(b, []byte(",")), `}}`...)
}

type envelope[T any] struct {
	Notification T `json:"notification"`
}

func wrap[T any](notification T) []byte {
	payload, _ := plainjson.Marshal(envelope[T]{notification}) // it was JSON a moment ago
	return payload
}

// payloads returns the source of each device's payload. One that does not fit
// is reduced further, since a refusal would lose the notification altogether.
func (g *Gateway) payloads(body []byte, n *notification) func(device int) []byte {
	whole := sync.OnceValue(func() func(int) []byte { return fullPayloads(body, len(n.Devices), g.MaxPayload) })
	idsMayFit := len(n.EventID)+len(n.RoomID) < g.MaxPayload
	return func(i int) []byte {
		mode := cmp.Or(g.AppModes[n.Devices[i].AppID], g.Mode)
		if mode == ModeFull && whole() != nil {
			if payload := whole()(i); len(payload) <= g.MaxPayload {
				return payload
			}
		}
		if idsMayFit && (mode != ModeWake || n.EventID == testEventID) {
			if payload := (reduced{n.EventID, n.RoomID, n.Devices[i].ClientName, n.count()}).encode(); len(payload) <= g.MaxPayload {
				return payload
			}
		}
		return reduced{unread: n.count()}.encode()
	}
}

// count takes a whole number in any spelling, such as 3.0 or "3". The apps parse
// only an integer, and FluffyChat takes an absent count for 0.
func (n *notification) count() string {
	if len(n.Unread) > longestCount {
		return ""
	}
	unread, err := strconv.ParseFloat(strings.Trim(n.Unread, `"`), 64)
	if err != nil || unread != math.Trunc(unread) || math.Abs(unread) > math.MaxInt32 {
		return ""
	}
	return strconv.Itoa(int(unread))
}

// fullPayloads passes the request on as it came, except that no device is shown
// the push keys of the others. It returns nil if that cannot fit.
func fullPayloads(body []byte, devices, limit int) func(device int) []byte {
	if devices == 1 {
		return func(int) []byte { return body }
	}
	var request envelope[map[string]json.RawMessage]
	var each []json.RawMessage
	if json.Unmarshal(body, &request) != nil || json.Unmarshal(request.Notification["devices"], &each) != nil || len(each) != devices {
		return nil
	}
	fields := request.Notification
	delete(fields, "devices")
	if len(wrap(fields)) > limit {
		return nil
	}
	return func(i int) []byte {
		fields["devices"] = json.RawMessage("[" + string(each[i]) + "]")
		return wrap(fields)
	}
}
