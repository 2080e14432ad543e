package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
)

// A matrixUser is logged in to a homeserver through the client-server API.
type matrixUser struct {
	t         *testing.T
	client    client
	api       string
	id, token string
}

// A pusher tells a homeserver where to send a user's pushes.
type pusher struct {
	AppID   string     `json:"app_id"`
	PushKey string     `json:"pushkey"`
	Data    pusherData `json:"data"`
}

type pusherData struct {
	Gateway        string `json:"url"`
	Format         string `json:"format,omitempty"` // empty for the whole event
	DefaultPayload struct {
		ClientSecret string `json:"cs"`
	} `json:"default_payload"`
}

// nothing is an empty JSON object, or one whose fields do not matter.
type nothing struct{}

// callMatrix makes a request as user, which must succeed, and decodes the answer.
func callMatrix[Answer, Request any](user *matrixUser, method, path string, request Request) Answer {
	t := user.t
	t.Helper()
	body, err := json.Marshal(request)
	must.Succeed(t, err)
	header := http.Header{}
	if user.token != "" {
		header.Set("Authorization", "Bearer "+user.token)
	}
	reply, err := user.client.do(method, user.api+path, header, bytes.NewReader(body))
	must.Succeed(t, err)
	if reply.status != http.StatusOK {
		t.Fatalf("%s %s: status %d: %s", method, path, reply.status, reply.body)
	}
	var answer Answer
	must.Succeed(t, json.Unmarshal(reply.body, &answer))
	return answer
}

func (d *dendrite) register(name string) *matrixUser {
	d.t.Helper()
	type auth struct {
		Type string `json:"type"`
	}
	type request struct {
		Username string `json:"username"`
		Password string `json:"password"`
		Auth     auth   `json:"auth"`
	}
	type answer struct {
		UserID      string `json:"user_id"`
		AccessToken string `json:"access_token"`
	}
	user := &matrixUser{t: d.t, client: d.client, api: d.url + "/_matrix/client/v3"}
	login := callMatrix[answer](user, http.MethodPost, "/register", request{name, rand.Text(), auth{"m.login.dummy"}})
	user.id, user.token = login.UserID, login.AccessToken
	return user
}

func (u *matrixUser) addPusher(p pusher) {
	u.t.Helper()
	type request struct {
		pusher
		Kind       string `json:"kind"`
		AppName    string `json:"app_display_name"`
		DeviceName string `json:"device_display_name"`
		Language   string `json:"lang"`
	}
	callMatrix[nothing](u, http.MethodPost, "/pushers/set", request{p, "http", "Chat", "Phone", "en"})
}

func (u *matrixUser) pushers() []pusher {
	u.t.Helper()
	type answer struct {
		Pushers []pusher `json:"pushers"`
	}
	return callMatrix[answer](u, http.MethodGet, "/pushers", nothing{}).Pushers
}

// createRoom makes a room, invites guest to it, and returns the room's ID.
func (u *matrixUser) createRoom(name string, guest *matrixUser) string {
	u.t.Helper()
	type request struct {
		Name   string   `json:"name"`
		Invite []string `json:"invite"`
	}
	type answer struct {
		RoomID string `json:"room_id"`
	}
	return callMatrix[answer](u, http.MethodPost, "/createRoom", request{name, []string{guest.id}}).RoomID
}

// withEventID is any answer that names an event.
type withEventID struct {
	EventID string `json:"event_id"`
}

// membership returns the ID of the event that last changed member's place in room.
func (u *matrixUser) membership(room string, member *matrixUser) string {
	u.t.Helper()
	path := roomPath(room) + "/state/m.room.member/" + url.PathEscape(member.id) + "?format=event"
	return callMatrix[withEventID](u, http.MethodGet, path, nothing{}).EventID
}

func (u *matrixUser) join(room string) {
	u.t.Helper()
	callMatrix[nothing](u, http.MethodPost, roomPath(room)+"/join", nothing{})
}

// say sends a chat message and returns its event ID.
func (u *matrixUser) say(room, text string) string {
	u.t.Helper()
	type request struct {
		Type string `json:"msgtype"`
		Body string `json:"body"`
	}
	path := roomPath(room) + "/send/m.room.message/" + rand.Text()
	return callMatrix[withEventID](u, http.MethodPut, path, request{"m.text", text}).EventID
}

func (u *matrixUser) markRead(room, eventID string) {
	u.t.Helper()
	callMatrix[nothing](u, http.MethodPost, roomPath(room)+"/receipt/m.read/"+url.PathEscape(eventID), nothing{})
}

func roomPath(room string) string {
	return "/rooms/" + url.PathEscape(room)
}
