package api

import (
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// A Param is a parameter's aliases, in the order in which they are looked up.
type Param struct{ headers, keys []string }

// NewParam declares a parameter by its aliases in lower case.
func NewParam(aliases ...string) Param {
	p := Param{keys: aliases}
	for _, alias := range aliases {
		p.headers = append(p.headers, http.CanonicalHeaderKey(alias))
	}
	return p
}

// ParamUnifiedPush marks the requests of UnifiedPush's senders and distributors.
var ParamUnifiedPush = NewParam("x-unifiedpush", "unifiedpush", "up")

// httpPriority is the Priority header of RFC 9218, which browsers and proxies add.
var httpPriority = regexp.MustCompile(`^(u=\d|i$|i[=,;])`)

// Param returns the first value that is not blank: from a header, or else from the query.
func (r *Request) Param(p Param) string {
	for _, name := range p.headers {
		if values := r.Header[name]; len(values) > 0 && (name != "Priority" || !httpPriority.MatchString(values[0])) {
			if value := DecodeHeader(values[0]); value != "" {
				return value
			}
		}
	}
	return lenient.Text(r.QueryValue(p.keys...))
}

// DecodeHeader reads UTF-8, Latin-1 and the encoded words of RFC 2047.
func DecodeHeader(value string) string {
	words := mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
	if decoded, err := words.DecodeHeader(value); err == nil {
		value = decoded
	}
	return strings.TrimSpace(lenient.Text(value))
}

// QueryValue returns the first value under these keys that is not blank.
func (r *Request) QueryValue(keys ...string) string {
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

// Flag returns a parameter as a boolean, or the fallback if it is absent.
func (r *Request) Flag(p Param, fallback bool) bool {
	if value := r.Param(p); value != "" {
		return IsTrue(value)
	}
	return fallback
}

// IsTrue knows ntfy's words for yes.
func IsTrue(value string) bool {
	return value == "1" || strings.EqualFold(value, "yes") || strings.EqualFold(value, "true")
}

// IsFalse knows ntfy's words for no.
func IsFalse(value string) bool {
	return value == "0" || strings.EqualFold(value, "no") || strings.EqualFold(value, "false")
}

// SplitList splits at commas, and leaves out blank items.
func SplitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
