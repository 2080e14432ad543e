package client

import (
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

func TestDraftGossip(t *testing.T) {
	token := Token{Server: Server{PublicKey{1}, Draft, "wss://relay.example"}, Sealed: wire.Padding(Draft)}
	sealed, server, relay := base64.StdEncoding.EncodeToString(token.Sealed), token.Server.Key.String(), token.Server.Relay
	const sender = 5
	for _, c := range []struct {
		gossip DraftGossip
		tags   [][]string
	}{
		{DraftGossip{447, map[uint32][]Token{sender: {token}}, ""}, [][]string{{"token", sealed, server, relay}}},
		{DraftGossip{448, map[uint32][]Token{7: {token}}, "id"}, [][]string{{"token", sealed, server, relay, "7"}, {"e", "id"}}},
		{DraftGossip{449, map[uint32][]Token{}, ""}, [][]string{}},
	} {
		m := c.gossip.Message()
		if got, err := ParseDraftGossip(m, sender); !reflect.DeepEqual(m.Tags, c.tags) || !reflect.DeepEqual(got, c.gossip) {
			t.Errorf("kind %d has the tags %.20q, and gives %v", m.Kind, m.Tags, err)
		}
	}
	for tag, want := range map[string]string{
		sealed + " " + server + " 7":     "",
		sealed + " " + server:            "leaf's index",
		sealed + " 7":                    "no server",
		sealed[4:] + " " + server + " 7": "not 280 or 1084 bytes",
	} {
		_, err := ParseDraftGossip(Message{Kind: KindList, Tags: [][]string{strings.Fields("token " + tag)}}, sender)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParseDraftGossip(f *testing.F) {
	f.Add(KindList, "token "+base64.StdEncoding.EncodeToString(wire.Padding(Draft))+" "+PublicKey{}.String()+" 7")
	f.Add(KindList, "token 7")
	f.Fuzz(func(t *testing.T, kind int, tag string) {
		g, err := ParseDraftGossip(Message{Kind: kind, Tags: [][]string{strings.Split(tag, " ")}}, 0)
		if err == nil && !reflect.DeepEqual(must.Get(ParseDraftGossip(g.Message(), 0)).Tokens, g.Tokens) {
			t.Error("the tokens do not survive encoding")
		}
	})
}
