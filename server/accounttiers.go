package server

import (
	"cmp"

	"github.com/tacet-push/tacet/acl"
)

type tierJSON struct {
	Code   string      `json:"code"`
	Name   string      `json:"name"`
	Limits *limitsJSON `json:"limits,omitempty"`
}

// listTiers is not found by others than admins: to them it is ntfy's price list.
func (s *Server) listTiers(r *request) error {
	if !s.isAdmin(r) {
		return errNotFound
	}
	tiers := []tierJSON{}
	for _, t := range s.access.Snapshot().Tiers() {
		tiers = append(tiers, tierJSON{Code: t.Code, Name: t.Name, Limits: new(limitsOf(t.Quota))})
	}
	return replyJSON(r, tiers)
}

func (s *Server) saveTier(save func(acl.Tier) error) func(*request) error {
	return func(r *request) error {
		body, err := readChange[tierJSON](s, r)
		if err != nil {
			return err
		}
		limits := cmp.Or(body.Limits, &limitsJSON{})
		return r.conclude(save(acl.Tier{Code: body.Code, Name: cmp.Or(body.Name, body.Code), Quota: limits.quota()}))
	}
}

func (s *Server) removeTier(r *request) error {
	body, err := readChange[tierJSON](s, r)
	if err != nil {
		return err
	}
	return r.conclude(s.access.RemoveTier(body.Code))
}
