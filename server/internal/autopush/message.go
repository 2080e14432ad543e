package autopush

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/tacet-push/tacet/broker"
)

// A messageType names a message on the socket.
type messageType string

const (
	typeHello        messageType = "hello"
	typeRegister     messageType = "register"
	typeUnregister   messageType = "unregister"
	typeNotification messageType = "notification"
	typeAck          messageType = "ack"
	typeNack         messageType = "nack"
	typePing         messageType = "ping"
	typeBroadcasts   messageType = "broadcast_subscribe"
)

// A request is a message from a client. Fields that its type does not use are ignored.
type request struct {
	Type      messageType `json:"messageType"`
	UAID      looseString `json:"uaid"`
	ChannelID string      `json:"channelID"`
	Key       string      `json:"key"`
	Updates   []struct {
		ChannelID looseString `json:"channelID"`
		Version   looseString `json:"version"`
	} `json:"updates"`
}

// A looseString is empty if the client sent anything but a string. It is for names that
// the server made, where one that it does not know is no fault.
type looseString string

func (s *looseString) UnmarshalJSON(value []byte) error {
	_ = json.Unmarshal(value, (*string)(s))
	return nil
}

var (
	emptyObject = regexp.MustCompile(`^\s*\{\s*\}\s*$`)
	uuid        = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

	errType      = errors.New("unknown messageType")
	errChannelID = errors.New("channelID is no UUID in lower case")
)

func parseRequest(text []byte) (r request, _ error) {
	if err := json.Unmarshal(text, &r); err != nil {
		return r, err
	}
	switch r.Type {
	case typeHello, typeAck, typeNack, typePing, typeBroadcasts:
	case typeRegister, typeUnregister:
		if !uuid.MatchString(r.ChannelID) {
			return r, errChannelID
		}
	default:
		if !emptyObject.Match(text) {
			return r, errType
		}
		r.Type = typePing
	}
	return r, nil
}

// Sunup fails on a message that lacks a field, so the server's messages leave none out.
type (
	helloReply struct {
		Type       messageType `json:"messageType"`
		UAID       string      `json:"uaid"`
		Status     int         `json:"status"`
		UseWebPush bool        `json:"use_webpush"`
		Broadcasts struct{}    `json:"broadcasts"`
	}
	unregisterReply struct {
		Type      messageType `json:"messageType"`
		ChannelID string      `json:"channelID"`
		Status    int         `json:"status"`
	}
	registerReply struct {
		unregisterReply
		Endpoint string `json:"pushEndpoint"`
	}
	notification struct {
		Type      messageType       `json:"messageType"`
		ChannelID string            `json:"channelID"`
		Version   broker.ID         `json:"version"`
		Data      string            `json:"data"`
		Headers   map[string]string `json:"headers"` // null for an empty push, or Firefox tries to decrypt it
	}
)

var defaultHeaders = map[string]string{"encoding": "aes128gcm"}

// appendNotification labels a body that came with no coding, such as the Matrix gateway's, as
// aes128gcm. Sunup needs some label, and its apps take what they cannot decrypt as it is.
func appendNotification(b []byte, channelID string, m *broker.Message) []byte {
	body := m.Bytes()
	n := notification{Type: typeNotification, ChannelID: channelID, Version: m.ID, Data: base64.RawURLEncoding.EncodeToString(body)}
	if len(body) > 0 {
		n.Headers = defaultHeaders
	}
	if len(body) > 0 && m.Coding != nil {
		n.Headers = m.Coding
	}
	return append(b, encode(n)...)
}

func encode(message any) []byte {
	text, _ := json.Marshal(message) // strings and numbers always encode
	return text
}
