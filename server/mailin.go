package server

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/mail"
)

// PublishMail treats a mail as a request from its client. Its error is a *mail.Refusal.
func (s *Server) PublishMail(ctx context.Context, a mail.Arrival) error {
	err := s.publishArrival(ctx, a)
	if err == nil {
		return nil
	}
	e := publicError(err)
	s.warnAbout(ctx, e, err)
	s.countTowardsBan(a.Client, e.code)
	return &mail.Refusal{Reason: fmt.Sprintf("%s (%d)", e.text, e.code), Temporary: e.passes()}
}

func (s *Server) publishArrival(ctx context.Context, a mail.Arrival) (err error) {
	var caller acl.Caller
	if a.Credentials != nil {
		if caller, err = s.access.Login(*a.Credentials, s.budgets.Network(a.Client)); err != nil {
			return err
		}
	}
	to := target{visitor: s.budgets.Visitor(caller, a.Client), topic: a.Topic}
	_, err = s.publishContent(ctx, to, broker.Content{Event: broker.EventMessage, Title: a.Title, Text: cmp.Or(a.Text, emptyText)})
	return err
}
