package server

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/mail"
)

// AdmitMail treats a mail's envelope as a request from its client, and returns the
// way to publish its content. The errors of both are *mail.Refusal.
func (s *Server) AdmitMail(ctx context.Context, e mail.Envelope) (mail.Publish, error) {
	to, err := s.admitEnvelope(e)
	if err != nil {
		s.metrics.Published.Count(err)
		return nil, s.refuseMail(ctx, e.Client, err)
	}
	return func(ctx context.Context, title, text string) error {
		// A client can hold its mail back for minutes, in which it may lose its login.
		if to.visitor.LoggedIn() && !s.access.Snapshot().Recognises(to.visitor.Caller) {
			return s.refuseMail(ctx, e.Client, acl.ErrLogin)
		}
		_, err := s.publishContent(ctx, to, broker.Content{Event: broker.EventMessage, Title: title, Text: cmp.Or(text, emptyText)})
		return s.refuseMail(ctx, e.Client, err)
	}, nil
}

func (s *Server) admitEnvelope(e mail.Envelope) (to target, err error) {
	var caller acl.Caller
	if e.Credentials != nil {
		if caller, err = s.access.Login(*e.Credentials, s.budgets.Network(e.Client)); err != nil {
			return to, err
		}
	}
	to = target{visitor: s.budgets.Visitor(caller, e.Client), topic: e.Topic}
	return to, s.budgets.MayMessage(to.visitor)
}

// refuseMail notes a client's failure, and puts it in words for that client. Nil stays nil.
func (s *Server) refuseMail(ctx context.Context, client netip.Addr, err error) error {
	if err == nil {
		return nil
	}
	e := publicError(err)
	s.warnAbout(ctx, e, err)
	s.countTowardsBan(client, err)
	return &mail.Refusal{Reason: fmt.Sprintf("%s (%d)", e.text, e.code), Temporary: e.passes()}
}
