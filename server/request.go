package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/topic"
)

// A request is an HTTP request with what the server has found out about it.
type request struct {
	*http.Request
	w http.ResponseWriter

	topicList string     // the {topic} or {topics} of its path
	name      string     // its {name}
	address   netip.Addr // of the client
	device    string     // empty outside the tunnel
	reach     config.Reach
	visitor   acl.Visitor // zero on a public route
	query     url.Values  // parsed on first use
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

// A requestBody reports a failed read as the client's fault.
type requestBody struct{ io.Reader }

func (b requestBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errBodyCut
	}
	return n, err
}

// A payload is a body that has not been read, and the length that it declares, or -1.
type payload struct {
	reader io.Reader
	length int64
}

func (r *request) payload() payload { return payload{requestBody{r.Body}, r.ContentLength} }

// readWhole reads at most limit bytes, and otherwise returns tooLarge.
func (p payload) readWhole(limit int64, tooLarge error) ([]byte, error) {
	if p.length > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(p.reader, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

func (r *request) body(limit int64, tooLarge error) ([]byte, error) {
	return r.payload().readWhole(limit, tooLarge)
}

var errNoJSON = errJSON.because(lenient.ErrEmpty)

// readJSON reads a body of less than limit bytes. An empty one is errNoJSON.
func readJSON[T any](r *request, limit int64) (value T, _ error) {
	body, err := r.body(limit-1, errJSONTooLarge)
	if err != nil {
		return value, err
	}
	if err := lenient.JSON(body, &value); err != nil {
		return value, errJSON.because(err)
	}
	return value, nil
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

func (r *request) replySuccess() error { return r.replyText(`{"success":true}`) }

func replyJSON[T any](r *request, value T) error {
	object, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return r.reply(http.StatusOK, object)
}
