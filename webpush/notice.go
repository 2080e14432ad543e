package webpush

import (
	"encoding/json"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/emoji"
	"github.com/tacet-push/tacet/internal/origin"
)

// A Notice is what a service worker is told, in ntfy's format. It fits into one push.
type Notice struct{ text []byte }

// Expiring warns a browser that its subscription will soon be forgotten.
var Expiring = Notice{[]byte(`{"event":"subscription_expiring"}`)}

// NoticeOf tells of a message. One that is too long keeps only the beginnings of
// its title and text; the inbox has the rest.
func NoticeOf(base origin.Origin, m *broker.Message) Notice {
	var emojis strings.Builder
	for _, tag := range m.Tags {
		emojis.WriteString(emoji.Of(tag))
	}
	notice := struct {
		Event        broker.Event    `json:"event"`
		Subscription string          `json:"subscription_id"`
		Message      json.RawMessage `json:"message"`
		Emoji        string          `json:"emoji,omitempty"`
	}{m.Event, base.String() + "/" + string(m.Topic), m.AppendJSON(nil), emojis.String()}

	for keep := 1024; ; keep /= 2 {
		text, _ := json.Marshal(notice) // strings and valid JSON always encode
		if len(text) <= maxPlaintext || keep == 0 {
			return Notice{text[:min(len(text), maxPlaintext)]} // only a base-url that no DNS holds is cut here
		}
		short := broker.NewMessage(m.Topic, broker.Content{
			Event: m.Event, SequenceID: m.SequenceID, Priority: m.Priority, ContentType: m.ContentType,
			Title: shorten(m.Title, keep/4), Text: shorten(m.Text, keep),
		})
		short.ID, short.Time, short.Expires = m.ID, m.Time, m.Expires
		notice.Message, notice.Emoji = short.AppendJSON(nil), shorten(notice.Emoji, keep/16)
	}
}

func shorten(text string, runes int) string {
	for i := range text {
		if runes--; runes < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
