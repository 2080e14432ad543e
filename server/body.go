package server

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/webpush"
)

// emptyText stands in for a message with no text, which the apps cannot show.
const emptyText = "triggered"

var (
	errNotUTF8      = apiError{code: 40011, text: "invalid request: the message must be UTF-8"}
	errPushTooLarge = apiError{code: 41390, text: "the push is too large; 4096 bytes always fit"}
)

// readBody decides what the body is: the first of these that applies.
func (s *Server) readBody(r *request, d *draft) error {
	switch {
	case d.pollID != "":
		d.Content = broker.Content{Event: broker.EventPollRequest, Text: "New message", PollID: d.pollID}
		d.ttl, d.due, d.mailTo = 0, time.Time{}, ""
		return nil
	case d.opaque:
		return s.readOpaque(r, d)
	case d.templated():
		return s.applyTemplate(r, d)
	}
	limit := int(s.config.MessageSizeLimit)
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

func (s *Server) readOpaque(r *request, d *draft) error {
	terms, err := webpush.ParseTerms(r.Header, d.ttl)
	if err != nil {
		return errBadRequest.because(err)
	}
	if d.ttl, d.replaces = terms.TTL, terms.Topic; d.ttl == 0 && !d.due.IsZero() {
		return errDelayUncached
	}
	body, err := readAtMost(d.body, s.maxPush(), errPushTooLarge)
	if len(body) > 0 {
		opaque := broker.Opaque(body)
		d.Text, d.Encoding = opaque.Text, opaque.Encoding
	}
	return err
}

func (s *Server) maxPush() int64 { return max(webpush.MaxBody, s.config.MessageSizeLimit) }
