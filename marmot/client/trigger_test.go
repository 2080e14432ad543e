package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

// tokens returns random ones, which is all that sealed ones are to a sender.
func tokens(server Server, n int) (tokens []Token) {
	for range n {
		tokens = append(tokens, Token{Server: server, Sealed: wire.Padding(server.Dialect), Platform: FCM})
	}
	return tokens
}

func chunksOf(t *testing.T, key nostr.SecretKey, trigger Trigger) [][]byte {
	t.Helper()
	opened, ok := wire.ParseTrigger(must.Get(key.Unwrap(trigger.Event)))
	if size := len(must.Get(json.Marshal(trigger.Event))); !ok || !trigger.Event.Valid() || size > 64<<10 {
		t.Fatalf("a gift wrap of %d bytes is invalid or too large", size)
	}
	return opened.Chunks
}

func countIn(chunks [][]byte, tokens []Token) int {
	return len(filter(chunks, func(chunk []byte) bool {
		return slices.ContainsFunc(tokens, func(t Token) bool { return slices.Equal(t.Sealed, chunk) })
	}))
}

func TestTriggersAreSplitAndPadded(t *testing.T) {
	keys := []nostr.SecretKey{nostr.NewSecretKey(), nostr.NewSecretKey()}
	first, second := Server{keys[0].Public(), PushV1, "wss://a.example"}, Server{keys[1].Public(), MIP05, "not a relay"}
	recipients := slices.Concat(tokens(first, 20), tokens(Server{first.Key, PushV1, "wss://b.example/"}, 2), tokens(second, 1))
	decoys := tokens(first, 5)

	triggers, err := Triggers(append(tokens(Server{Dialect: PushV1}, 1), recipients...), Decoys{decoys, decoys})
	if err == nil {
		t.Error("a server that is off the curve was not reported")
	}
	var shapes [][3]int
	for _, trigger := range triggers {
		chunks := chunksOf(t, keys[slices.Index([]PublicKey{first.Key, second.Key}, trigger.Server)], trigger)
		if shapes = append(shapes, [3]int{countIn(chunks, recipients), len(chunks), len(trigger.Relays)}); countIn(chunks, decoys) > 0 {
			t.Error("a real token was used as a decoy")
		}
	}
	slices.SortFunc(shapes, func(a, b [3]int) int { return a[0] - b[0] })
	if want := [][3]int{{1, 4, 0}, {4, 8, 2}, {18, 19, 2}}; !slices.Equal(shapes, want) {
		t.Errorf("recipients, chunks and relays are %v, want %v", shapes, want)
	}
}

func TestDraftTriggersHaveRealDecoys(t *testing.T) {
	key := nostr.NewSecretKey()
	server := Server{Key: key.Public(), Dialect: Draft}
	recipients, foreign := tokens(server, mostDraftRecipients), tokens(Server{Dialect: Draft}, 20)
	decoys := Decoys{Others: slices.Concat(tokens(server, 20), foreign), Own: tokens(server, 2)}

	chunks := chunksOf(t, key, must.Get(Triggers(recipients, decoys))[0])
	if n := countIn(chunks, decoys.Others); countIn(chunks, recipients) != 60 || n < 6 || n > 12 || countIn(chunks, foreign) > 0 {
		t.Errorf("%d chunks hold %d recipients and %d decoys", len(chunks), countIn(chunks, recipients), n)
	}
	if chunks := chunksOf(t, key, must.Get(Triggers(recipients[:1], Decoys{}))[0]); len(chunks) != 1+leastDecoys {
		t.Errorf("with no decoys to hand there are %d chunks", len(chunks))
	}
	sizes := make(map[int]bool)
	for range 64 {
		mixed, _ := decoys.mix(recipients[:1], recipients)
		sizes[len(mixed)] = true
	}
	if len(sizes) != 2 || !sizes[4] || !sizes[5] {
		t.Errorf("one recipient, three decoys and perhaps the sender make %v", sizes)
	}
}

func TestPublishWithNoDialerConnectsDirectly(t *testing.T) {
	relay := httptest.NewServer(http.NotFoundHandler())
	defer relay.Close()
	trigger := Trigger{Relays: []string{strings.Replace(relay.URL, "http", "ws", 1)}}
	if err := trigger.Publish(t.Context(), nil); !strings.Contains(fmt.Sprint(err), "status 404") {
		t.Errorf("got %v, want the relay's answer", err)
	}
}
