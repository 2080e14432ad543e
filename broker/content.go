package broker

import (
	"encoding/base64"
	"unicode/utf8"
)

// An Event is the kind of a message.
type Event string

// The events. Streams make open and keepalive themselves.
const (
	EventMessage     Event = "message"
	EventClear       Event = "message_clear"
	EventDelete      Event = "message_delete"
	EventPollRequest Event = "poll_request"
	EventOpen        Event = "open"
	EventKeepalive   Event = "keepalive"
)

// IsContent reports whether the event is a message or a change to one, and not
// a signal to the client.
func (e Event) IsContent() bool { return e == EventMessage || e == EventClear || e == EventDelete }

// Content is what a publisher says, under ntfy's field names. It is stored as JSON.
type Content struct {
	Event       Event       `json:"event"` // first, for AppendJSON
	SequenceID  string      `json:"sequence_id,omitempty"`
	Title       string      `json:"title,omitempty"`
	Text        string      `json:"message,omitempty"`
	Priority    int         `json:"priority,omitempty"`
	Tags        []string    `json:"tags,omitempty"`
	Click       string      `json:"click,omitempty"`
	Icon        string      `json:"icon,omitempty"`
	Actions     []Action    `json:"actions,omitempty"`
	Attachment  *Attachment `json:"attachment,omitempty"`
	PollID      string      `json:"poll_id,omitempty"`
	ContentType string      `json:"content_type,omitempty"`
	Encoding    string      `json:"encoding,omitempty"`

	// Coding says how a push to an autopush channel is encrypted, if not as aes128gcm.
	Coding map[string]string `json:"coding,omitempty"`
}

// An Action is a button on a notification.
type Action struct {
	ID      string            `json:"id"`
	Action  string            `json:"action"`
	Label   string            `json:"label"`
	Clear   bool              `json:"clear"`
	URL     string            `json:"url,omitempty"`
	Method  string            `json:"method,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Intent  string            `json:"intent,omitempty"`
	Extras  map[string]string `json:"extras,omitempty"`
	Value   string            `json:"value,omitempty"`
}

// An Attachment is a link to a file. Only an upload has a type, a size and an expiry.
type Attachment struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"`
	Size    int64  `json:"size,omitempty"`
	Expires int64  `json:"expires,omitempty"`
	URL     string `json:"url"`
}

// Opaque returns content from which a distributor recovers exactly these bytes.
func Opaque(body []byte) Content {
	if utf8.Valid(body) {
		return Content{Event: EventMessage, Text: string(body)}
	}
	return Content{Event: EventMessage, Text: base64.StdEncoding.EncodeToString(body), Encoding: "base64"}
}

// Bytes undoes Opaque.
func (c *Content) Bytes() []byte {
	if c.Encoding == "" {
		return []byte(c.Text)
	}
	body, _ := base64.StdEncoding.DecodeString(c.Text) // Opaque wrote it
	return body
}
