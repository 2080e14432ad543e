package config

import (
	"reflect"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/marmot/client"
)

var defaultMarmot = Marmot{
	Dialects: []client.Dialect{client.PushV1, client.MIP05, client.Draft},
	Work:     ratelimit.Rate{Burst: 10000, Replenish: 2 * time.Millisecond},
}

const (
	marmotApp   = "push-apps: {id: chat, fcm: {key-file: k.json}}\n"
	marmotKey   = "marmot-keys: [{app: chat, key-file: chat.key}]\n"
	marmotRelay = "marmot-relays: wss://relay.example.org\n"
)

func TestMarmotRunsAlone(t *testing.T) {
	settings, err := LoadForServing(invocation{file: marmotApp + marmotKey + "listen-http: '-'\n" +
		"marmot-relays: [WSS://Relay.Example.org/, wss://relay.example.org, 'ws://[::1]:7777/Inbox']\n" +
		"marmot-dialects: Marmot-Push-V1\nmarmot-limit-burst: 200\nmarmot-limit-replenish: 1s"}.command(t))
	wantProblems(t, err)
	want := Marmot{
		[]MarmotKey{{"chat", "chat.key"}}, []string{"wss://relay.example.org", "ws://[::1]:7777/Inbox"},
		[]client.Dialect{client.PushV1}, ratelimit.Rate{Burst: 200, Replenish: time.Second},
	}
	if !reflect.DeepEqual(settings.Marmot, want) {
		t.Errorf("got %+v, want %+v", settings.Marmot, want)
	}
}

func TestMarmotMistakes(t *testing.T) {
	for file, want := range map[string]string{
		marmotRelay:                                "marmot-relays: it needs marmot-keys",
		marmotKey + marmotApp:                      "marmot-keys: it needs marmot-relays",
		marmotKey + marmotRelay:                    "marmot-keys: push-apps has no entry with the id chat",
		"marmot-keys: [{app: chat}]":               "marmot-keys: it needs key-file",
		"marmot-relays: https://relay.example.org": "marmot-relays: write a relay's URL",
		"marmot-relays: wss://ann:pw@example.org":  "marmot-relays: write a relay's URL with no login",
		"marmot-dialects: mip05":                   "marmot-dialects: the dialects are",
		"marmot-limit-burst: 99":                   "marmot-limit-burst: the least is 100",
	} {
		_, err := Load(invocation{file: file}.command(t))
		wantProblems(t, err, "server.yml:1: "+want)
	}
}
