package server

import (
	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/server/internal/api"
)

// identify works out who a request is from. Nothing is remembered about the
// address: the next request from it may be someone else's.
func (s *Server) identify(r *api.Request) error {
	var caller acl.Caller
	if credentials, given := r.Credentials(); given {
		var err error
		if caller, err = s.access.Login(credentials, s.budgets.Network(r.Address)); err != nil {
			return err
		}
	}
	r.Visitor = s.budgets.Visitor(caller.On(r.Device), r.Address)
	return nil
}
