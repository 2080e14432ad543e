package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

const maxRefusalSize = 4 << 10

// A refusal is an answer other than 200.
type refusal struct {
	status     int
	code       int // ntfy's, if the answer had one
	reason     string
	retryAfter time.Duration
}

func readRefusal(response *http.Response) *refusal {
	var body struct {
		Code  int
		Error string
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusalSize)).Decode(&body) // a proxy's page has no reason
	r := &refusal{
		status:     response.StatusCode,
		code:       body.Code,
		reason:     cmp.Or(strings.Map(printable, body.Error), http.StatusText(response.StatusCode)),
		retryAfter: lenient.RetryAfter(response.Header.Get("Retry-After")),
	}
	if r.status/100 == 3 {
		r.reason += "; redirects are not followed, so give the server's own URL"
	}
	return r
}

// printable keeps a server's words from steering the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%d: %s", cmp.Or(r.code, r.status), r.reason)
}

// lasts reports whether asking again would be in vain.
func (r *refusal) lasts() bool {
	return r.status < 500 && r.status != http.StatusTooManyRequests && r.status != http.StatusRequestTimeout
}
