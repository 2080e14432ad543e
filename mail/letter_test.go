package mail

import (
	"bytes"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
)

func TestIsAddress(t *testing.T) {
	for text, want := range map[string]bool{
		"ann+x@example.org": true, "root@localhost": true, "ann": false, "a@b,c@d": false, "Ann <a@b>": false,
		"a@b\r\nBcc: c@d": false, `"a> b"@c`: false, "a@b (c)": false, strings.Repeat("a", 253) + "@b": false,
	} {
		equal(t, text, IsAddress(text), want)
	}
}

func TestNotification(t *testing.T) {
	m := broker.NewMessage("disk", broker.Content{
		Title: "Full", Text: "97%", Tags: []string{"skull", "nas", "+1"}, Priority: 5, Attachment: &broker.Attachment{URL: "https://x.test/a"},
	})
	equal(t, "letter", Notification("a@b", "https://push.test", m), Letter{
		To: "a@b", SenderName: "push.test/disk", Subject: "💀 👍 Full",
		Body: "97%\n\nTags: nas\nPriority: max\nAttachment: https://x.test/a\n\n--\nPublished to https://push.test/disk on Thu, 01 Jan 1970 00:00:00 UTC",
	})
}

func TestTextStaysText(t *testing.T) {
	for subject, want := range map[string]string{
		"hi\r\nBcc: eve@example.org\r\n\r\nbody": "hi Bcc: eve@example.org body",
		"=?utf-8?q?other?=":                      "=?utf-8?q?other?=",
		strings.Repeat("€ ", 100) + "!":          strings.Repeat("€ ", 100) + "!",
		strings.Repeat("x", 4000):                strings.Repeat("x", maxSubject),
	} {
		body := "=41 ü\n.\n" + strings.Repeat("y", 2000)
		wire := Letter{To: "a@b", Subject: subject, Body: body}.encode(mail.Address{Address: "c@d"}, time.Now())
		title, text, err := parse(wire)
		must.Succeed(t, err)
		equal(t, "subject", title, want)
		equal(t, "body", text, body)
		for line := range bytes.Lines(wire) {
			if len(line) > 1000 || bytes.HasPrefix(line, []byte("Bcc")) || bytes.ContainsFunc(line, func(r rune) bool { return r > '~' }) {
				t.Errorf("bad line %q", line)
			}
		}
	}
}
