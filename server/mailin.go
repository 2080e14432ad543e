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
	admitted, err := s.admitEnvelope(e)
	if err != nil {
		s.metrics.Published.Count(err)
		return nil, s.refuseMail(ctx, e.Client, err)
	}
	// No readable mail may follow, so only the request stays paid until one does.
	admitted.charge.Refund()
	return func(ctx context.Context, title, text string) error {
		content := broker.Content{Event: broker.EventMessage, Title: title, Text: cmp.Or(text, emptyText)}
		return s.refuseMail(ctx, e.Client, s.publishMail(ctx, admitted.target, content))
	}, nil
}

func (s *Server) admitEnvelope(e mail.Envelope) (_ admission, err error) {
	var caller acl.Caller
	if e.Credentials != nil {
		if caller, err = s.access.Login(*e.Credentials, s.budgets.Network(e.Client)); err != nil {
			return admission{}, err
		}
	}
	return s.admitWrite(target{visitor: s.budgets.Visitor(caller, e.Client), topic: e.Topic})
}

func (s *Server) publishMail(ctx context.Context, to target, content broker.Content) error {
	charge, err := s.budgets.ChargeMessage(to.visitor)
	if err != nil {
		s.metrics.Published.Count(err)
		return err
	}
	_, err = s.publishAdmitted(ctx, admission{to, charge}, func() (*broker.Publication, error) {
		// A client can hold its mail back for minutes, in which it may lose its access.
		if to.visitor.LoggedIn() && !s.access.Snapshot().Recognises(to.visitor.Caller) {
			return nil, acl.ErrLogin
		}
		return &broker.Publication{Message: broker.NewMessage(to.topic, content), TTL: s.budgets.Quota(to.visitor.User()).MessageExpiry}, s.mayWrite(to)
	})
	return err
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
