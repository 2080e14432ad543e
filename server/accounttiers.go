package server

import (
	"cmp"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/server/internal/api"
)

type tierJSON struct {
	Code   string      `json:"code"`
	Name   string      `json:"name"`
	Limits *limitsJSON `json:"limits,omitempty"`
}

// listTiers is not found by others than admins: to them it is ntfy's price list.
func (s *Server) listTiers(r *api.Request) error {
	if !s.isAdmin(r) {
		return api.ErrNotFound
	}
	tiers := []tierJSON{}
	for _, t := range s.access.Snapshot().Tiers() {
		tiers = append(tiers, tierJSON{Code: t.Code, Name: t.Name, Limits: new(limitsOf(t.Quota))})
	}
	return api.ReplyJSON(r, tiers)
}

func (s *Server) saveTier(save func(acl.Tier) error) api.Handler {
	return func(r *api.Request) error {
		body, err := api.ReadChange[tierJSON](s.access, r)
		if err != nil {
			return err
		}
		limits := cmp.Or(body.Limits, &limitsJSON{})
		return r.Conclude(save(acl.Tier{Code: body.Code, Name: cmp.Or(body.Name, body.Code), Quota: limits.quota()}))
	}
}

func (s *Server) removeTier(r *api.Request) error {
	body, err := api.ReadChange[tierJSON](s.access, r)
	if err != nil {
		return err
	}
	return r.Conclude(s.access.RemoveTier(body.Code))
}
