package ntfy

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"regexp"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
)

// ErrMalformed is yielded for a row that ntfy cannot have written. The rows
// after it can still be read.
var ErrMalformed = errors.New("a row is malformed")

// A Message has the ID, time and expiry that ntfy gave it.
type Message struct {
	*broker.Message
	Scheduled bool   // it has not been delivered, and Time is when it is due
	Publisher UserID // empty if anonymous
	HasUpload bool   // the file is named after the message's ID
}

// Messages yields a cache's messages in the order that since=ID follows.
func (d *Database) Messages() iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for r, err := range d.table("messages") {
			var m Message
			if err == nil {
				m, err = r.message()
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

func (r row) message() (Message, error) {
	content := broker.Content{
		Event: cmp.Or(broker.Event(r.text("event")), broker.EventMessage),
		Title: r.text("title"), Text: r.text("message"), Priority: int(r.number("priority")),
		Click: r.text("click"), Icon: r.text("icon"), ContentType: r.text("content_type"), Encoding: r.text("encoding"),
	}
	id, validID := broker.ParseID(r.text("mid"))
	name, err := topic.Parse(r.text("topic"))
	if actions := r.text("actions"); actions != "" && err == nil {
		err = json.Unmarshal([]byte(actions), &content.Actions)
	}
	if err != nil || !validID || !content.Event.IsContent() || r.number("time") <= 0 {
		return Message{}, ErrMalformed
	}
	if sequence := r.text("sequence_id"); sequence != string(id) {
		content.SequenceID = sequence
	}
	if tags := r.text("tags"); tags != "" {
		content.Tags = strings.Split(tags, ",")
	}
	file := broker.Attachment{
		Name: r.text("attachment_name"), Type: r.text("attachment_type"), URL: r.text("attachment_url"),
		Size: r.number("attachment_size"), Expires: r.number("attachment_expires"),
	}
	if file.Name != "" && file.URL != "" {
		content.Attachment = &file
	}
	m := broker.NewMessage(name, content)
	m.ID, m.Time, m.Expires = id, r.number("time"), r.number("expires")
	return Message{
		Message: m, Scheduled: r.text("published") == "0", Publisher: UserID(r.text("user")),
		HasUpload: content.Attachment != nil && file.Expires > 0 && !r.flag("attachment_deleted"),
	}, nil
}

// The Android app draws an endpoint's last twelve letters and digits at random.
var drawnEndpoint = regexp.MustCompile(`^up[0-9A-Za-z]{12}$`)

// LooksLikePush guesses what no column records. It wants a message with nothing
// but a body, and a sign that a program wrote it: ntfy uses base64 only for
// UnifiedPush, Matrix has its own form, and people name topics in lower case.
func (m Message) LooksLikePush() bool {
	bare := m.Event == broker.EventMessage && !m.Scheduled && m.Priority == 0 && m.Attachment == nil &&
		len(m.Tags)+len(m.Actions) == 0 && m.SequenceID+m.Title+m.Click+m.Icon+m.ContentType == ""
	name := string(m.Topic)
	return bare && (m.Encoding == "base64" || drawnEndpoint.MatchString(name) && name != strings.ToLower(name) || isMatrix(m.Text))
}

func isMatrix(text string) bool {
	var body struct{ Notification struct{ Devices []struct{} } }
	return json.Unmarshal([]byte(text), &body) == nil && len(body.Notification.Devices) > 0
}

// Published returns a cache's count of all messages ever published.
func (d *Database) Published() (count int64, err error) {
	err = d.each("stats", func(r row) {
		if r.text("key") == "messages" {
			count = r.number("value")
		}
	})
	return count, err
}
