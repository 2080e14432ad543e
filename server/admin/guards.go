package admin

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/observe/audit"
)

var (
	errLastAdmin = errors.New(`that would leave no admin, and so nobody who can open the console; first make another, here or with "tacet user add --role admin"`)
	errRemoved   = errors.New(`that device has been removed; all that is left to do is to free its endpoints with "tacet device release"`)
)

// A guarded operation has a check that only the console must pass. The commands can
// always undo what they did, and scripts rely on what they accept.
type guarded[In, Out any] struct {
	Op[In, Out]
	check func(*acl.Snapshot, In) error
}

// guarding keeps two admins from each demoting the other at once.
var guarding sync.Mutex

func guard[In, Out any](op Op[In, Out], check func(*acl.Snapshot, In) error) operation {
	return guarded[In, Out]{op, check}
}

func (g guarded[In, Out]) register(mux *http.ServeMux, m *acl.Manager, _ Running) {
	handle(mux, g.name, func(ctx context.Context, in In) (out Out, _ error) {
		by := ActorOf(ctx)
		if by.Door == audit.Console {
			guarding.Lock()
			defer guarding.Unlock()
			if err := g.check(m.Snapshot(), in); err != nil {
				return out, err
			}
		}
		return g.run(m.As(by), in)
	})
}

func leavesAnAdmin(s *acl.Snapshot, leaving string) error {
	stays := func(u *acl.User) bool { return u.Role == acl.RoleAdmin && u.Name != leaving && !u.Unreadable }
	if !slices.ContainsFunc(s.Users(), stays) {
		return errLastAdmin
	}
	return nil
}

func notRemoved(s *acl.Snapshot, name string) error {
	if user := s.User(name); user != nil && user.Device != nil && user.Device.Removed {
		return errRemoved
	}
	return nil
}

func mayChangeRole(s *acl.Snapshot, a Account) error {
	if a.Role == acl.RoleAdmin {
		return notRemoved(s, a.Name)
	}
	return leavesAnAdmin(s, a.Name)
}

func mayChangeAccount(s *acl.Snapshot, a Account) error  { return notRemoved(s, a.Name) }
func mayGrant(s *acl.Snapshot, g Grant) error            { return notRemoved(s, g.User) }
func mayMakeToken(s *acl.Snapshot, t TokenRequest) error { return notRemoved(s, t.User) }
