package server

import (
	"log/slog"
	"net/http"
	"net/netip"
)

// countTowardsBan leaves out what is the server's own fault, and exempt hosts.
func (s *Server) countTowardsBan(addr netip.Addr, code int) {
	limits := &s.config.Limits
	if !addr.IsValid() || addr.IsUnspecified() || code/100 >= http.StatusInternalServerError || limits.Exempt.Contains(addr) {
		return
	}
	if err := s.bans.Refused(addr, limits.Grouping.Network(addr), code); err != nil {
		s.warnings.Warn("ban-file cannot be written", slog.Any("error", err))
	}
}
