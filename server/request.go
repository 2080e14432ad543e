package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
)

// A request is an HTTP request with what the server has found out about it.
type request struct {
	*http.Request
	w http.ResponseWriter

	topicList string      // the {topic} or {topics} of its path
	visitor   acl.Visitor // zero on a public route
	query     url.Values  // parsed on first use
}

// A param is a parameter's aliases, in the order in which they are looked up.
type param struct{ headers, keys []string }

func newParam(aliases ...string) param {
	p := param{keys: aliases}
	for _, alias := range aliases {
		p.headers = append(p.headers, http.CanonicalHeaderKey(alias))
	}
	return p
}

// param returns the first value that is not blank: from a header, or else from the query.
func (r *request) param(p param) string {
	for _, name := range p.headers {
		if values := r.Header[name]; len(values) > 0 && values[0] != "" {
			return values[0]
		}
	}
	return r.queryValue(p.keys...)
}

func (r *request) queryValue(keys ...string) string {
	if r.URL.RawQuery == "" {
		return ""
	}
	if r.query == nil {
		r.query = r.URL.Query()
	}
	for _, key := range keys {
		if value := strings.TrimSpace(r.query.Get(key)); value != "" {
			return value
		}
	}
	return ""
}

// flag returns a parameter as a boolean, or the fallback if it is absent.
func (r *request) flag(p param, fallback bool) bool {
	if value := r.param(p); value != "" {
		return isTrue(value)
	}
	return fallback
}

func isTrue(value string) bool {
	return value == "1" || strings.EqualFold(value, "yes") || strings.EqualFold(value, "true")
}

const maxTopicsPerRead = 150

// reservedTopics are paths of ntfy's own.
var reservedTopics = []topic.Name{"docs", "static", "file", "app", "metrics", "account", "settings", "signup", "login", "v1"}

func (s *Server) disallowed(name topic.Name) bool {
	return slices.Contains(reservedTopics, name) || slices.Contains(s.config.DisallowedTopics, name)
}

// topics splits a list that a route has matched, and merges repeats.
func (s *Server) topics(list string) ([]topic.Name, error) {
	var names []topic.Name
	for text := range strings.SplitSeq(list, ",") {
		switch name := topic.Name(text); {
		case s.disallowed(name):
			return nil, errTopicDisallowed
		case slices.Contains(names, name):
		case len(names) == maxTopicsPerRead:
			return nil, errTooManyTopics
		default:
			names = append(names, name)
		}
	}
	return names, nil
}

// body reads a body of at most limit bytes, and otherwise returns tooLarge.
func (r *request) body(limit int64, tooLarge error) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 4096)) + bytes.MinRead) // the length is only a claim
	if _, err := body.ReadFrom(io.LimitReader(r.Body, limit+1)); err != nil {
		return nil, errBadRequest.because(errors.New("the body was cut short"))
	}
	if int64(body.Len()) > limit {
		return nil, tooLarge
	}
	return body.Bytes(), nil
}

var jsonType = []string{"application/json"}

// reply answers with one JSON object and a newline.
func (r *request) reply(status int, object []byte) error {
	r.w.Header()["Content-Type"] = jsonType
	r.w.WriteHeader(status)
	_, _ = r.w.Write(append(object, '\n')) // a client that has gone needs no answer
	return nil
}

func (r *request) replyText(object string) error { return r.reply(http.StatusOK, []byte(object)) }
