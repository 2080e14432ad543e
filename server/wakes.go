package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/matrix"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/wakeup"
	"github.com/tacet-push/tacet/server/stream"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/bridge"
)

// wakeDirectly hands a Matrix notification to its app's provider, and returns why not.
func (s *Server) wakeDirectly(d matrix.Delivery) matrix.Drop {
	switch err := s.wakers.Apps[d.Wake.App].WakeForMatrix(d); {
	case errors.Is(err, upstream.ErrRetired):
		return matrix.DropDeadKey
	case err != nil:
		s.warnings.Warn("Matrix pushes are being DROPPED: their push key is no device token of the provider that push-apps names for their app",
			slog.String("app", d.Wake.App))
		return matrix.DropBadToken
	}
	return ""
}

// checkIOSOrigin warns if the iOS app knows this server by a URL that is not
// pinged. The app then waits for a hash that never comes, and tells nobody.
func (s *Server) checkIOSOrigin(r *api.Request) {
	if s.wakers.Relay == nil {
		return
	}
	if agent := r.UserAgent(); !strings.HasPrefix(agent, "ntfy") || !strings.Contains(agent, "iOS") && !strings.Contains(agent, "Darwin") {
		return
	}
	firstOf := func(header string) string {
		first, _, _ := strings.Cut(r.Header.Get(header), ",")
		return strings.TrimSpace(first)
	}
	scheme, host := firstOf("X-Forwarded-Proto"), cmp.Or(firstOf("X-Forwarded-Host"), r.Host)
	if r.TLS != nil {
		scheme = "https"
	} else if !s.config.Proxy.Behind {
		scheme = cmp.Or(scheme, "http")
	}
	matches := func(base string) bool {
		return base == scheme+"://"+host || scheme == "" && strings.HasSuffix(base, "://"+host)
	}
	if !slices.ContainsFunc(s.config.Upstream.Relay.BaseURLs, matches) {
		s.warnings.Warn("An iPhone will NOT be woken: its app knows this server by another URL. "+
			"Type base-url into the app letter for letter, or add that URL to base-url-aliases",
			slog.String("origin", fmt.Sprintf("%.5s://%.100s", cmp.Or(scheme, "*"), host)), slog.String("base-url", s.config.Upstream.Relay.BaseURLs[0]))
	}
}

// attend tells the bridge that the device named in wake-device is connected, so that it
// is not woken for messages that it confirms. A stream with a filter misses some, and cannot.
func (rd *reader) attend(r *api.Request, req *stream.Request[*reader]) error {
	if len(rd.server.config.Wake.Gateways) == 0 || req.Format != stream.WebSocket || req.Poll || rd.filter != nil || !rd.caller.LoggedIn() {
		return nil
	}
	switch name := r.Param(paramWakeDevice); {
	case api.IsTopic(name):
		rd.presence = rd.server.bridge.Attend(bridge.Device{Caller: rd.caller, Name: name}, rd.topics)
		req.Confirm = rd.presence.Confirm
	case name != "":
		return wakeup.ErrDevice
	}
	return nil
}
