package admin

import (
	"context"
	"net/http"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/internal/api"
)

// An Explanation is what the rules decide, and what else stands in the way.
type Explanation struct {
	acl.Decision
	Barred string `json:",omitempty"` // why the rules do not matter: the user may do nothing there
	Limits []string
}

// explainFully asks each of the checks that a real request passes.
func explainFully(m *acl.Manager, c *config.Config, q Question) (e Explanation, err error) {
	if e.Decision, err = explain(m, q); err != nil {
		return e, err
	}
	caller, recognised := m.Snapshot().Resume(q.User, acl.Session{})
	switch {
	case api.Disallowed(c, q.Topic):
		return Explanation{Barred: "the server keeps that name for itself, or disallowed-topics lists it"}, nil
	case !recognised:
		return Explanation{Barred: "it has been removed, or its record cannot be read"}, nil
	}
	limit := func(holds bool, text string) {
		if holds {
			e.Limits = append(e.Limits, text)
		}
	}
	reads, writes := e.Permission.Allows(acl.Read), e.Permission.Allows(acl.Write)
	owned := c.UnifiedPush.Ownership && c.UnifiedPush.Topics.Matches(q.Topic)
	fromOutside := c.Private.Public == config.ReachAll || c.Private.Devices && caller.LoggedIn() && caller.User().Device != nil
	limit(reads && owned && !m.Receives(caller, q.Topic), "But its pushes are withheld, since the endpoint has another owner.")
	limit(writes && owned && m.Gone(q.Topic), "Pushes to it are refused, since its device was removed.")
	limit(reads && !fromOutside, "Reading works only inside the private network.")
	limit(writes && c.Private.Public == config.ReachPushes, "From outside the private network, only pushes to endpoints can be sent.")
	return e, nil
}

// consoleExplain needs both the accounts and the settings.
type consoleExplain struct{}

func (consoleExplain) register(mux *http.ServeMux, m *acl.Manager, s Running) {
	handle(mux, "explain-fully", func(_ context.Context, q Question) (Explanation, error) { return explainFully(m, s.Config(), q) })
}
