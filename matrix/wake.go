package matrix

import (
	"regexp"
	"strings"
	"time"
)

// IDs that may be shown to Apple or Google. One that is not of its form and
// length is left empty, so that these fields cannot carry a message.
type (
	// A RoomID is ! and up to 254 more characters.
	RoomID string
	// An EventID is $ and up to 254 more characters.
	EventID string
	// A ClientID tells an app which of its accounts is meant.
	ClientID string
)

const longestClientID = 128

var (
	roomForm   = regexp.MustCompile(`^![\w+/=.:~\[\]-]+$`)
	eventForm  = regexp.MustCompile(`^\$[\w+/=.:~\[\]-]+$`)
	clientForm = regexp.MustCompile(`^[\w+/=.-]+$`)
)

// A Wake is all that is kept of a notification for a device that its provider wakes.
type Wake struct {
	App        string
	Room       RoomID
	Event      EventID
	Client     ClientID
	Secret     ClientID  // the same for Element X on Android, which calls it cs
	CountsOnly bool      // there is no event, as after a read receipt
	Registered time.Time // when the pusher was last set; zero if unknown
}

func (n *notification) wake(d device) Wake {
	w := Wake{
		App: d.AppID, CountsOnly: n.EventID == "",
		Room: checked[RoomID](n.RoomID, roomForm, longestID), Event: checked[EventID](n.EventID, eventForm, longestID),
		Client: checked[ClientID](d.Data.Get("default_payload.pusher_notification_client_identifier").Str, clientForm, longestClientID),
		Secret: checked[ClientID](d.Data.Get("default_payload.cs").Str, clientForm, longestClientID),
	}
	// A time far ahead is in another unit, and would keep a dead token alive for ever.
	if d.Registered > 0 && d.Registered < time.Now().Add(24*time.Hour).Unix() {
		w.Registered = time.Unix(d.Registered, 0)
	}
	return w
}

func checked[ID ~string](text string, form *regexp.Regexp, longest int) ID {
	if len(text) > longest || !form.MatchString(text) {
		return ""
	}
	return ID(strings.Clone(text)) // so that a wake that waits does not keep the notification
}
