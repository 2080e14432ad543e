package server

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/server/internal/api"
)

// emptyText stands in for a message with no text, which the apps cannot show.
const emptyText = "triggered"

var errNotUTF8 = api.Error{Code: 40011, Text: "invalid request: the message must be UTF-8"}

// readBody takes the body as the first of these that applies: nothing, in a poll
// request; opaque bytes; data for a template; the text; an upload.
func (pr *publishRequest) readBody() error {
	switch {
	case pr.pollID != "":
		pr.content = broker.Content{Event: broker.EventPollRequest, Text: "New message", PollID: pr.pollID}
		pr.ttl, pr.due = 0, time.Time{}
		return nil
	case pr.opaque:
		return pr.readOpaque()
	case pr.templated():
		return pr.applyTemplate()
	}
	limit := int(pr.server.Config().MessageSizeLimit)
	if pr.attach == "" && (pr.filename != "" || pr.body.Length >= int64(limit)) {
		if err := pr.checkUploadLength(); err != nil {
			return err
		}
	}
	body := bufio.NewReaderSize(pr.body.Reader, limit)
	start, err := body.Peek(limit)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch text := pr.body.Decode(wholeRunes(start, limit)); {
	case pr.attach != "":
		return pr.setText(wholeRunes(text[:min(len(text), limit)], limit))
	case pr.filename == "" && max(len(start), len(text)) < limit && utf8.Valid(text):
		return pr.setText(text)
	}
	return pr.saveUpload(body)
}

// checkUploadLength refuses an attachment by the length that it declares, which is -1 if unknown.
func (pr *publishRequest) checkUploadLength() error {
	s := pr.server
	if s.uploads == nil {
		return errNoAttachments
	}
	quota := s.budgets.Quota(pr.from.Visitor.User()).Attachments
	if pr.body.Length > min(quota.FileSize, quota.TotalSize) {
		return errAttachmentTooLarge.Because(upload.ErrTooLarge)
	}
	if err := s.budgets.CanTransfer(pr.from.Visitor.Payer(), pr.body.Length, quota.Bandwidth); err != nil {
		return errAttachmentTooLarge.Because(err)
	}
	return nil
}

// setText lets an empty body leave the message parameter in force.
func (pr *publishRequest) setText(body []byte) error {
	if !utf8.Valid(body) {
		return errNotUTF8
	}
	if len(body) > 0 {
		pr.content.Text = strings.TrimSpace(string(body))
	}
	return nil
}

// wholeRunes drops the part of a character that was cut at the limit.
func wholeRunes(text []byte, limit int) []byte {
	for end := len(text); len(text) == limit && end > max(0, limit-utf8.UTFMax); end-- {
		if utf8.Valid(text[:end]) {
			return text[:end]
		}
	}
	return text
}
