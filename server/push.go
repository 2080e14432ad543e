package server

import (
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/webpush"
)

// maxPushFields bounds what a push carries beside its body, as it is stored.
const maxPushFields = 4096

var (
	errPushTooLarge = api.Error{Code: 41390, Text: "the push is too large; 4096 bytes always fit"}
	errPushFields   = api.Error{Code: 41390, Text: "the push is too large: its title, tags, links and actions may take 4096 bytes together"}
)

// composePush is the short path of a push. Anyone may send one, free of a sender's
// budgets, so it is small and causes nothing else: no mail, call, template or upload.
func (pr *publishRequest) composePush() (*broker.Publication, error) {
	if len(pr.actions) > maxPushFields { // before they are parsed
		return nil, errPushFields
	}
	pr.email, pr.call = "", ""
	if err := pr.checkParams(); err != nil {
		return nil, err
	}
	if int64(len(pr.content.Text)) > maxPush(pr.server.Config()) { // from the message parameter
		return nil, errPushTooLarge
	}
	fields := pr.content
	fields.Text = ""
	if len(broker.NewMessage(pr.topic, fields).Encoded()) > maxPushFields {
		return nil, errPushFields
	}
	if pr.ttl > 0 {
		pr.wait = pr.server.config.UnifiedPush.Retention
	}
	if err := pr.readOpaque(); err != nil {
		return nil, err
	}
	return pr.publication(), nil
}

// readOpaque takes the body as it is, on the terms of its Web Push headers.
func (pr *publishRequest) readOpaque() error {
	terms, err := webpush.ParseTerms(pr.from.Header, max(pr.ttl, pr.wait))
	if err != nil {
		return api.ErrBadRequest.Because(err)
	}
	pr.ttl, pr.wait, pr.replaces = min(pr.ttl, terms.TTL), min(pr.wait, terms.TTL), terms.Topic
	if pr.ttl == 0 && !pr.due.IsZero() {
		return errDelayUncached
	}
	body, err := pr.body.ReadWhole(maxPush(pr.server.Config()), errPushTooLarge)
	if len(body) > 0 {
		opaque := broker.Opaque(body)
		pr.content.Text, pr.content.Encoding = opaque.Text, opaque.Encoding
	}
	return err
}

// warnOfForbiddenWebPush is loud, because such a sender does not try again.
func (s *Server) warnOfForbiddenWebPush(to target) {
	s.warnings.Warn("Web Push is being REFUSED with 403, and senders such as Mastodon then delete their subscription for good: " +
		"they may not write to its topic. The usual cure is: tacet access '*' 'up*' write-only")
	if to.push {
		s.metrics.WebPushForbidden()
	}
}

func maxPush(c *config.Config) int64 { return max(webpush.MaxBody, c.MessageSizeLimit) }
