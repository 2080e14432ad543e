package server

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/stream"
)

// A route's path is made of literal segments, {topic}, {topics} for a list,
// {name} for a sequence ID or the like, and {file}.
type route struct {
	methods []string
	path    string
	handle  func(*request) error
	reach   config.Reach // that a client needs; unset is all
	public  bool         // credentials are not even looked at

	segments []string
}

var (
	get       = []string{http.MethodGet}
	post      = []string{http.MethodPost}
	put       = []string{http.MethodPut}
	patch     = []string{http.MethodPatch}
	remove    = []string{http.MethodDelete}
	write     = []string{http.MethodPut, http.MethodPost}
	getOrPut  = []string{http.MethodGet, http.MethodPut}
	getOrHead = []string{http.MethodGet, http.MethodHead}
)

// table lists the routes. The first that matches is taken.
func (s *Server) table() []route {
	routes := []route{
		{methods: post, path: "/_matrix/push/v1/notify", handle: s.matrixNotify, reach: config.ReachPushes},
		{methods: get, path: "/_matrix/push/v1/notify", handle: matrixDiscovery, public: true, reach: config.ReachPushes},
		{methods: get, path: "/v1/health", handle: health, public: true, reach: config.ReachPushes},
		{methods: get, path: "/v1/ready", handle: s.ready, public: true, reach: config.ReachPushes},
		{methods: get, path: "/metrics", handle: s.serveMetrics, public: true},
		{methods: get, path: "/v1/stats", handle: s.stats},
		{methods: post, path: "/v1/webpush", handle: s.changeBrowser(s.subscribeBrowser)},
		{methods: remove, path: "/v1/webpush", handle: s.changeBrowser(s.unsubscribeBrowser)},
		{methods: getOrHead, path: "/file/{file}", handle: s.download},
	}
	routes = slices.Concat(routes, s.accountRoutes(), s.mailRoutes(), s.probeRoutes(), s.bridgeRoutes(), []route{
		{methods: write, path: "/", handle: s.publishJSON, reach: config.ReachPublish},
		{methods: write, path: "/{topic}", handle: s.publishPlain, reach: config.ReachPushes},
		{methods: write, path: "/{topic}/{name}", handle: s.publishPlain, reach: config.ReachPublish},
		{methods: get, path: "/{topic}/publish", handle: s.publishPlain, reach: config.ReachPublish},
		{methods: get, path: "/{topic}/send", handle: s.publishPlain, reach: config.ReachPublish},
		{methods: get, path: "/{topic}/trigger", handle: s.publishPlain, reach: config.ReachPublish},
		{methods: getOrPut, path: "/{topic}/{name}/clear", handle: s.publishEvent(broker.EventClear), reach: config.ReachPublish},
		{methods: getOrPut, path: "/{topic}/{name}/read", handle: s.publishEvent(broker.EventClear), reach: config.ReachPublish},
		{methods: get, path: "/{topic}/{name}/delete", handle: s.publishEvent(broker.EventDelete), reach: config.ReachPublish},
		{methods: remove, path: "/{topic}/{name}", handle: s.publishEvent(broker.EventDelete), reach: config.ReachPublish},
		{methods: get, path: "/{topic}", handle: s.showTopic, public: true, reach: config.ReachPushes},
		{methods: get, path: "/{topics}/ws", handle: s.subscribe(stream.WebSocket)},
		{methods: get, path: "/{topics}/json", handle: s.subscribe(stream.JSON)},
		{methods: get, path: "/{topics}/sse", handle: s.subscribe(stream.SSE)},
		{methods: get, path: "/{topics}/raw", handle: s.subscribe(stream.Raw)},
		{methods: get, path: "/{topics}/auth", handle: s.checkAccess},
	}, s.inboxRoutes())
	for i := range routes {
		routes[i].segments = strings.Split(routes[i].path, "/")
	}
	return routes
}

var (
	preflightRoute     = route{path: "(any)", handle: preflight, public: true, reach: config.ReachPushes}
	uncleanRoute       = route{path: "(unclean)", handle: redirectToClean, public: true, reach: config.ReachPushes}
	unknownMatrixRoute = route{path: "(unknown)", handle: matrixUnrecognised, public: true, reach: config.ReachPushes}
	unknownRoute       = route{path: "(unknown)", handle: notFound}
)

// find returns the request's route, and fills in its topics.
func (s *Server) find(r *request) *route {
	switch {
	case r.Method == http.MethodOptions:
		return &preflightRoute
	case strings.Contains(r.URL.Path, "//"):
		return &uncleanRoute
	}
	segments := strings.SplitN(r.URL.Path, "/", 8)
	for i := range s.routes {
		if route := &s.routes[i]; slices.Contains(route.methods, r.Method) && route.match(segments, r) {
			return route
		}
	}
	if strings.HasPrefix(r.URL.Path, "/_matrix/push/") {
		return &unknownMatrixRoute
	}
	return &unknownRoute
}

func (rt *route) match(segments []string, r *request) bool {
	r.topicList, r.name = "", ""
	return slices.EqualFunc(rt.segments, segments, func(pattern, segment string) bool {
		switch pattern {
		case "{topic}":
			r.topicList = segment
			return isTopic(segment)
		case "{name}":
			r.name = segment
			return isTopic(segment)
		case "{file}":
			r.name = segment
			return strings.Contains(segment, ".") || len(segment) >= broker.IDLength // not /file/json
		case "{topics}":
			r.topicList = segment
			for name := range strings.SplitSeq(segment, ",") {
				if !isTopic(name) {
					return false
				}
			}
			return true
		}
		return pattern == segment
	})
}

func isTopic(text string) bool {
	_, err := topic.Parse(text)
	return err == nil
}

func preflight(r *request) error {
	r.w.Header().Set("Access-Control-Allow-Methods", "GET, PUT, POST, PATCH, DELETE")
	r.w.Header().Set("Access-Control-Allow-Headers", "*")
	return nil
}

// redirectToClean serves a client that was given the server's URL with a
// trailing slash. 307 keeps its method and body.
func redirectToClean(r *request) error {
	clean := url.URL{Path: path.Clean("/" + r.URL.Path), RawQuery: r.URL.RawQuery}
	r.w.Header().Set("Location", clean.String())
	r.w.WriteHeader(http.StatusTemporaryRedirect)
	return nil
}

func notFound(*request) error { return errNotFound }

func health(r *request) error { return r.replyText(`{"healthy":true}`) }

func (s *Server) serveMetrics(r *request) error {
	if !s.config.EnableMetrics || s.config.Listen.Metrics != "" {
		return errNotFound
	}
	s.metrics.Handler.ServeHTTP(r.w, r.Request)
	return nil
}
