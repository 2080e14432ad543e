package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/server/stream"
)

// An apiError is an answer in ntfy's error format. Its text never quotes a topic,
// a message or a credential.
type apiError struct {
	code       int // the HTTP status and two more digits
	text       string
	retryAfter time.Duration
	errcode    string // Matrix's name for it, where that API demands one
}

const codeSuccess = 20000

// The codes are ntfy's, except for the last two digits from 90 up. Errors that
// only one subject has are declared beside it.
var (
	errBadRequest      = apiError{code: 40000, text: "invalid request"}
	errBodyCut         = apiError{code: 40000, text: "invalid request: the body was cut short"}
	errSince           = apiError{code: 40008, text: "invalid since parameter"}
	errTopicDisallowed = apiError{code: 40010, text: "invalid request: that topic name is reserved"}
	errHandshake       = apiError{code: 40016, text: "invalid request: this route needs a WebSocket handshake"}
	errMatrixBody      = apiError{code: 40019, text: "invalid request: not a Matrix notification"}
	errJSON            = apiError{code: 40024, text: "invalid request: the body must be valid JSON"}
	errTooManyTopics   = apiError{code: 40061, text: "invalid request: more than 150 topics"}
	errUnauthorized    = apiError{code: 40101, text: "unauthorized"}
	errForbidden       = apiError{code: 40301, text: "forbidden"}
	errNotFound        = apiError{code: 40401, text: "page not found"}
	errMatrixTooLarge  = apiError{code: 41302, text: "the Matrix notification is larger than 512 KiB"}
	errJSONTooLarge    = apiError{code: 41303, text: "the JSON body is too large"}
	errTooManyHeld     = apiError{code: 42993, text: "limit reached: " + broker.ErrTooManyHeld.Error(), retryAfter: time.Minute}
	errInternal        = apiError{code: 50001, text: "internal server error"}
	errNoBaseURL       = apiError{code: 50003, text: "internal server error: this needs base-url to be set"}
	errUnavailable     = apiError{code: 50390, text: broker.ErrUnavailable.Error(), retryAfter: 5 * time.Second}
	errAccountsStale   = apiError{code: 50390, text: acl.ErrStale.Error(), retryAfter: 5 * time.Second}
	errPasswordsBusy   = apiError{code: 50392, text: acl.ErrBusy.Error(), retryAfter: 30 * time.Second}
	errFull            = apiError{code: 50790, text: broker.ErrFull.Error(), retryAfter: time.Minute}
)

var limitCodes = map[acl.Limit]int{
	acl.LimitRequests:       42901,
	acl.LimitEmails:         42902,
	acl.LimitBandwidth:      42905,
	acl.LimitSubscriptions:  42903,
	acl.LimitTopics:         42904,
	acl.LimitSignUps:        42906,
	acl.LimitDailyMessages:  42908,
	acl.LimitLogins:         42909,
	acl.LimitNewTopics:      42911,
	acl.LimitEndpointPushes: 42990,
	acl.LimitUnreadPushes:   42991,
	acl.LimitFirstReads:     42992,
}

func (e apiError) Error() string { return e.text }

func (e apiError) status() int { return e.code / 100 }

// because adds a cause that is safe to show.
func (e apiError) because(cause error) apiError {
	e.text += "; " + cause.Error()
	return e
}

// publicError returns what a client is told about an error.
func publicError(err error) apiError {
	if e, ok := errors.AsType[apiError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*acl.LimitError](err); ok {
		return apiError{code: limitCodes[e.Limit], text: "limit reached: " + e.Error(), retryAfter: max(e.RetryAfter, time.Second)}
	}
	switch {
	case errors.Is(err, acl.ErrLogin):
		return errUnauthorized
	case errors.Is(err, stream.ErrHandshake):
		return errHandshake
	case errors.Is(err, broker.ErrTooManyHeld):
		return errTooManyHeld
	case errors.Is(err, broker.ErrFull):
		return errFull
	case errors.Is(err, broker.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return errUnavailable
	case errors.Is(err, acl.ErrStale):
		return errAccountsStale
	case errors.Is(err, acl.ErrBusy):
		return errPasswordsBusy
	}
	return errInternal
}

// refuse answers with an error, tells the operator what needs telling, and
// returns the code.
func (s *Server) refuse(r *request, err error) int {
	e := publicError(err)
	s.warnAbout(r.Context(), e, err)
	if e.retryAfter > 0 {
		r.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.retryAfter.Seconds()))))
	}
	body := struct {
		Code    int    `json:"code"`
		HTTP    int    `json:"http"`
		Error   string `json:"error,omitempty"`
		Reason  string `json:"reason,omitempty"`
		Errcode string `json:"errcode,omitempty"`
	}{Code: e.code, HTTP: e.status(), Error: e.text, Errcode: e.errcode}
	// KUnifiedPush gives up for good on any answer that has an "error".
	if e.passes() && strings.HasSuffix(r.URL.Path, "/sse") && r.flag(paramUnifiedPush, false) {
		body.Error, body.Reason = "", e.text
	}
	object, _ := json.Marshal(body)
	_ = r.reply(e.status(), object)
	return e.code
}

// passes reports whether the same request may succeed later.
func (e apiError) passes() bool {
	return e.status() == http.StatusTooManyRequests || e.status() >= http.StatusInternalServerError
}

// warnAbout warns of the refusals that the operator, and not the client, can cure.
func (s *Server) warnAbout(ctx context.Context, e apiError, cause error) {
	switch {
	case errors.Is(cause, context.Canceled), e == errDraining:
	case e.passes():
		s.warnings.Warn("A request was refused: "+e.text, slog.Int("code", e.code), slog.Any("error", cause))
	case e.status() != http.StatusNotFound:
		s.log.DebugContext(ctx, "A request was refused", "tag", "http", "code", e.code)
	}
}
