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
