package server

import (
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/webpush"
)

// maxPushFields bounds what a push carries beside its body, as it is stored.
const maxPushFields = 4096

var (
	errPushTooLarge = apiError{code: 41390, text: "the push is too large; 4096 bytes always fit"}
	errPushFields   = apiError{code: 41390, text: "the push is too large: its title, tags, links and actions may take 4096 bytes together"}
)

// composePush is the short path of a push. Anyone may send one, free of a sender's
// budgets, so it is small and causes nothing else: no mail, call, template or upload.
func (s *Server) composePush(r *request, d *draft) (*broker.Publication, error) {
	if len(d.actions) > maxPushFields { // before they are parsed
		return nil, errPushFields
	}
	d.email, d.call = "", ""
	if err := s.checkOrder(r, d); err != nil {
		return nil, err
	}
	if int64(len(d.Text)) > s.maxPush() { // from the message parameter
		return nil, errPushTooLarge
	}
	fields := d.Content
	fields.Text = ""
	if len(broker.NewMessage(d.topic, fields).Encoded()) > maxPushFields {
		return nil, errPushFields
	}
	if err := s.readOpaque(r, d); err != nil {
		return nil, err
	}
	return d.publication(), nil
}

// readOpaque takes the body as it is, on the terms of its Web Push headers.
func (s *Server) readOpaque(r *request, d *draft) error {
	terms, err := webpush.ParseTerms(r.Header, d.ttl)
	if err != nil {
		return errBadRequest.because(err)
	}
	d.ttl, d.replaces = terms.TTL, terms.Topic
	if d.ttl == 0 && !d.due.IsZero() {
		return errDelayUncached
	}
	body, err := d.readWhole(s.maxPush(), errPushTooLarge)
	if len(body) > 0 {
		opaque := broker.Opaque(body)
		d.Text, d.Encoding = opaque.Text, opaque.Encoding
	}
	return err
}

func (s *Server) maxPush() int64 { return max(webpush.MaxBody, s.config.MessageSizeLimit) }
