package server

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/pages"
	"github.com/tacet-push/tacet/server/internal/wakeup"
	"github.com/tacet-push/tacet/server/stream"
)

// table lists the routes. The first that matches is taken.
func (s *Server) table(wakeups *wakeup.Handlers) api.Table {
	routes := []api.Route{
		{Methods: api.Post, Path: "/_matrix/push/v1/notify", Handle: s.matrixNotify, Reach: config.ReachPushes},
		{Methods: api.GetOrHead, Path: "/_matrix/push/v1/notify", Handle: matrixDiscovery, Public: true, Reach: config.ReachPushes},
		{Methods: api.GetOrHead, Path: "/v1/health", Handle: showHealth, Public: true, Reach: config.ReachPushes},
		{Methods: api.GetOrHead, Path: "/v1/ready", Handle: s.ready, Public: true, Reach: config.ReachPushes},
		{Methods: api.Get, Path: "/metrics", Handle: s.serveMetrics, Public: true},
		{Methods: api.Get, Path: "/v1/stats", Handle: s.history.serve},
		{Methods: api.GetOrHead, Path: "/file/{file}", Handle: s.download, Devices: true},
	}
	return api.NewTable(routes, s.autopush.routes(), s.accounts.Routes(), s.invitations.Routes(), s.probes.Routes(), wakeups.Routes(), []api.Route{
		{Methods: api.Write, Path: "/", Handle: s.publishJSON, Reach: config.ReachPublish},
		{Methods: api.Write, Path: "/{topic}", Handle: s.publishPlain, Reach: config.ReachPushes},
		{Methods: api.Write, Path: "/{topic}/{name}", Handle: s.publishPlain, Reach: config.ReachPublish},
		{Methods: api.Get, Path: "/{topic}/publish", Handle: s.publishPlain, Reach: config.ReachPublish},
		{Methods: api.Get, Path: "/{topic}/send", Handle: s.publishPlain, Reach: config.ReachPublish},
		{Methods: api.Get, Path: "/{topic}/trigger", Handle: s.publishPlain, Reach: config.ReachPublish},
		{Methods: api.GetOrPut, Path: "/{topic}/{name}/clear", Handle: s.publishEvent(broker.EventClear), Reach: config.ReachPublish},
		{Methods: api.GetOrPut, Path: "/{topic}/{name}/read", Handle: s.publishEvent(broker.EventClear), Reach: config.ReachPublish},
		{Methods: api.Get, Path: "/{topic}/{name}/delete", Handle: s.publishEvent(broker.EventDelete), Reach: config.ReachPublish},
		{Methods: api.Delete, Path: "/{topic}/{name}", Handle: s.publishEvent(broker.EventDelete), Reach: config.ReachPublish},
		{Methods: api.Get, Path: "/{topics}/ws", Handle: s.subscribe(stream.WebSocket), Devices: true},
		{Methods: api.Get, Path: "/{topics}/json", Handle: s.subscribe(stream.JSON), Devices: true},
		{Methods: api.Get, Path: "/{topics}/sse", Handle: s.subscribe(stream.SSE), Devices: true},
		{Methods: api.Get, Path: "/{topics}/raw", Handle: s.subscribe(stream.Raw), Devices: true},
		{Methods: api.Get, Path: "/{topics}/auth", Handle: s.checkAccess, Devices: true},
	}, pages.Routes(s.config))
}

var (
	preflightRoute     = api.Route{Path: "(any)", Handle: preflight, Public: true, Reach: config.ReachPushes}
	uncleanRoute       = api.Route{Path: "(unclean)", Handle: redirectToClean, Public: true, Reach: config.ReachPushes}
	unknownMatrixRoute = api.Route{Path: "(unknown)", Handle: matrixUnrecognised, Public: true, Reach: config.ReachPushes}
	unknownRoute       = api.Route{Path: "(unknown)", Handle: notFound}
)

// findRoute returns the request's route, and fills in its topics.
func findRoute(routes api.Table, r *api.Request) *api.Route {
	switch {
	case r.Method == http.MethodOptions:
		return &preflightRoute
	case strings.Contains(r.URL.Path, "//"):
		return &uncleanRoute
	}
	if route := routes.Find(r); route != nil {
		return route
	}
	// Forms in other programs often add a slash to the URL that they are given.
	if trimmed, ok := strings.CutSuffix(r.URL.Path, "/"); ok && trimmed != "" {
		r.URL.Path = trimmed
		return findRoute(routes, r)
	}
	if strings.HasPrefix(r.URL.Path, "/_matrix/push/") {
		return &unknownMatrixRoute
	}
	return &unknownRoute
}

func preflight(r *api.Request) error {
	r.Writer.Header().Set("Access-Control-Allow-Methods", "GET, PUT, POST, PATCH, DELETE")
	r.Writer.Header().Set("Access-Control-Allow-Headers", "*")
	return nil
}

// redirectToClean serves a client that was given the server's URL with a
// trailing slash. 307 keeps its method and body.
func redirectToClean(r *api.Request) error {
	clean := url.URL{Path: path.Clean("/" + r.URL.Path), RawQuery: r.URL.RawQuery}
	r.Writer.Header().Set("Location", clean.String())
	r.Writer.WriteHeader(http.StatusTemporaryRedirect)
	return nil
}

func notFound(*api.Request) error { return api.ErrNotFound }

func showHealth(r *api.Request) error { return r.ReplyText(`{"healthy":true}`) }

func (s *Server) serveMetrics(r *api.Request) error {
	if !s.config.EnableMetrics || s.config.Listen.Metrics != "" {
		return api.ErrNotFound
	}
	return api.Plain(s.metrics.Handler.ServeHTTP)(r)
}
