package account

import (
	"cmp"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/server/internal/api"
)

// A TierView is a tier as the API shows and takes it.
type TierView struct {
	Code   string      `json:"code"`
	Name   string      `json:"name"`
	Limits *LimitsView `json:"limits,omitempty"`
}

// listTiers answers others than admins with 404, as an ntfy with no price list does.
func (h *Handlers) listTiers(r *api.Request) error {
	if !h.isAdmin(r) {
		return api.ErrNotFound
	}
	tiers := []TierView{}
	for _, t := range h.Access.Snapshot().Tiers() {
		tiers = append(tiers, TierView{Code: t.Code, Name: t.Name, Limits: new(limitsOf(t.Quota))})
	}
	return api.ReplyJSON(r, tiers)
}

func (h *Handlers) saveTier(save func(acl.Tier) error) api.Handler {
	return withBody(h, func(r *api.Request, body TierView) error {
		limits := cmp.Or(body.Limits, &LimitsView{})
		return r.Conclude(save(acl.Tier{Code: body.Code, Name: cmp.Or(body.Name, body.Code), Quota: limits.quota()}))
	})
}

func (h *Handlers) removeTier(r *api.Request, body TierView) error {
	return r.Conclude(h.Access.RemoveTier(body.Code))
}
