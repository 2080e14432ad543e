package doctor

import (
	"context"

	"github.com/tacet-push/tacet/upstream"
)

func (e *exam) checkGateways(ctx context.Context) {
	if e.Gateways == nil {
		return
	}
	for _, p := range e.Gateways(ctx) {
		if p.Class == upstream.Sent {
			e.note(aboutUpstream, Passed, "%s answers", p.Upstream)
		} else {
			e.note(aboutUpstream, Fault, "%s takes no triggers: %s", p.Upstream, p.Reason).
				cure("check that it runs, and compare origin, pin and ohttp-key with what tacet wake info prints there; status 502 comes from the relay")
		}
	}
}
