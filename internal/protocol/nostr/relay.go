package nostr

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// Patience is the longest wait for a relay to connect, take a message or answer one.
	Patience = 30 * time.Second

	longestSilence   = 3 * Patience
	largestMessage   = 128 << 10 // holds the largest trigger
	largestHandshake = 256 << 10
	longestURL       = 512
)

// ParseRelay checks a relay's URL, and returns it with its host in lower case.
func ParseRelay(text string) (string, error) {
	u, err := url.Parse(text)
	if err == nil && u.Port() != "" {
		_, err = strconv.ParseUint(u.Port(), 10, 16)
	}
	if err != nil || u.Scheme != "wss" && u.Scheme != "ws" || u.Hostname() == "" || u.User != nil || u.Fragment != "" || len(text) > longestURL {
		return "", errors.New("write a relay's URL with no login, like wss://relay.example.org")
	}
	u.Host = strings.ToLower(u.Host)
	if u.Path == "/" {
		u.Path = ""
	}
	return u.String(), nil
}

// A Dialer makes a TCP connection, perhaps through a proxy.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// A Conn is a connection to a relay. One goroutine may read while another writes.
type Conn struct {
	url    string
	socket *websocket.Conn
	detach func() bool
}

// Connect returns a connection that lasts until ctx is done. It follows no redirect.
func Connect(ctx context.Context, dial Dialer, relay string) (*Conn, error) {
	c, raw := &Conn{url: relay, detach: func() bool { return false }}, &rationedConn{left: largestHandshake}
	dialer := websocket.Dialer{HandshakeTimeout: Patience}
	dialer.NetDialContext = func(dialling context.Context, network, address string) (_ net.Conn, err error) {
		if raw.Conn, err = dial(dialling, network, address); err == nil {
			c.detach = context.AfterFunc(ctx, func() { _ = raw.Close() })
		}
		return raw, err
	}
	socket, response, err := dialer.DialContext(ctx, relay, nil) //nolint:bodyclose // gorilla needs no closing
	if err != nil {
		c.detach()
		if response != nil {
			err = fmt.Errorf("it answered with status %d, and not as a WebSocket", response.StatusCode)
		}
		return nil, err
	}
	c.socket, raw.left = socket, math.MaxInt64
	socket.SetPongHandler(func(string) error { return c.expectSign() })
	return c, nil
}

// A rationedConn bounds the handshake, whose headers gorilla reads without limit.
type rationedConn struct {
	net.Conn
	left int64
}

func (c *rationedConn) Read(p []byte) (int, error) {
	if c.left <= 0 {
		return 0, errors.New("its handshake is too long")
	}
	n, err := c.Conn.Read(p)
	c.left -= int64(n)
	return n, err
}

// Close cuts the connection.
func (c *Conn) Close() {
	c.detach()
	_ = c.socket.NetConn().Close()
}

func (c *Conn) expectSign() error { return c.socket.SetReadDeadline(time.Now().Add(longestSilence)) }

// Read returns the next message, and fails if the relay falls silent. It skips
// what is malformed or too large, or else any sender could cut the connection.
func (c *Conn) Read() (Message, error) {
	for {
		_ = c.expectSign() // if it fails, so does the read
		_, frame, err := c.socket.NextReader()
		var data []byte
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(frame, largestMessage))
		}
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			return Message{}, fmt.Errorf("it closed the connection, with code %d", closed.Code)
		} else if err != nil {
			return Message{}, err
		}
		if m, ok := parseMessage(data); ok {
			return m, nil
		}
	}
}

// Ping asks for a sign of life. A caller that stays must do so once in each Patience.
func (c *Conn) Ping() error {
	return c.socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(Patience))
}

func (c *Conn) send(message ...any) error {
	_ = c.socket.SetWriteDeadline(time.Now().Add(Patience)) // it only notes the time
	return c.socket.WriteJSON(message)
}

// Subscribe asks for the gift wraps that reach the relay from now on. Their
// dates go back to since.
func (c *Conn) Subscribe(id string, to PublicKey, since time.Time) error {
	return c.send("REQ", id, struct {
		Kinds []int       `json:"kinds"`
		To    []PublicKey `json:"#p"`
		Since int64       `json:"since"`
		Limit int         `json:"limit"`
	}{[]int{KindGiftWrap}, []PublicKey{to}, since.Unix(), 0})
}

// Unsubscribe ends a subscription.
func (c *Conn) Unsubscribe(id string) error { return c.send("CLOSE", id) }

// Advertise publishes the list of relays on which a key takes gift wraps, and
// returns the ID that the relay's OK will have.
func (c *Conn) Advertise(k SecretKey, relays []string) (ID, error) {
	list := Event{Kind: kindInbox, CreatedAt: time.Now().Unix()}
	for _, relay := range relays {
		list.Tags = append(list.Tags, []string{"relay", relay})
	}
	list = k.Sign(list)
	return list.ID, c.send("EVENT", list)
}

// Authenticate answers a challenge, and returns the ID that the relay's OK will have.
func (c *Conn) Authenticate(k SecretKey, challenge string) (ID, error) {
	proof := k.Sign(Event{Kind: kindAuth, CreatedAt: time.Now().Unix(), Tags: [][]string{{"relay", c.url}, {"challenge", challenge}}})
	return proof.ID, c.send("AUTH", proof)
}
