// Package sunup is an autopush client that is as strict as the source of Sunup, the Android
// distributor, which cannot run in a test: it fails on a message that lacks a field.
package sunup

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tacet-push/tacet/internal/must"
)

const patience = 30 * time.Second

// A Client is one connection.
type Client struct {
	*websocket.Conn
	UAID string
	t    testing.TB
}

// A Message is any message from the server.
type Message struct {
	MessageType, UAID, ChannelID, PushEndpoint, Version, Data string

	Status  int
	Headers map[string]string
}

// Body returns what a notification's app is given.
func (m Message) Body() string { return string(must.Get(base64.RawURLEncoding.DecodeString(m.Data))) }

var required = map[string][]string{
	"":             nil, // a ping
	"hello":        {"uaid", "status", "use_webpush"},
	"register":     {"channelID", "status", "pushEndpoint"},
	"unregister":   {"channelID", "status"},
	"notification": {"channelID", "version", "data", "headers"},
}

// ID returns the nth channel's ID.
func ID(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

// Dial opens the socket at an http or https URL, and says nothing.
func Dial(t testing.TB, url string, trust *tls.Config) *Client {
	t.Helper()
	return DialWith(t, &websocket.Dialer{TLSClientConfig: trust}, url)
}

// DialWith is Dial for a client with a network of its own.
func DialWith(t testing.TB, dialer *websocket.Dialer, url string) *Client {
	t.Helper()
	conn, _, err := dialer.Dial("ws"+strings.TrimPrefix(url, "http"), nil)
	must.Succeed(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &Client{Conn: conn, t: t}
}

// Hello offers a uaid, which may be empty, and keeps the one that it is given.
func (c *Client) Hello(uaid string) *Client {
	c.t.Helper()
	offer := "null"
	if uaid != "" {
		offer = `"` + uaid + `"`
	}
	c.Send(`{"messageType":"hello","uaid":%s,"use_webpush":true,"broadcasts":{}}`, offer)
	c.UAID = c.Next("hello").UAID
	return c
}

// Send sends one text message.
func (c *Client) Send(format string, args ...any) {
	c.t.Helper()
	must.Succeed(c.t, c.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, format, args...)))
}

// Next returns the next message, which must have this type.
func (c *Client) Next(messageType string) (m Message) {
	c.t.Helper()
	_ = c.SetReadDeadline(time.Now().Add(patience))
	_, text, err := c.ReadMessage()
	var fields map[string]json.RawMessage
	must.Succeed(c.t, errors.Join(err, json.Unmarshal(text, &m), json.Unmarshal(text, &fields)))
	for _, name := range required[messageType] {
		if fields[name] == nil {
			c.t.Fatalf("%s lacks %s", text, name)
		}
	}
	if m.MessageType != messageType {
		c.t.Fatalf("got %s, want %q", text, messageType)
	}
	return m
}

// Register asks for the nth channel, with a VAPID key unless that is empty.
func (c *Client) Register(n int, key string) Message {
	c.t.Helper()
	c.Send(`{"messageType":"register","channelID":%q,"key":%q}`, ID(n), key)
	return c.Next("register")
}

// Unregister gives up the nth channel. Its answer also shows that all earlier messages were read.
func (c *Client) Unregister(n int) {
	c.t.Helper()
	c.Send(`{"messageType":"unregister","channelID":%q}`, ID(n))
	c.Next("unregister")
}

// Expect returns the next notification, which must have this body.
func (c *Client) Expect(body string) Message {
	c.t.Helper()
	m := c.Next("notification")
	if m.Body() != body {
		c.t.Fatalf("got the push %q, want %q", m.Body(), body)
	}
	return m
}

// Ack acknowledges a notification.
func (c *Client) Ack(m Message) {
	c.t.Helper()
	c.Send(`{"messageType":"ack","updates":[{"channelID":%q,"version":%q}]}`, m.ChannelID, m.Version)
}

// Leave ends with a closing handshake, after which the server has dealt with all that was sent.
func (c *Client) Leave() {
	c.t.Helper()
	must.Succeed(c.t, c.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")))
	if _, text, err := c.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
		c.t.Fatalf("got %s and %v, want the end", text, err)
	}
}

// ExpectDrop fails unless the connection ends with no close frame, which Sunup would not notice.
func (c *Client) ExpectDrop() {
	c.t.Helper()
	_ = c.SetReadDeadline(time.Now().Add(patience))
	_, text, err := c.ReadMessage()
	if err == nil || os.IsTimeout(err) || websocket.IsUnexpectedCloseError(err, websocket.CloseAbnormalClosure) {
		c.t.Fatalf("got %s and %v, want the connection to be dropped", text, err)
	}
}
