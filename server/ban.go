package server

import (
	"errors"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/server/internal/api"
)

// A keyError is a refusal of a Matrix push key, which a user chose and not the homeserver.
type keyError struct{ error }

func (e keyError) Unwrap() error { return e.error }

// blameless reports whether someone other than the client may have caused a refusal.
// A homeserver that was banned for one user's endpoint would be banned for all of them.
func blameless(err error) bool {
	limit, limited := errors.AsType[*acl.LimitError](err)
	if limited && limit.Limit == acl.LimitUnreadPushes {
		return limit.Blameless // or else the sender keeps making up endpoints
	}
	_, ofKey := errors.AsType[keyError](err)
	return ofKey || limited && limit.Blameless || errors.Is(err, errGone) || errors.Is(err, broker.ErrTooManyHeld) ||
		api.Public(err).Status() >= http.StatusInternalServerError
}

// countTowardsBan leaves out exempt hosts, and what is not the client's fault.
func (s *Server) countTowardsBan(addr netip.Addr, refusal error) {
	limits := &s.config.Limits
	if !addr.IsValid() || addr.IsUnspecified() || blameless(refusal) || limits.Exempt.Contains(addr) {
		return
	}
	if err := s.bans.Refused(addr, limits.Grouping.Network(addr), api.Public(refusal).Code); err != nil {
		s.warnings.Warn("ban-file cannot be written", slog.Any("error", err))
	}
}
