package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/tacet-push/tacet/server/admin"
)

// checkStreams subscribes as a phone does. Only the server knows whether a request
// arrived, which tells a proxy that holds back an answer from one that lost the way.
func (e *exam) checkStreams(ctx context.Context) {
	var lines, socket *answer
	var seen admin.Sightings
	probe, err := ask(ctx, e, admin.StartProbe, admin.None{})
	if err == nil {
		lines, socket = e.get(ctx, probe.Path("json"), firstLine), e.upgrade(ctx, probe.Path("ws"))
		seen, err = ask(ctx, e, admin.EndProbe, probe)
	}
	switch {
	case err != nil:
		e.note(aboutStream, Unchecked, "the server gave no probe: %v", err).cure("try again in a minute")
	case seen.JSON == nil:
		e.explainLostProbe(lines)
	default:
		e.note(aboutOrigin, Passed, "base-url leads to this server")
		e.checkJSONStream(lines)
		e.checkWebSocket(socket, seen.WebSocket != nil)
		e.checkClients(seen.JSON, lines.from)
	}
}

func (e *exam) explainLostProbe(a *answer) {
	switch {
	case e.Settings.IsCluster() && isNtfyError(a.body):
		e.note(aboutOrigin, Unchecked, "%s led to another server, which may be another node", e.Settings.BaseURL).
			cure("run tacet doctor again, or on another node, until the load balancer picks the one that it runs on")
	case a.status == http.StatusOK || isNtfyError(a.body):
		e.note(aboutOrigin, Fault, "%s leads to another server: this one never saw the request", e.Settings.BaseURL).
			cure("point the DNS record or the proxy's upstream at this server, or correct base-url")
	case refuses(a):
		e.proxyRefuses = true
		e.note(aboutStream, Unchecked, "a proxy does not let this machine read, as on a VPN-only route: a stream gets %s", a).
			cure("if that is meant, run tacet doctor while the route admits this machine, to check origin, streams and client addresses")
	default:
		e.note(aboutStream, Fault, "a subscription does not reach this server, and gets %s", a).
			cure("have the proxy pass /TOPIC/json and /TOPIC/ws to tacet, with their query")
	}
}

// refuses knows the ways in which proxies turn an address away. Some just hang up.
func refuses(a *answer) bool {
	switch a.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return true
	}
	return a.status == 0 && a.from != "" && !errors.Is(a.err, context.DeadlineExceeded)
}

func isNtfyError(body []byte) bool {
	var refusal struct{ Code, HTTP int }
	return json.Unmarshal(body, &refusal) == nil && refusal.HTTP != 0 && refusal.Code/100 == refusal.HTTP
}

func (e *exam) checkJSONStream(a *answer) {
	switch {
	case a.opened():
		e.note(aboutStream, Passed, "events arrive at once")
	case e.Settings.IsCluster() && a.status == http.StatusServiceUnavailable:
		e.note(aboutStream, Fault, "this node cannot reach its database, so a subscription gets %s", a).
			cure("start PostgreSQL, or mend the way to it; the node's log has the cause, and it recovers by itself")
	case errors.Is(a.err, context.DeadlineExceeded):
		e.note(aboutStream, Fault, "a proxy buffers streams: an event that the server sent had not arrived after %s", e.Patience).
			cure("turn off buffering and compression for tacet (nginx: proxy_buffering off; Caddy: flush_interval -1; Traefik: no buffering middleware)")
	default:
		e.note(aboutStream, Fault, "a subscription reaches the server, but gets %s and no event", a).
			cure("have the proxy pass tacet's answers on unchanged")
	}
}

func (e *exam) checkWebSocket(a *answer, arrived bool) {
	const cure = `have the proxy pass upgrades (nginx: proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade")`
	switch {
	case a.opened():
		e.note(aboutWebSocket, Passed, "upgrades pass")
	case a.status == http.StatusSwitchingProtocols:
		e.note(aboutWebSocket, Fault, "a proxy accepts the upgrade, but passes no event").cure(cure)
	case arrived:
		e.note(aboutWebSocket, Fault, "a proxy drops WebSocket upgrades, so one gets %s", a).cure(cure)
	default:
		e.note(aboutWebSocket, Fault, "a WebSocket does not reach this server, and gets %s", a).cure(cure)
	}
}

// checkClients finds out whether the server can tell its clients apart.
func (e *exam) checkClients(seen *admin.Sighting, from string) {
	e.proxied = seen.Peer.String() != from
	header, harm := e.Settings.Proxy.Header, "all clients share one address and its limits"
	if seen.Inside {
		harm = "everyone counts as inside private-networks"
	}
	switch named := seen.Forwarded.IsValid(); {
	case !e.proxied && seen.BehindProxy && seen.Trusted:
		e.note(aboutClients, Warning, "behind-proxy is set, but base-url leads straight to the server, so a client can claim any address").
			cure("unset behind-proxy, or make base-url the proxy's")
	case !e.proxied:
		e.note(aboutClients, Passed, "they connect directly, under their own addresses")
	case !named && !seen.BehindProxy && !seen.Inside:
		// Address translation on the way back into this machine looks the same.
		e.note(aboutClients, Warning, "a proxy or NAT hides this machine's address; if it does so for others, %s", harm).
			cure("if it is a proxy, have it set %s, and set behind-proxy: true", header)
	case !named:
		e.note(aboutClients, Fault, "a proxy hides client addresses, so %s", harm).
			cure("have it set %s, or name its header in proxy-forwarded-header; behind-proxy must be true", header)
	case !seen.BehindProxy:
		e.note(aboutClients, Fault, "the proxy's %s is ignored, so %s", header, harm).cure("set behind-proxy: true")
	case !seen.Trusted:
		e.note(aboutClients, Fault, "the proxy is not trusted, so %s", harm).cure("add %s to proxy-trusted-hosts", seen.Peer.Addr())
	default:
		e.note(aboutClients, Passed, "the proxy names them in %s; this machine is %s", header, seen.Forwarded)
	}
}
