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

const aboutMarmot Check = "marmot"

func (e *exam) checkMarmot(ctx context.Context) {
	if e.Marmot == nil || len(e.Settings.Marmot.Keys) == 0 {
		return
	}
	server, err := e.Marmot()
	if err != nil {
		for problem := range strings.Lines(err.Error()) {
			e.note(aboutMarmot, Fault, "%s", strings.TrimSpace(problem)).cure("give each app the key that its devices know, and let the server's user read it")
		}
		return
	}
	for _, p := range server.Probe(ctx) {
		if p.Fault == "" {
			e.note(aboutMarmot, Passed, "%s takes the subscription for %s", p.Relay, p.App)
		} else {
			e.note(aboutMarmot, Fault, "%s takes no subscription for %s: %s", p.Relay, p.App, p.Fault).
				cure("check its address, upstream-proxy, this machine's clock, and that the relay admits this key")
		}
	}
}
