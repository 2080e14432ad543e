package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/topic"
)

// A Handler answers a request, or returns the error that the server is to answer with.
type Handler func(*Request) error

// Plain makes a Handler of one that always answers by itself.
func Plain(serve http.HandlerFunc) Handler {
	return func(r *Request) error { serve(r.Writer, r.Request); return nil }
}

// A Route leads requests to a handler. Its path is made of literal segments, {topic},
// {topics} for a list, {name} for a sequence ID or the like, {token} for a login, and {file}.
type Route struct {
	Methods []string
	Path    string
	Handle  Handler
	Reach   config.Reach // the least that a client needs; unset means config.ReachAll
	Public  bool         // credentials are not even looked at
	Devices bool         // with public-device-access, a device's token stands in for that reach

	segments []string
}

// The methods that routes take.
var (
	Get       = []string{http.MethodGet}
	Post      = []string{http.MethodPost}
	Put       = []string{http.MethodPut}
	Patch     = []string{http.MethodPatch}
	Delete    = []string{http.MethodDelete}
	Write     = []string{http.MethodPut, http.MethodPost}
	GetOrPut  = []string{http.MethodGet, http.MethodPut}
	GetOrHead = []string{http.MethodGet, http.MethodHead}
)

// A Table is routes in order. The first that matches is taken.
type Table []Route

// NewTable joins lists of routes.
func NewTable(lists ...[]Route) Table {
	routes := slices.Concat(lists...)
	for i := range routes {
		routes[i].segments = strings.Split(routes[i].Path, "/")
	}
	return routes
}

// Find returns the request's route, or nil, and fills in its topics and its name.
func (t Table) Find(r *Request) *Route {
	segments := strings.SplitN(r.URL.Path, "/", 8)
	for i := range t {
		if rt := &t[i]; slices.Contains(rt.Methods, r.Method) && rt.match(segments, r) {
			return rt
		}
	}
	return nil
}

func (rt *Route) match(segments []string, r *Request) bool {
	r.TopicList, r.Name, r.Token = "", "", ""
	return slices.EqualFunc(rt.segments, segments, func(pattern, segment string) bool {
		switch pattern {
		case "{topic}":
			r.TopicList = segment
			return IsTopic(segment)
		case "{name}":
			r.Name = segment
			return IsTopic(segment)
		case "{token}":
			r.Token = strings.TrimSpace(segment)
			return true
		case "{file}":
			r.Name = segment
			return strings.Contains(segment, ".") || len(segment) >= broker.IDLength // not /file/json
		case "{topics}":
			r.TopicList = segment
			for name := range strings.SplitSeq(segment, ",") {
				if !IsTopic(name) {
					return false
				}
			}
			return true
		}
		return pattern == segment
	})
}

// ReservedTopics are paths of ntfy's own.
var ReservedTopics = []topic.Name{"docs", "static", "file", "app", "metrics", "account", "settings", "signup", "login", "v1"}

// IsTopic reports whether a text has the form of a topic's name.
func IsTopic(text string) bool {
	_, err := topic.Parse(text)
	return err == nil
}

// Disallowed reports whether nobody may use a name as a topic.
func Disallowed(c *config.Config, name topic.Name) bool {
	return slices.Contains(ReservedTopics, name) || slices.Contains(c.DisallowedTopics, name)
}
