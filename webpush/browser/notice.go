package browser

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/parse/emoji"
	"github.com/tacet-push/tacet/internal/parse/plainjson"
	"github.com/tacet-push/tacet/webpush"
)

// A notice is what a service worker is told, in ntfy's format. It fits into one push.
type notice []byte

// expiring warns a browser that its subscription will soon be forgotten.
var expiring = notice(`{"event":"subscription_expiring"}`)

// noticeOf tells of a message. One that is too long keeps only the beginnings of
// its title and text; the inbox has the rest.
func noticeOf(base origin.Origin, m *broker.Message) notice {
	var emojis strings.Builder
	for _, tag := range m.Tags {
		emojis.WriteString(emoji.Of(tag))
	}
	told := struct {
		Event        broker.Event    `json:"event"`
		Subscription string          `json:"subscription_id"`
		Message      json.RawMessage `json:"message"`
		Emoji        string          `json:"emoji,omitempty"`
	}{m.Event, base.String() + "/" + string(m.Topic), m.AppendJSON(nil), emojis.String()}

	for keep := 1024; ; keep /= 2 {
		text, _ := plainjson.Marshal(told) // strings and valid JSON always encode
		if len(text) <= webpush.MaxPlaintext || keep == 0 {
			return text[:min(len(text), webpush.MaxPlaintext)] // only a base-url that no DNS holds is cut here
		}
		short := broker.NewMessage(m.Topic, broker.Content{
			Event: m.Event, SequenceID: m.SequenceID, Priority: m.Priority, ContentType: m.ContentType,
			Title: shorten(m.Title, keep/4), Text: shorten(m.Text, keep),
		})
		short.ID, short.Time, short.Expires = m.ID, m.Time, m.Expires
		told.Message, told.Emoji = short.AppendJSON(nil), shorten(told.Emoji, keep/16)
	}
}

func shorten(text string, runes int) string {
	if short := fmt.Sprintf("%.*s", runes, text); short != text {
		return short + "…"
	}
	return text
}
