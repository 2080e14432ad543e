package doctor

import (
	"context"
	"strings"

	"github.com/tacet-push/tacet/upstream"
)

func (e *exam) checkUpstreams(ctx context.Context) {
	if e.Senders == nil {
		return
	}
	senders, err := e.Senders()
	if err != nil {
		for problem := range strings.Lines(err.Error()) {
			e.note(aboutUpstream, Fault, "%s", strings.TrimSpace(problem)).cure("give the key as its provider issued it, and let the server's user read it")
		}
		return
	}
	for _, p := range senders.Probe(ctx) {
		switch p.Class {
		case upstream.Sent:
			e.note(aboutUpstream, Passed, "%s answers, and accepts this server", p.Upstream)
		case upstream.Later:
			e.note(aboutUpstream, Fault, "%s takes no wakes now: %s", p.Upstream, p.Reason).
				cure("check its address, upstream-proxy and the firewall; status 429 means that its quota is used up")
		default:
			e.note(aboutUpstream, Fault, "%s refuses this server: %s", p.Upstream, p.Reason).
				cure("check its address, the key or access token with its IDs, and this machine's clock")
		}
	}
}
