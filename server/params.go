package server

import (
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// A param is a parameter's aliases, in the order in which they are looked up.
type param struct{ headers, keys []string }

func newParam(aliases ...string) param {
	p := param{keys: aliases}
	for _, alias := range aliases {
		p.headers = append(p.headers, http.CanonicalHeaderKey(alias))
	}
	return p
}

var (
	paramMessage     = newParam("x-message", "message", "m")
	paramTitle       = newParam("x-title", "title", "t")
	paramPriority    = newParam("x-priority", "priority", "prio", "p")
	paramTags        = newParam("x-tags", "tags", "tag", "ta")
	paramClick       = newParam("x-click", "click")
	paramIcon        = newParam("x-icon", "icon")
	paramAttach      = newParam("x-attach", "attach", "a")
	paramFilename    = newParam("x-filename", "filename", "file", "f")
	paramActions     = newParam("x-actions", "actions", "action")
	paramMarkdown    = newParam("x-markdown", "markdown", "md")
	paramContentType = newParam("content-type", "content_type")
	paramDelay       = newParam("x-delay", "delay", "x-at", "at", "x-in", "in")
	paramTimezone    = newParam("x-timezone", "timezone")
	paramEmail       = newParam("x-email", "x-e-mail", "email", "e-mail", "mail", "e")
	paramCall        = newParam("x-call", "call")
	paramCache       = newParam("x-cache", "cache")
	paramFirebase    = newParam("x-firebase", "firebase")
	paramUnifiedPush = newParam("x-unifiedpush", "unifiedpush", "up")
	paramTemplate    = newParam("x-template", "template", "tpl")
	paramSequence    = newParam("x-sequence-id", "sequence-id", "sid")
	paramPollID      = newParam("x-poll-id", "poll-id")

	paramPoll      = newParam("x-poll", "poll", "po")
	paramSince     = newParam("x-since", "since", "si")
	paramScheduled = newParam("x-scheduled", "scheduled", "sched")
	paramID        = newParam("x-id", "id")
)

// httpPriority is the Priority header of RFC 9218, which browsers and proxies add.
var httpPriority = regexp.MustCompile(`^(u=\d|i$|i[=,;])`)

// param returns the first value that is not blank: from a header, or else from the query.
func (r *request) param(p param) string {
	for _, name := range p.headers {
		if values := r.Header[name]; len(values) > 0 && (name != "Priority" || !httpPriority.MatchString(values[0])) {
			if value := decodeHeader(values[0]); value != "" {
				return value
			}
		}
	}
	return lenient.Text(r.queryValue(p.keys...))
}

// decodeHeader reads UTF-8, Latin-1 and the encoded words of RFC 2047.
func decodeHeader(value string) string {
	if decoded, err := new(mime.WordDecoder).DecodeHeader(value); err == nil {
		value = decoded
	}
	return strings.TrimSpace(lenient.Text(value))
}

func (r *request) queryValue(keys ...string) string {
	if r.URL.RawQuery == "" {
		return ""
	}
	if r.query == nil {
		// Go would drop a value that has a semicolon in it, as a list of actions does.
		r.query, _ = url.ParseQuery(strings.ReplaceAll(strayPercent.ReplaceAllStringFunc(r.URL.RawQuery, escapeStray), ";", "%3B"))
	}
	for _, key := range keys {
		if value := strings.TrimSpace(r.query.Get(key)); value != "" {
			return value
		}
	}
	return ""
}

// strayPercent finds each %, with its two digits if it has them. Go would drop a
// value such as "disk+95%+full".
var strayPercent = regexp.MustCompile(`%(?:[[:xdigit:]]{2})?`)

func escapeStray(match string) string {
	if match == "%" {
		return "%25"
	}
	return match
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

func isFalse(value string) bool {
	return value == "0" || strings.EqualFold(value, "no") || strings.EqualFold(value, "false")
}

// splitList splits at commas, and leaves out blank items.
func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

var (
	errPriority = apiError{code: 40007, text: "invalid priority parameter: use 1 to 5, or min, low, default, high, max or urgent"}
	priorities  = map[string]int{
		"": 0, "1": 1, "min": 1, "2": 2, "low": 2, "3": 3, "default": 3, "4": 4, "high": 4, "5": 5, "max": 5, "urgent": 5,
	}
)

// parsePriority returns 0 for none.
func parsePriority(text string) (int, error) {
	priority, known := priorities[strings.ToLower(strings.TrimSpace(text))]
	if !known {
		return 0, errPriority
	}
	return priority, nil
}
