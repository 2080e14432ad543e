// Package matrix is the Matrix push gateway: it decides where each device's
// share of a homeserver's notification goes, and takes out of it what the phone
// does not need.
//
// It is not meant for new use outside this module.
package matrix

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/topic"
)

const (
	// Discovery tells a client that this origin has a gateway.
	Discovery = `{"unifiedpush":{"gateway":"matrix"}}`

	// MaxBody is the largest request, as for the reference gateway.
	MaxBody = 512 << 10

	// A homeserver sends one device at a time, and an event ID of 255 bytes at most.
	maxDevices   = 100
	longestID    = 255
	longestCount = 64

	// testEventID is in the push with which Element checks its set-up.
	testEventID = "$THIS_IS_A_FAKE_EVENT_ID"
)

// A Gateway routes notifications for the push keys under its origins, and for its apps.
type Gateway struct {
	Origins    []origin.Origin
	Apps       []string // whose devices are woken through their provider
	Mode       Mode
	AppModes   map[string]Mode // by app_id, in place of Mode
	MaxPayload int
}

// A Verdict says what is to be done about one device.
type Verdict uint8

// The verdicts. Only Dead may be reported as rejected, which deletes the pusher.
const (
	Deliver Verdict = iota
	Direct          // the key is a device token of one of the apps
	Foreign         // the key is not under this server; probably a wrong base-url
	Dead            // the key is under this server and can never name a topic
)

// A Delivery is one device's share of a notification.
type Delivery struct {
	Verdict Verdict
	PushKey string
	Origin  origin.Origin // of the push key; zero if it is not a URL
	Meant   topic.Name    // by its path, whatever its origin; only for diagnosis

	Once string // the same for a homeserver's retry; empty if repeats are wanted

	Topic     topic.Name
	Payload   []byte
	CountOnly bool // it tells of no event, only of a new unread count

	Wake Wake // for Direct, in place of those two
}

type notification struct {
	EventID, RoomID string
	Unread          string // as it was written
	Devices         []device
}

type device struct {
	PushKey, AppID string
	Registered     int64
	Data           gjson.Result // the pusher's own
	ClientName     string
}

// Route returns a delivery for each device in a request's body.
func (g *Gateway) Route(body []byte) ([]Delivery, error) {
	body, err := validJSON(body)
	if err != nil {
		return nil, err
	}
	n, err := parse(body)
	if err != nil {
		return nil, err
	}
	payloads := g.payloads(body, n)
	event := n.EventID
	if len(event) > longestID { // or each device would get a long copy
		event = fmt.Sprintf("%x", sha256.Sum256([]byte(event)))
	}
	deliveries := make([]Delivery, len(n.Devices))
	for i, dev := range n.Devices {
		d := g.address(dev.PushKey)
		// An Android app has one ID for its UnifiedPush and its FCM pushers.
		if d.Origin.IsZero() && slices.Contains(g.Apps, dev.AppID) {
			d.Verdict, d.Wake = Direct, n.wake(dev)
		}
		if d.Verdict == Deliver {
			d.Payload, d.CountOnly = payloads(i), n.EventID == ""
		}
		if n.EventID != "" && n.EventID != testEventID {
			d.Once = event + "\x00" + dev.ClientName
		}
		deliveries[i] = d
	}
	return deliveries, nil
}

// parse takes a field of the wrong type as absent. Refusing it would stall the
// device's queue on a push that can never succeed.
func parse(body []byte) (*notification, error) {
	root, rootErr := pick(body, gjson.ParseBytes(body), "notification")
	fields, err := pick(body, root[0], "event_id", "room_id", "counts", "devices")
	n := &notification{EventID: fields[0].Str, RoomID: fields[1].Str, Unread: fields[2].Get("unread").Raw}
	if err := cmp.Or(rootErr, err, n.addDevices(body, fields[3])); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(n.Devices, func(d device) bool { return d.PushKey != "" }) {
		return nil, errors.New("notification.devices needs a device with a pushkey")
	}
	return n, nil
}

// addDevices stops at the first that is too many. A lone device counts as a list.
func (n *notification) addDevices(body []byte, list gjson.Result) (err error) {
	add := func(_, d gjson.Result) bool {
		var fields [4]gjson.Result
		fields, err = pick(body, d, "pushkey", "app_id", "pushkey_ts", "data")
		n.Devices = append(n.Devices, device{
			PushKey: fields[0].Str, AppID: fields[1].Str, Registered: fields[2].Int(), Data: fields[3], ClientName: fields[3].Get("client_name").Str,
		})
		if len(n.Devices) > maxDevices {
			err = fmt.Errorf("notification.devices has more than %d devices", maxDevices)
		}
		return err == nil
	}
	if list.IsArray() {
		list.ForEach(add)
	} else if list.IsObject() {
		add(list, list)
	}
	return err
}

// address finds a push key's topic. The key is never fetched, and its query is ignored.
func (g *Gateway) address(pushKey string) Delivery {
	d := Delivery{Verdict: Foreign, PushKey: pushKey}
	u, err := url.Parse(pushKey)
	if err != nil {
		return d
	}
	d.Meant, _ = topic.ParsePath(u.Path)
	switch d.Origin, err = origin.Of(u); {
	case err != nil || !slices.Contains(g.Origins, d.Origin):
	case d.Meant == "":
		d.Verdict = Dead
	default:
		d.Verdict, d.Topic = Deliver, d.Meant
	}
	return d
}
