package server

import (
	"context"
	"errors"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/server/internal/api"
)

// Config returns the settings that the server was started with.
func (s *Server) Config() *config.Config { return s.config }

// DeviceStreams counts the open streams of each device that has any.
func (s *Server) DeviceStreams() map[string]int {
	rules, counts := s.access.Snapshot(), make(map[string]int)
	for _, rd := range s.streams.Grants() {
		if owner := rules.User(rd.caller.Owner()); owner != nil && owner.Device != nil {
			counts[owner.Name]++
		}
	}
	return counts
}

// TestPush publishes a fixed text, under the same rules and budgets as any
// message. To an endpoint it goes as a push.
func (s *Server) TestPush(ctx context.Context, test admin.TestPush) (broker.ID, error) {
	name, err := topic.Parse(string(test.Topic))
	if err != nil {
		return "", err
	}
	caller, ok := s.access.Snapshot().Resume(test.User, acl.Session{})
	if !ok {
		return "", acl.ErrNoUser
	}
	to := target{visitor: s.budgets.Visitor(caller, netip.IPv4Unspecified()), topic: name}
	if asPush := s.forApp(to); asPush.push {
		to = asPush
	}
	p, err := s.publishContent(ctx, to, broker.Content{Event: broker.EventMessage, Text: "A test from the console of tacet"})
	if errors.Is(err, api.ErrForbidden) {
		err = api.ErrForbidden.Because(errors.New("no rule lets this sender write to that topic"))
	}
	if err != nil {
		return "", errors.New(reason(err))
	}
	return p.Message.ID, nil
}
