package server

import (
	"context"

	"github.com/tacet-push/tacet/internal/topic"
)

// eraseRemains is the acl.Eraser. It goes on even if the request that removed a user ends.
func (s *Server) eraseRemains(topics []topic.Name, endpoints []topic.Tag) error {
	if err := s.broker.ErasePushes(context.Background(), endpoints); err != nil {
		return err
	}
	return s.eraseTopics(context.Background(), topics...)
}

// eraseTopics removes the messages and uploads of some topics.
func (s *Server) eraseTopics(ctx context.Context, names ...topic.Name) error {
	for _, name := range names {
		if err := s.broker.Erase(ctx, name); err != nil {
			return err
		}
	}
	if s.uploads == nil || len(names) == 0 {
		return nil
	}
	return s.uploads.Erase(names...)
}
