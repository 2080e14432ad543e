package server

import (
	"context"
	"log/slog"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/internal/api"
)

// publishAs sends an ordinary message with a user's rights and budgets.
func (s *Server) publishAs(ctx context.Context, user string, name topic.Name, content broker.Content) error {
	caller, ok := s.access.Snapshot().Resume(user, acl.Session{})
	if !ok {
		return acl.ErrNoUser
	}
	_, err := s.publishContent(ctx, target{visitor: s.budgets.Visitor(caller, netip.IPv4Unspecified()), topic: name}, content)
	return err
}

// noteProgress tells an invitation of its phone's read. A failure does not end the read, and the next one tries again.
func (rd *reader) noteProgress(r *api.Request, poll bool) {
	// A request's context may end when its connection is taken over.
	if err := rd.server.invitations.NoteRead(context.WithoutCancel(r.Context()), rd.caller, rd.topics, poll); err != nil {
		rd.server.warnings.Warn("An invited phone could not be welcomed", slog.Any("error", err))
	}
}
