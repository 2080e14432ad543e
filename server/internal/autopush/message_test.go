package autopush

import (
	"encoding/json"
	"testing"
)

const someID = "0f8fad5b-d9cb-469f-a165-70867728950e"

// requests maps what a client may send to its type, which is empty if it is refused.
var requests = map[string]messageType{
	`{"messageType":"hello"}`: typeHello,
	`{"messageType":"hello","uaid":null,"use_webpush":true,"broadcasts":{"a":"1"},"channelIDs":[]}`: typeHello,
	`{"messageType":"hello","uaid":7}`:                                                   typeHello,
	`{"messageType":"register","channelID":"` + someID + `","key":null}`:                 typeRegister,
	`{"messageType":"unregister","channelID":"` + someID + `","code":200}`:               typeUnregister,
	`{"messageType":"ack","updates":[{"channelID":"x","version":3,"code":100},null,{}]}`: typeAck,
	`{"messageType":"nack","version":"v","code":301}`:                                    typeNack,
	`{"messageType":"broadcast_subscribe","broadcasts":{"a":"1"}}`:                       typeBroadcasts,
	`{"messageType":"ping"}`:                                                             typePing,
	`{}`:                                                                                 typePing,
	" { }\n":                                                                             typePing, //nolint:gocritic // the spaces are meant

	``: "", `null`: "", `[]`: "", `{"a":1}`: "", `{}{}`: "", `{"messageType":1}`: "", `{"messageType":"notification"}`: "",
	`{"messageType":"register"}`: "", `{"messageType":"register","channelID":"` + someID + `\n"}`: "",
}

func TestRequestsAreReadAsClientsWriteThem(t *testing.T) {
	for text, want := range requests {
		if r, err := parseRequest([]byte(text)); (err == nil) != (want != "") || err == nil && r.Type != want {
			t.Errorf("%s gave %q and %v, want %q", text, r.Type, err, want)
		}
	}
}

// What is accepted is JSON, has a type that is handled, and a channel's ID that is safe to store and to echo.
func FuzzParseRequest(f *testing.F) {
	for text := range requests {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := parseRequest(text)
		if err != nil {
			return
		}
		if !json.Valid(text) || r.Type == "" || r.Type == typeNotification {
			t.Errorf("it was accepted as %q", r.Type)
		}
		if (r.Type == typeRegister || r.Type == typeUnregister) && (len(r.ChannelID) != len(someID) || string(encode(r.ChannelID)) != `"`+r.ChannelID+`"`) {
			t.Errorf("the channel %q was accepted", r.ChannelID)
		}
	})
}
