package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/parse/plainjson"
	"github.com/tacet-push/tacet/server/internal/api"
)

const codeSuccess = 20000

var (
	errSince          = api.Error{Code: 40008, Text: "invalid since parameter"}
	errMatrixBody     = api.Error{Code: 40019, Text: "invalid request: not a Matrix notification"}
	errTooManyTopics  = api.Error{Code: 40061, Text: "invalid request: more than 150 topics"}
	errMatrixTooLarge = api.Error{Code: 41302, Text: "the Matrix notification is larger than 512 KiB"}
	errNoBaseURL      = api.Error{Code: 50003, Text: "internal server error: this needs base-url to be set"}
)

// refuse answers with an error, tells the operator what needs telling, and
// returns the code.
func (s *Server) refuse(r *api.Request, err error) int {
	e := api.Public(err)
	s.warnOfRefusal(r.Context(), err)
	s.slowFlood(r.Address)
	if e.RetryAfter > 0 {
		r.Writer.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds()))))
	}
	body := struct {
		Code    int    `json:"code"`
		HTTP    int    `json:"http"`
		Error   string `json:"error,omitempty"`
		Reason  string `json:"reason,omitempty"`
		Errcode string `json:"errcode,omitempty"`
	}{Code: e.Code, HTTP: e.Status(), Error: e.Text, Errcode: e.Errcode}
	// KUnifiedPush gives up for good on any answer that has an "error".
	if e.Temporary() && strings.HasSuffix(r.URL.Path, "/sse") && r.Flag(api.ParamUnifiedPush, false) {
		body.Error, body.Reason = "", e.Text
	}
	skipBody(r)
	object, _ := plainjson.Marshal(body)
	_ = r.Reply(e.Status(), object)
	return e.Code
}

// An address gets this many refusals at once. Only a flood asks for more.
var promptRefusals = ratelimit.Rate{Burst: 1000, Replenish: time.Millisecond}

const longestFloodPause = 100 * time.Millisecond

// slowFlood keeps a sender that ignores its refusals from taking the whole processor. The
// pause is random, or all its connections would come back together.
func (s *Server) slowFlood(addr netip.Addr) {
	limits := &s.Config().Limits
	if !limits.Exempt.Contains(addr) && s.refusals.Take(ratelimit.KeyOf(limits.Grouping.Network(addr)), 1) > 0 {
		time.Sleep(rand.N(longestFloodPause))
	}
}

// skipBody reads a small body that is on its way. net/http does so only on a connection that
// stays open; another would be reset, and its client might never see why it was refused.
func skipBody(r *api.Request) {
	const small = 256 << 10
	if r.Close && r.ContentLength <= small && r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, r.ContentLength)
	}
}

// warnOfRefusal warns of the refusals that the operator, and not the client, can cure.
func (s *Server) warnOfRefusal(ctx context.Context, cause error) {
	switch e := api.Public(cause); {
	case errors.Is(cause, context.Canceled), e == errDraining:
	case e.Temporary():
		s.warnings.Warn("A request was refused: "+e.Text, slog.Int("code", e.Code), slog.Any("error", cause))
	case e.Status() != http.StatusNotFound:
		s.log.DebugContext(ctx, "A request was refused", "tag", "http", "code", e.Code)
	}
}

// A keyError is a refusal of a Matrix push key, which a user chose and not the homeserver.
type keyError struct{ error }

func (e keyError) Unwrap() error { return e.error }

// blameless reports whether someone other than the client may have caused a refusal.
// A homeserver that was banned for one user's endpoint would be banned for all of them.
func blameless(err error) bool {
	limit, limited := errors.AsType[*acl.LimitError](err)
	if limited && limit.Limit == acl.LimitUnreadPushes {
		return limit.Blameless // or else the sender keeps making up endpoints
	}
	_, ofKey := errors.AsType[keyError](err)
	return ofKey || limited && limit.Blameless || errors.Is(err, errGone) || errors.Is(err, broker.ErrTooManyHeld) ||
		api.Public(err).Status() >= http.StatusInternalServerError
}

// countTowardsBan leaves out exempt hosts, and what is not the client's fault.
func (s *Server) countTowardsBan(addr netip.Addr, refusal error) {
	limits := &s.Config().Limits
	if !addr.IsValid() || addr.IsUnspecified() || blameless(refusal) || limits.Exempt.Contains(addr) {
		return
	}
	if err := s.bans.Refused(addr, limits.Grouping.Network(addr), api.Public(refusal).Code); err != nil {
		s.warnings.Warn("ban-file cannot be written", slog.Any("error", err))
	}
}
