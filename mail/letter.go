package mail

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/parse/emoji"
)

const (
	maxAddress = 254
	maxSubject = 900 // fits the 998 bytes of a header line
	wordBytes  = 39  // fit the 76 bytes of a line with an encoded word
)

// IsAddress reports whether text is one bare address, with no name or comment.
func IsAddress(text string) bool {
	parsed, err := mail.ParseAddress(text)
	return err == nil && parsed.Address == text && len(text) <= maxAddress
}

// A Letter is a plain-text mail to one recipient.
type Letter struct {
	To            string // satisfies IsAddress
	SenderName    string
	Subject, Body string
}

var priorityNames = map[int]string{1: "min", 2: "low", 4: "high", 5: "max"}

// Notification returns the letter that carries a message of the server at baseURL.
func Notification(to, baseURL string, m *broker.Message) Letter {
	var emojis, tags, details []string
	for _, tag := range m.Tags {
		if e := emoji.Of(tag); e != "" {
			emojis = append(emojis, e)
		} else {
			tags = append(tags, tag)
		}
	}
	if tags != nil {
		details = append(details, "Tags: "+strings.Join(tags, ", "))
	}
	if name, ok := priorityNames[m.Priority]; ok {
		details = append(details, "Priority: "+name)
	}
	if m.Attachment != nil {
		details = append(details, "Attachment: "+m.Attachment.URL)
	}
	body := m.Text
	if details != nil {
		body += "\n\n" + strings.Join(details, "\n")
	}
	topicURL := baseURL + "/" + string(m.Topic)
	_, shortURL, _ := strings.Cut(topicURL, "://")
	return Letter{
		To:         to,
		SenderName: shortURL,
		Subject:    strings.Join(append(emojis, cmp.Or(m.Title, m.Text)), " "),
		Body:       fmt.Sprintf("%s\n\n--\nPublished to %s on %s", body, topicURL, time.Unix(m.Time, 0).UTC().Format(time.RFC1123)),
	}
}

// encode returns the letter as it goes over the wire.
func (l Letter) encode(from mail.Address, now time.Time) []byte {
	from.Name = cmp.Or(from.Name, l.SenderName)
	var wire bytes.Buffer
	header := func(name, value string) { wire.WriteString(name + ": " + value + "\r\n") }
	header("From", from.String())
	header("To", l.To)
	header("Date", now.UTC().Format(time.RFC1123Z))
	header("Message-ID", "<"+rand.Text()+from.Address[strings.LastIndex(from.Address, "@"):]+">")
	header("Subject", encodeSubject(l.Subject))
	header("Auto-Submitted", "auto-generated") // or an absence notice could loop through a topic
	header("MIME-Version", "1.0")
	header("Content-Type", `text/plain; charset="utf-8"`)
	header("Content-Transfer-Encoding", "quoted-printable")
	wire.WriteString("\r\n")
	body := quotedprintable.NewWriter(&wire)
	_, _ = io.WriteString(body, l.Body) // a buffer does not fail
	_ = body.Close()
	return wire.Bytes()
}

// encodeSubject differs from package mime in that it folds, and also protects
// text that merely looks like an encoded word.
func encodeSubject(text string) string {
	text = cut(oneLine(strings.ToValidUTF8(text, "\uFFFD")), maxSubject)
	if !strings.Contains(text, "=?") && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var words []string
	for text != "" {
		word := cut(text, wordBytes)
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(word))+"?=")
		text = text[len(word):]
	}
	return strings.Join(words, "\r\n ")
}
