package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/mail"
	"github.com/tacet-push/tacet/server/internal/api"
)

// AdmitMail treats a mail's envelope as a request from its client, and returns the
// way to publish its content. The errors of both are *mail.Refusal.
func (s *Server) AdmitMail(ctx context.Context, e mail.Envelope) (mail.Publish, error) {
	return mailIntake{s}.admit(ctx, e)
}

// PublishMail is AdmitMail for a mail that has been read already.
func (s *Server) PublishMail(ctx context.Context, a mail.Arrival) error {
	publish, err := s.AdmitMail(ctx, mail.Envelope{Client: a.Client, Credentials: a.Credentials, Topic: a.Topic})
	if err != nil {
		return err
	}
	return publish(ctx, a.Title, a.Text)
}

// A mailIntake takes mail through the server's checks and its one publish path.
type mailIntake struct{ *Server }

func (s mailIntake) admit(ctx context.Context, e mail.Envelope) (mail.Publish, error) {
	admitted, err := s.admitEnvelope(e)
	if err != nil {
		s.metrics.Published.Count(err)
		return nil, s.refuseMail(ctx, e.Client, err)
	}
	// No readable mail may follow, so only the request stays paid until one does.
	admitted.charge.Refund()
	return func(ctx context.Context, title, text string) error {
		return s.refuseMail(ctx, e.Client, s.publishMail(ctx, admitted.target, title, text))
	}, nil
}

func (s mailIntake) admitEnvelope(e mail.Envelope) (_ admission, err error) {
	var caller acl.Caller
	if e.Credentials != nil {
		if caller, err = s.access.As(acl.Actor{Door: audit.Mail}).Login(*e.Credentials, s.budgets.Network(e.Client)); err != nil {
			return admission{}, err
		}
	}
	return s.admitWrite(target{visitor: s.budgets.Visitor(caller, e.Client), topic: e.Topic})
}

func (s mailIntake) publishMail(ctx context.Context, to target, title, text string) error {
	charge, err := s.budgets.ChargeMessage(to.visitor)
	if err != nil {
		s.metrics.Published.Count(err)
		return err
	}
	var file upload.ID
	_, err = s.publishAdmitted(ctx, admission{to, charge}, func() (*broker.Publication, error) {
		// A client can hold its mail back for minutes, in which it may lose its access.
		if to.visitor.LoggedIn() && !s.access.Snapshot().Recognises(to.visitor.Caller) {
			return nil, acl.ErrLogin
		}
		if err := s.mayWrite(to); err != nil {
			return nil, err
		}
		ttl, limit := s.budgets.Quota(to.visitor.User()).MessageExpiry, int(s.Config().MessageSizeLimit)
		content := broker.Content{Event: broker.EventMessage, Title: title, Text: cmp.Or(text, emptyText)}
		if len(text) > limit {
			content.Text = shorten(text, limit)
			file, content.Attachment = s.attachText(to, text, ttl)
		}
		return &broker.Publication{Message: broker.NewMessage(to.topic, content), TTL: ttl}, nil
	})
	s.removeUnpublished(file, err)
	return err
}

// shorten fits a text into limit bytes by a marked cut in its middle. It keeps
// more of the end, where a job's output says how it went.
func shorten(text string, limit int) string {
	const mark = "\n[…]\n"
	room := max(0, limit-len(mark))
	start, end := text[:room/3], text[len(text)-(room-room/3):]
	return strings.ToValidUTF8(start, "") + mark + strings.ToValidUTF8(end, "")
}

// attachText saves a mail's whole text as an upload. It returns nothing if that
// cannot be done: the shortened text is better than a mail that bounces.
func (s mailIntake) attachText(to target, text string, ttl time.Duration) (upload.ID, *broker.Attachment) {
	quota, payer := s.budgets.Quota(to.visitor.User()).Attachments, to.visitor.Payer()
	if s.uploads == nil || s.budgets.Transfer(payer, int64(len(text)), quota.Bandwidth) != nil {
		return "", nil
	}
	id := upload.ID(rand.Text())
	info := upload.Info{Name: "mail.txt", Type: "text/plain; charset=utf-8", Expires: uploadExpiry(quota, time.Time{}, ttl), Payer: payer}
	size, err := s.uploads.Save(id, to.topic, info, strings.NewReader(text), quota)
	if err != nil {
		s.warnings.Warn("A long mail was published without its whole text as an attachment", slog.Any("error", err))
		return "", nil
	}
	return id, s.describeUpload(id, ".txt", info, size)
}

// refuseMail notes a client's failure, and puts it in words for that client. Nil stays nil.
func (s mailIntake) refuseMail(ctx context.Context, client netip.Addr, err error) error {
	if err == nil {
		return nil
	}
	e := api.Public(err)
	s.warnOfRefusal(ctx, err)
	s.countTowardsBan(client, err)
	return &mail.Refusal{Reason: fmt.Sprintf("%s (%d)", e.Text, e.Code), Temporary: e.Temporary()}
}
