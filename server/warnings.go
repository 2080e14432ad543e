package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
)

// warnAbout warns of the refusals that the operator, and not the client, can cure.
func (s *Server) warnAbout(ctx context.Context, e apiError, cause error) {
	switch {
	case errors.Is(cause, context.Canceled), e == errDraining:
	case e.passes():
		s.warnings.Warn("A request was refused: "+e.text, slog.Int("code", e.code), slog.Any("error", cause))
	case e.status() != http.StatusNotFound:
		s.log.DebugContext(ctx, "A request was refused", "tag", "http", "code", e.code)
	}
}
