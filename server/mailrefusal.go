package server

import (
	"context"

	"github.com/tacet-push/tacet/server/internal/api"
)

// A mailRefusal is an api.Error as refuseMail reads it.
type mailRefusal struct {
	code int
	text string
}

func publicError(err error) mailRefusal {
	e := api.Public(err)
	return mailRefusal{e.Code, e.Text}
}

func (e mailRefusal) passes() bool { return api.Error{Code: e.code}.Temporary() }

func (s *Server) warnAbout(ctx context.Context, _ mailRefusal, err error) { s.warnOfRefusal(ctx, err) }
