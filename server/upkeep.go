package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

const endpointsPerRenewal = 256

// Sweep forgets budgets that have recovered, and notes the count of messages.
func (s *Server) Sweep(now time.Time) {
	s.budgets.Sweep(now)
	s.history.add(sample{now, s.broker.Published()})
}

// Upkeep renews, once a day, the records of the endpoints that have a stream open,
// and lets other ownerships expire. Calls must not overlap.
func (s *Server) Upkeep(ctx context.Context, now time.Time) error {
	today := topic.DayOf(now)
	if today == s.renewed {
		return nil
	}
	readers := s.streams.Grants()
	var endpoints []topic.Name
	for _, rd := range readers {
		endpoints = append(endpoints, rd.endpoints()...)
	}
	for some := range slices.Chunk(endpoints, endpointsPerRenewal) {
		if err := s.broker.StillReading(ctx, some); err != nil {
			return err
		}
	}
	if err := errors.Join(s.claim(readers...), s.access.ExpireOwners(now)); err != nil {
		return err
	}
	s.renewed = today
	return nil
}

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
