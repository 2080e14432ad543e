package admin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"strconv"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/observe/audit"
)

// ListAudit returns the audit trail, oldest first.
var ListAudit = Op[None, []acl.AuditEntry]{"list-audit", func(m *acl.Manager, _ None) ([]acl.AuditEntry, error) {
	if m.Journal() == nil {
		return nil, errors.New("these accounts have no audit trail")
	}
	return m.Journal().Entries()
}}

// userHeader says who runs a command. It is believed, since whoever reaches the socket could change the databases too.
const userHeader = "Tacet-User"

// ThisCommand returns who runs this process: the one who called sudo, if any did.
func ThisCommand() acl.Actor {
	name := "uid " + strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return acl.Actor{Name: cmp.Or(os.Getenv("SUDO_USER"), name), Door: audit.Command}
}

type actorKey struct{}

// WithActor says who has logged in, for the operation that a request runs.
func WithActor(ctx context.Context, by acl.Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, by)
}

// ActorOf returns who runs an operation.
func ActorOf(ctx context.Context) acl.Actor {
	by, _ := ctx.Value(actorKey{}).(acl.Actor)
	return by
}
