package e2e

import (
	"context"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

type account struct {
	name, password string
}

func (a account) header() http.Header {
	return http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(a.name+":"+a.password))}}
}

// An event is one item of a stream, as far as the apps read it.
type event struct {
	PollID   string `json:"poll_id"`
	ID       string `json:"id"`
	Kind     string `json:"event"`
	Topic    string `json:"topic"`
	Message  string `json:"message"`
	Encoding string `json:"encoding"`
	Icon     string `json:"icon"`
}

// payload returns the bytes that a distributor would hand to its app.
func (e event) payload(t *testing.T) []byte {
	t.Helper()
	if e.Encoding != "base64" {
		return []byte(e.Message)
	}
	decoded, err := base64.StdEncoding.DecodeString(e.Message)
	must.Succeed(t, err)
	return decoded
}

// A phone holds one WebSocket, as the ntfy Android app does. It answers pings
// only while a test is waiting for it to receive something.
type phone struct {
	t      *testing.T
	socket *websocket.Conn
}

// connectPhone subscribes to comma-separated topics and waits for the open
// event. A phone that has no cursor yet gives "none" for since.
func (in *installation) connectPhone(user account, topics, since string) *phone {
	in.t.Helper()
	return in.connectPhoneVia(nil, user, topics, since)
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func (in *installation) connectPhoneVia(dial dialFunc, user account, topics, since string) *phone {
	in.t.Helper()
	dialer := websocket.Dialer{NetDialContext: dial, TLSClientConfig: in.certificate.Trust, HandshakeTimeout: patience}
	url := "ws" + strings.TrimPrefix(in.baseURL, "http") + "/" + topics + "/ws?since=" + since
	return dialPhone(in.t, dialer, url, user)
}

func dialPhone(t *testing.T, dialer websocket.Dialer, url string, user account) *phone {
	t.Helper()
	socket, response, err := dialer.Dial(url, user.header())
	if response == nil {
		t.Fatalf("subscribe: %v", err)
	}
	defer response.Body.Close()
	if err != nil {
		t.Fatalf("subscribe: %v: %s", err, response.Status)
	}

	p := &phone{t: t, socket: socket}
	t.Cleanup(p.disconnect)
	if first, err := p.read(); err != nil || first.Kind != "open" {
		t.Fatalf("the stream began with %+v and error %v, want an open event", first, err)
	}
	return p
}

// disconnect drops the connection without a close frame, as a lost network does.
func (p *phone) disconnect() {
	p.socket.Close()
}

// read returns the next event that is not a keepalive.
func (p *phone) read() (event, error) {
	if err := p.socket.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return event{}, err
	}
	for {
		var next event
		if err := p.socket.ReadJSON(&next); err != nil || next.Kind != "keepalive" {
			return next, err
		}
	}
}

// receive returns the next event, which must be a message.
func (p *phone) receive() event {
	p.t.Helper()
	next, err := p.read()
	if err != nil || next.Kind != "message" {
		p.t.Fatalf("the phone read %+v and error %v, want a message", next, err)
	}
	return next
}

// receiveUntil returns the texts that arrive before marker. Since there is one
// order, pushing a marker shows that nothing else is on its way, with no waiting.
func (p *phone) receiveUntil(marker string) []string {
	p.t.Helper()
	var texts []string
	for {
		text := string(p.receive().payload(p.t))
		if text == marker {
			return texts
		}
		texts = append(texts, text)
	}
}

// expectEnd checks that the server ends the stream and sends nothing more.
func (p *phone) expectEnd() {
	p.t.Helper()
	next, err := p.read()
	if err == nil {
		p.t.Fatalf("the phone read %+v, want the end of the stream", next)
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		p.t.Fatalf("the stream is still open after %s", patience)
	}
}
