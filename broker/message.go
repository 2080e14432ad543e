package broker

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/tacet-push/tacet/internal/parse/plainjson"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Seq is a place in the one order that all topics share. Later places have
// higher numbers, with gaps. Clients see only the ID that stands for it.
type Seq uint64

// An ID names a message, or marks a place between messages, to clients.
type ID string

// IDLength is the number of letters and digits in every ID.
const IDLength = 12

// ParseID reports whether s has the shape of an ID.
func ParseID(s string) (ID, bool) {
	for _, c := range []byte(s) {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			return "", false
		}
	}
	return ID(s), len(s) == IDLength
}

// A Message is content with a place in the order. Once committed it is shared
// by all its readers, and never changed.
type Message struct {
	ID      ID
	Seq     Seq
	Time    int64 // Unix seconds
	Expires int64 // Unix seconds; 0 if the message is not stored
	Topic   topic.Name
	Push    bool // it came as a UnifiedPush message to an endpoint
	Content

	encoded []byte // Content as JSON, made once for the store and every reader
}

// NewMessage returns a message that has no place in the order yet.
func NewMessage(name topic.Name, content Content) *Message {
	m := &Message{Topic: name, Content: content}
	m.encoded, _ = plainjson.Marshal(&m.Content) // strings and numbers always encode
	return m
}

// DecodeMessage is NewMessage for content that came from [Message.Encoded].
func DecodeMessage(name topic.Name, encoded []byte) (*Message, error) {
	m := &Message{Topic: name, encoded: encoded}
	return m, json.Unmarshal(encoded, &m.Content)
}

// Sequence returns the ID of the sequence that the message begins or continues.
func (m *Message) Sequence() string { return cmp.Or(m.SequenceID, string(m.ID)) }

// Encoded returns the content in the form to store.
func (m *Message) Encoded() []byte { return m.encoded }

// AppendJSON appends the message as ntfy's clients read it.
func (m *Message) AppendJSON(b []byte) []byte {
	b = append(append(b, `{"id":"`...), m.ID...)
	b = strconv.AppendInt(append(b, `","time":`...), m.Time, 10)
	if m.Expires != 0 {
		b = strconv.AppendInt(append(b, `,"expires":`...), m.Expires, 10)
	}
	// The topic goes after the event, where scripts that match on text expect it.
	afterEvent := len(`{"event":""`) + len(m.Event)
	b = append(append(b, ','), m.encoded[1:afterEvent]...)
	b = append(append(append(b, `,"topic":"`...), m.Topic...), '"')
	return append(b, m.encoded[afterEvent:]...)
}
