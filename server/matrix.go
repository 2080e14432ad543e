package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/matrix"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/health"
)

func newGateway(c *config.Config) *matrix.Gateway {
	g := &matrix.Gateway{
		Origins:    append([]origin.Origin{c.BaseURL}, c.BaseURLAliases...),
		Mode:       c.MatrixPayload,
		AppModes:   c.MatrixAppPayloads,
		MaxPayload: int(maxPush(c)),
	}
	for _, app := range c.Upstream.Apps {
		g.Apps = append(g.Apps, app.ID)
	}
	return g
}

// matrixDiscovery must always answer: a client whose probe fails sends all its
// pushes through a public gateway, and tells nobody.
func matrixDiscovery(r *api.Request) error { return r.ReplyText(matrix.Discovery) }

// matrixUnrecognised refuses another path or method as the Push Gateway API demands.
func matrixUnrecognised(r *api.Request) error {
	refusal := api.ErrNotFound
	if r.URL.Path == "/_matrix/push/v1/notify" {
		r.Writer.Header().Set("Allow", "GET, HEAD, POST")
		refusal = api.Error{Code: 40590, Text: "method not allowed: a Matrix notification is a POST"}
	}
	refusal.Errcode = "M_UNRECOGNIZED"
	return refusal
}

// matrixNotify serves every device, whatever becomes of the others. It answers
// with an error if a retry could help one, or if the rules refused them all.
func (s *Server) matrixNotify(r *api.Request) (err error) {
	defer func() { s.metrics.Matrix.Count(err) }()
	if s.config.BaseURL.IsZero() && len(s.gateway.Load().Apps) == 0 {
		return errNoBaseURL
	}
	body, err := r.ReadBody(matrix.MaxBody, errMatrixTooLarge)
	if err != nil {
		return err
	}
	deliveries, err := s.gateway.Load().Route(body)
	if err != nil {
		return errMatrixBody.Because(err)
	}

	var retry error
	var rejected []string
	forbidden, unsigned := 0, 0
	for _, d := range deliveries {
		drop, err := s.deliver(r, d)
		retry = cmp.Or(retry, err)
		switch drop {
		case "":
			continue
		case matrix.DropDeadKey:
			rejected = append(rejected, d.PushKey)
		case matrix.DropForbidden:
			forbidden++
		case matrix.DropUnsigned:
			unsigned++
		default:
		}
		s.metrics.Dropped(string(drop))
	}
	switch {
	case retry != nil:
		return keyError{retry}
	case unsigned == len(deliveries):
		return keyError{errUnsigned}
	case forbidden+unsigned == len(deliveries):
		return keyError{api.ErrForbidden}
	case len(rejected) == 0:
		return r.ReplyText(`{"rejected":[]}`)
	}
	return api.ReplyJSON(r, struct {
		Rejected []string `json:"rejected"`
	}{rejected})
}

// deliver returns why a delivery was dropped, and an error if that may pass.
func (s *Server) deliver(r *api.Request, d matrix.Delivery) (matrix.Drop, error) {
	switch d.Verdict {
	case matrix.Direct:
		return s.wakeDirectly(d), nil
	case matrix.Dead:
		s.warnings.Warn("A Matrix push key names no topic, so it was rejected and its pusher will be deleted")
		return matrix.DropDeadKey, nil
	case matrix.Foreign:
		s.warnings.Warn("Matrix pushes are being DROPPED: their push key is not under base-url. "+
			"If phones know this server by that origin, add it to base-url-aliases; a device token needs its app_id in push-apps",
			slog.String("origin", fmt.Sprintf("%.100s", cmp.Or(d.Origin.String(), "(not a URL)"))),
			slog.String("base-url", s.config.BaseURL.String()))
		s.tracer.Note(d.Meant, trace.Refused, "a Matrix notification was dropped: its push key is under "+d.Origin.String()+", not base-url")
		s.health.PushRefused(d.Meant, health.OldURL, fmt.Sprintf("%.100s", d.Origin.String()))
		return matrix.DropForeignOrigin, nil
	default:
	}
	p, err := s.publish(r.Context(), s.forApp(targetOf(r, d.Topic)), func() (*broker.Publication, error) {
		return &broker.Publication{
			Message: broker.NewMessage(d.Topic, broker.Opaque(d.Payload)), Once: d.Once,
			TTL: s.config.CacheDuration, Wait: s.config.UnifiedPush.Retention, CountOnly: d.CountOnly,
		}, nil
	})
	if err != nil {
		s.tracer.Note(d.Topic, trace.Refused, "a Matrix notification: "+reason(err))
	}
	switch {
	case errors.Is(err, errGone):
		return matrix.DropDeadKey, nil
	case err == nil && p.Repeat:
		return matrix.DropRepeat, nil
	case err == nil:
		return "", nil
	case errors.Is(err, api.ErrForbidden), errors.Is(err, api.ErrTopicDisallowed), errors.Is(err, api.ErrOutside):
		s.warnings.Warn("Matrix pushes are being DROPPED: the homeserver may not write to their topic. " +
			"The usual cure is: tacet access '*' 'up*' write-only")
		return matrix.DropForbidden, nil
	case api.Public(err).Code == errUnsigned.Code:
		s.warnings.Warn("Matrix pushes are being DROPPED: their autopush channel takes only pushes that are signed with its VAPID key")
		return matrix.DropUnsigned, nil
	case api.Public(err).Status() == http.StatusTooManyRequests:
		return matrix.DropLimit, err
	}
	return matrix.DropStore, err
}
