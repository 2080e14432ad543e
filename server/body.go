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
)

// emptyText stands in for a message with no text, which the apps cannot show.
const emptyText = "triggered"

var errNotUTF8 = apiError{code: 40011, text: "invalid request: the message must be UTF-8"}

// readBody decides what the body is: the first of these that applies.
func (s *Server) readBody(r *request, d *draft) error {
	switch {
	case d.pollID != "":
		d.Content = broker.Content{Event: broker.EventPollRequest, Text: "New message", PollID: d.pollID}
		d.ttl, d.due = 0, time.Time{}
		return nil
	case d.opaque:
		return s.readOpaque(r, d)
	case d.templated():
		return s.applyTemplate(r, d)
	}
	limit := int(s.config.MessageSizeLimit)
	if d.attach == "" && (d.filename != "" || d.length >= int64(limit)) {
		if err := s.checkUploadLength(r, d.length); err != nil {
			return err
		}
	}
	body := bufio.NewReaderSize(d.body, limit)
	start, err := body.Peek(limit)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case d.attach != "":
		return d.setText(wholeRunes(start, limit))
	case d.filename == "" && len(start) < limit && utf8.Valid(start):
		return d.setText(start)
	}
	return s.saveUpload(r, d, body)
}

// checkUploadLength refuses an attachment by the length that it declares, which is -1 if unknown.
func (s *Server) checkUploadLength(r *request, length int64) error {
	if s.uploads == nil {
		return errNoAttachments
	}
	quota := s.budgets.Quota(r.visitor.User()).Attachments
	if length > min(quota.FileSize, quota.TotalSize) {
		return errAttachmentTooLarge.because(upload.ErrTooLarge)
	}
	if err := s.budgets.CanTransfer(r.visitor.Payer(), length, quota.Bandwidth); err != nil {
		return errAttachmentTooLarge.because(err)
	}
	return nil
}

// setText lets an empty body leave the message parameter in force.
func (d *draft) setText(body []byte) error {
	if !utf8.Valid(body) {
		return errNotUTF8
	}
	if len(body) > 0 {
		d.Text = strings.TrimSpace(string(body))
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
