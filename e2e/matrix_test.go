package e2e

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// The formats that a pusher can ask for.
const (
	idsOnlyFormat = "event_id_only"
	fullFormat    = ""
)

// A matrixPush is what the phone received. Its fields are all that it may hold.
type matrixPush struct {
	Notification struct {
		EventID string `json:"event_id"`
		RoomID  string `json:"room_id"`
		Counts  *struct {
			Unread int `json:"unread"`
		} `json:"counts"`
	} `json:"notification"`
	raw []byte
}

// A chat is a room on a real homeserver to which Alice has invited Bob, whose
// phone is connected to an appliance.
type chat struct {
	t          *testing.T
	in         *installation
	alice, bob *matrixUser
	room       string
	phone      *phone
	received   []matrixPush
}

func newChat(t *testing.T, format string) *chat {
	t.Helper()
	homeserver := newDendrite(t)
	in := startAppliance(t, (*installation).enableHTTPS)
	homeserver.start(in.certificate)

	topic := newEndpointTopic()
	c := &chat{t: t, in: in, alice: homeserver.register("alice"), bob: homeserver.register("bob")}
	c.phone = in.connectPhone(pushUser, topic, "none")
	c.addPusher("org.example.chat", in.endpoint(topic), format)
	c.room = c.alice.createRoom("Surprise party", c.bob)
	return c
}

func (c *chat) addPusher(appID, pushKey, format string) {
	c.t.Helper()
	data := pusherData{Gateway: c.in.baseURL + "/_matrix/push/v1/notify", Format: format}
	data.DefaultPayload.ClientSecret = "a secret of the account"
	c.bob.addPusher(pusher{AppID: appID, PushKey: pushKey, Data: data})
}

// awaitPush reads until a push is wanted. It keeps them all in c.received.
func (c *chat) awaitPush(wanted func(matrixPush) bool) matrixPush {
	c.t.Helper()
	for {
		push := matrixPush{raw: c.phone.receive().payload(c.t)}
		must.Succeed(c.t, json.Unmarshal(push.raw, &push))
		c.received = append(c.received, push)
		if wanted(push) {
			return push
		}
	}
}

func (c *chat) awaitEvent(eventID string) matrixPush {
	c.t.Helper()
	return c.awaitPush(func(push matrixPush) bool { return push.Notification.EventID == eventID })
}

// acceptInvite has Bob join once his phone has heard of the invite, and returns
// the invite's event ID.
func (c *chat) acceptInvite() string {
	c.t.Helper()
	invite := c.alice.membership(c.room, c.bob)
	c.awaitEvent(invite)
	c.bob.join(c.room)
	return invite
}

// say has Alice send a message, and returns its push from Bob's phone.
func (c *chat) say(text string) matrixPush {
	c.t.Helper()
	return c.awaitEvent(c.alice.say(c.room, text))
}

// expectUnreadInRoom checks that a push has what a client needs to show it.
func (c *chat) expectUnreadInRoom(push matrixPush) {
	c.t.Helper()
	if got := push.Notification; got.RoomID != c.room || got.Counts == nil || got.Counts.Unread < 1 {
		c.t.Errorf("the phone received %s, want room %s and an unread count", push.raw, c.room)
	}
}

// expectOnlyIDsAndCounts checks every push that the phone has received so far.
func (c *chat) expectOnlyIDsAndCounts() {
	c.t.Helper()
	for _, push := range c.received {
		strict := json.NewDecoder(bytes.NewReader(push.raw))
		strict.DisallowUnknownFields()
		if err := strict.Decode(new(matrixPush)); err != nil {
			c.t.Errorf("the phone received more than IDs and counts (%v): %s", err, push.raw)
		}
	}
}

func TestMatrixMessageReachesPhone(t *testing.T) {
	t.Parallel()
	c := newChat(t, idsOnlyFormat)
	c.acceptInvite()

	c.expectUnreadInRoom(c.say("Saturday at eight"))
	c.expectOnlyIDsAndCounts()
}

func TestMatrixFullFormatIsReduced(t *testing.T) {
	t.Parallel()
	c := newChat(t, fullFormat)
	c.acceptInvite()

	const fiveKiB = 5 << 10
	c.expectUnreadInRoom(c.say(strings.Repeat("x", fiveKiB)))
	c.expectOnlyIDsAndCounts()
}

func TestMatrixRepeatedInviteArrivesOnce(t *testing.T) {
	t.Parallel()
	c := newChat(t, idsOnlyFormat)

	// Dendrite pushes every invite twice, both times before any later message.
	invite := c.acceptInvite()
	c.say("Welcome")
	invites := slices.DeleteFunc(c.received, func(push matrixPush) bool { return push.Notification.EventID != invite })
	if len(invites) != 1 {
		t.Errorf("the invite arrived %d times, want once", len(invites))
	}
}

func TestMatrixReadReceiptUpdatesCount(t *testing.T) {
	t.Parallel()
	c := newChat(t, idsOnlyFormat)
	c.acceptInvite()
	message := c.say("Saturday at eight").Notification.EventID

	c.bob.markRead(c.room, message)
	push := c.awaitPush(func(push matrixPush) bool { return push.Notification.EventID == "" })
	if counts := push.Notification.Counts; counts == nil || counts.Unread != 0 {
		t.Errorf("the phone received %s, want an unread count of 0", push.raw)
	}
}

func TestMatrixForeignPusherIsKept(t *testing.T) {
	t.Parallel()
	c := newChat(t, idsOnlyFormat)
	c.acceptInvite()
	// The usual mistake: the phone knows the server by another name than base-url.
	foreignKey := strings.Replace(c.in.endpoint(newEndpointTopic()), "127.0.0.1", "localhost", 1)
	c.addPusher("org.example.other", foreignKey, idsOnlyFormat)

	// Dendrite deletes a rejected pusher in the background. The later messages
	// give it time to act on the answer to the first.
	for _, text := range []string{"one", "two", "three"} {
		c.say(text)
	}
	if pushers := c.bob.pushers(); !slices.ContainsFunc(pushers, func(p pusher) bool { return p.PushKey == foreignKey }) {
		t.Errorf("Bob has the pushers %+v, want one for %s", pushers, foreignKey)
	}
}
