package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/stream"
)

// An Error is an answer in ntfy's error format. Its text never quotes a topic,
// a message or a credential.
type Error struct {
	Code       int // the HTTP status and two more digits
	Text       string
	RetryAfter time.Duration
	Errcode    string // Matrix's name for it, where that API demands one
}

// The codes are ntfy's, except those whose last two digits are 90 or more. An error
// that only one part of the server gives is declared there.
var (
	ErrBadRequest      = Error{Code: 40000, Text: "invalid request"}
	errBodyCut         = Error{Code: 40000, Text: "invalid request: the body was cut short"}
	ErrTopic           = Error{Code: 40009, Text: "invalid request: " + topic.ErrName.Error()}
	ErrTopicDisallowed = Error{Code: 40010, Text: "invalid request: that topic name is reserved"}
	ErrJSON            = Error{Code: 40024, Text: "invalid request: the body must be valid JSON"}
	ErrUnauthorized    = Error{Code: 40101, Text: "unauthorized"}
	ErrForbidden       = Error{Code: 40301, Text: "forbidden"}
	ErrOutside         = Error{Code: 40390, Text: "forbidden: this is served only inside the private network; see the server's settings public-access and public-device-access"}
	ErrNotFound        = Error{Code: 40401, Text: "page not found"}
	ErrJSONTooLarge    = Error{Code: 41303, Text: "the JSON body is too large"}
	ErrUnavailable     = Error{Code: 50390, Text: broker.ErrUnavailable.Error(), RetryAfter: 5 * time.Second}
	ErrFull            = Error{Code: 50790, Text: broker.ErrFull.Error(), RetryAfter: time.Minute}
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

func (e Error) Error() string { return e.Text }

// Status returns the HTTP status.
func (e Error) Status() int { return e.Code / 100 }

// Because adds a cause that is safe to show.
func (e Error) Because(cause error) Error {
	e.Text += "; " + cause.Error()
	return e
}

// Public returns what a client is told about an error.
func Public(err error) Error {
	if e, ok := errors.AsType[Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*acl.LimitError](err); ok {
		return Error{Code: limitCodes[e.Limit], Text: "limit reached: " + e.Error(), RetryAfter: max(e.RetryAfter, time.Second)}
	}
	switch {
	case errors.Is(err, acl.ErrLogin):
		return ErrUnauthorized
	case errors.Is(err, stream.ErrHandshake):
		return Error{Code: 40016, Text: "invalid request: this route needs a WebSocket handshake"}
	case errors.Is(err, broker.ErrTooManyHeld):
		return Error{Code: 42993, Text: "limit reached: " + broker.ErrTooManyHeld.Error(), RetryAfter: time.Minute}
	case errors.Is(err, broker.ErrFull):
		return ErrFull
	case errors.Is(err, broker.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return ErrUnavailable
	case errors.Is(err, acl.ErrStale):
		return Error{Code: 50390, Text: acl.ErrStale.Error(), RetryAfter: 5 * time.Second}
	case errors.Is(err, acl.ErrBusy):
		return Error{Code: 50392, Text: acl.ErrBusy.Error(), RetryAfter: 30 * time.Second}
	}
	return Error{Code: 50001, Text: "internal server error"}
}

// Temporary reports whether the same request may succeed later.
func (e Error) Temporary() bool {
	return e.Status() == http.StatusTooManyRequests || e.Status() >= http.StatusInternalServerError
}
