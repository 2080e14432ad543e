package doctor

import (
	"context"
	"strings"
)

const aboutMarmot Check = "marmot"

func (e *exam) checkMarmot(ctx context.Context) {
	if len(e.Settings.Marmot.Keys) == 0 {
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
