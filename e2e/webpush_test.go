package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
)

const (
	// largestWebPushText fills 4,096 bytes once it is encrypted (RFC 8291).
	largestWebPushText = 3993
	tenMinutes         = 600
)

// A webPushScene is an appliance and an app that has an endpoint on it.
type webPushScene struct {
	t     *testing.T
	in    *installation
	app   *webPushApp
	topic string
}

func newWebPushScene(t *testing.T) webPushScene {
	t.Helper()
	app := newWebPushApp(t)
	in := startAppliance(t, (*installation).enableHTTPS)
	topic := newEndpointTopic()
	app.register(in, topic)
	return webPushScene{t: t, in: in, app: app, topic: topic}
}

func (s webPushScene) connectPhone(since string) *phone {
	s.t.Helper()
	return s.in.connectPhone(pushUser, s.topic, since)
}

// send sends a message that must be accepted.
func (s webPushScene) send(text, replaces string) {
	s.t.Helper()
	if answer := s.app.send(webPushMessage{Text: text, TTL: tenMinutes, Topic: replaces}); answer.Status/100 != 2 {
		s.t.Fatalf("the push got status %d, want success", answer.Status)
	}
}

// expectText checks that the phone's next message decrypts to want.
func (s webPushScene) expectText(phone *phone, want string) event {
	s.t.Helper()
	push := phone.receive()
	if got := s.app.decrypt(push); got != want {
		s.t.Fatalf("the app decrypted %q, want %q", got, want)
	}
	return push
}

func (s webPushScene) expectNothingMore(phone *phone) {
	s.t.Helper()
	s.in.push(s.topic, "end")
	if more := phone.receiveUntil("end"); len(more) > 0 {
		s.t.Errorf("the phone received %d more pushes, want none", len(more))
	}
}

func TestWebPushDecryptsOnThePhone(t *testing.T) {
	t.Parallel()
	s := newWebPushScene(t)
	phone := s.connectPhone("none")

	const text = "Grüße from the application server 🔔"
	s.send(text, "")
	s.expectText(phone, text)
}

func TestWebPushIsAnsweredWithCreated(t *testing.T) {
	t.Parallel()
	s := newWebPushScene(t)

	answer := s.app.send(webPushMessage{Text: "hello", TTL: tenMinutes})
	if answer.Status != http.StatusCreated || answer.Location == "" || answer.TTL != strconv.Itoa(tenMinutes) {
		t.Errorf("the answer is %+v, want 201 with a Location and a TTL of %d", answer, tenMinutes)
	}
}

func TestWebPushLargestMessageArrivesIntact(t *testing.T) {
	t.Parallel()
	s := newWebPushScene(t)
	phone := s.connectPhone("none")

	text := strings.Repeat("x", largestWebPushText)
	s.send(text, "")
	s.expectText(phone, text)
}

func TestWebPushOversizedMessageIsRefused(t *testing.T) {
	t.Parallel()
	s := newWebPushScene(t)
	phone := s.connectPhone("none")

	answer := s.app.send(webPushMessage{Text: strings.Repeat("x", largestWebPushText+1), TTL: tenMinutes})
	if answer.Status != http.StatusRequestEntityTooLarge {
		t.Errorf("the push got status %d, want 413", answer.Status)
	}
	s.expectNothingMore(phone)
}

func TestWebPushBeforeFirstSubscriptionArrives(t *testing.T) {
	t.Parallel()
	s := newWebPushScene(t)

	s.send("activation token", "")
	phone := s.connectPhone("none")
	s.expectText(phone, "activation token")
	s.expectNothingMore(phone)
}

func TestWebPushTopicReplacesUndeliveredMessage(t *testing.T) {
	t.Parallel()
	s := newWebPushScene(t)
	phone := s.connectPhone("none")
	s.send("kick-off", "")
	cursor := s.expectText(phone, "kick-off").ID
	phone.disconnect()

	s.send("1:0", "score")
	s.send("2:0", "score")

	phone = s.connectPhone(cursor)
	s.expectText(phone, "2:0")
	s.expectNothingMore(phone)
}
