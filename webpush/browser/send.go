package browser

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/webpush"
)

const (
	maxPending = 4096 // messages, and dead subscriptions, that Run has not looked at yet

	// Apple asks that a signature be kept for an hour, and all refuse one for more than a day.
	signatureLasts = 12 * time.Hour
	maxSignatures  = 256

	// Edge's service refuses a TTL of 0, and Google keeps nothing for more than four weeks.
	shortestTTL, longestTTL = time.Minute, 28 * 24 * time.Hour
)

// A service has a lane and connections of its own, so that it holds up no other.
type service struct {
	webpush.Service
	lane       *upstream.Lane
	pool       *upstream.Pool
	signatures *recent.Map[origin.Origin, signature]
}

type signature struct {
	header string
	made   time.Time // by the wall clock, which is what the service goes by
}

func newService(allowed webpush.Service, q *upstream.Queue) *service {
	return &service{
		allowed, q.NewLane(upstream.PlatformBrowser, allowed.String()), q.Network.NewPool(),
		recent.New[origin.Origin, signature](signatureLasts, maxSignatures),
	}
}

// sign returns the Authorization header for one of the service's origins.
func (s *service) sign(settings *config.WebPush, o origin.Origin, now time.Time) (string, error) {
	if kept, _ := s.signatures.Get(o); !now.Before(kept.made) && now.Sub(kept.made) < signatureLasts/2 {
		return kept.header, nil
	}
	header, err := settings.Identity.Authorization(o, settings.Contact, now.Add(signatureLasts))
	if err == nil {
		s.signatures.Put(o, signature{header, now})
	}
	return header, err
}

func (r *Registry) serviceAt(o origin.Origin) *service {
	if i := slices.IndexFunc(r.services, func(s *service) bool { return s.Covers(o) }); i >= 0 {
		return r.services[i]
	}
	return nil
}

// Announce takes a committed message, never waits, and reports whether browsers
// will hear of it. Every push must show a notification, so a cleared or deleted
// message is left for the inbox, and one that is meant for an app is left out.
func (r *Registry) Announce(p *broker.Publication) bool {
	m := p.Message
	if r.Len() == 0 || m.Event != broker.EventMessage || p.Opaque || m.Push || !r.mirror.wants(m.Topic) {
		return false
	}
	select {
	case r.news <- m:
		return true
	default:
		r.counts.Count(upstream.Dropped)
		r.warnings.Warn("Notifications to browsers are being dropped: the queue is full")
		return false
	}
}

// Run turns messages into wakes and erases dead subscriptions, until ctx is done
// and no message is left.
func (r *Registry) Run(ctx context.Context) {
	for ctx.Err() == nil || len(r.news) > 0 {
		select {
		case m := <-r.news:
			tell := sync.OnceValue(func() notice { return noticeOf(r.options.BaseURL, m) })
			for _, e := range r.mirror.subscribers(m.Topic) {
				r.queue(e, tell, m.Topic)
			}
		case e := <-r.dead:
			r.warnIf(r.eraseDead(e))
		case <-ctx.Done():
		}
	}
}

// eraseDead erases a subscription, unless it was renewed since it was found dead.
func (r *Registry) eraseDead(e *entry) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	return r.table.Revise(func() []records.Change {
		if now := r.mirror.Get(e.key); now == nil || now.Updated.After(e.Updated) {
			return nil
		}
		return []records.Change{{Key: e.key}}
	})
}

// queue asks for a wake with a notice, which tells of the topics that are given.
func (r *Registry) queue(e *entry, tell func() notice, about ...topic.Name) {
	to := r.serviceAt(e.origin)
	if to == nil || !r.mayRead(e, about) {
		r.counts.Count(upstream.Suppressed)
		return
	}
	retire := func() {
		select {
		case r.dead <- e:
		default: // the lane remembers, and refuses the next wake
		}
	}
	err := to.lane.Add(upstream.Wake{To: e.Endpoint, Registered: e.Updated, Retired: retire, Send: func(ctx context.Context) upstream.Outcome {
		// A wake can wait for an hour, in which its subscription or the rules may change.
		if now := r.mirror.Get(e.key); now != nil && r.mayRead(now, about) {
			return r.send(ctx, to, now, tell())
		}
		return upstream.Outcome{Class: upstream.Suppressed}
	}})
	if err != nil {
		retire()
	}
}

func (r *Registry) mayRead(e *entry, topics []topic.Name) bool {
	rules := r.access.Snapshot()
	caller, ok := rules.Resume(e.User, e.Session)
	unwanted := func(name topic.Name) bool { return !slices.Contains(e.Topics, name) }
	return ok && rules.Allows(caller, acl.Read, topics...) && !slices.ContainsFunc(topics, unwanted)
}

func (r *Registry) send(ctx context.Context, to *service, e *entry, n notice) upstream.Outcome {
	recipient, err := webpush.ParseRecipient(e.P256DH, e.Auth)
	if err != nil {
		return upstream.Outcome{Class: upstream.Dead} // ntfy stores keys unchecked
	}
	request, err := r.request(ctx, to, e, recipient, n)
	if err != nil {
		return upstream.Outcome{Class: upstream.Bug, Reason: "the request could not be made"}
	}
	response, err := to.pool.RoundTrip(request)
	if err != nil {
		return upstream.Unanswered(err)
	}
	defer response.Body.Close()
	outcome := upstream.Answered(response, "")
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone {
		outcome.Class = upstream.Dead
	}
	return outcome
}

// request has the same headers for any notice, so that they show no priority or sequence.
func (r *Registry) request(ctx context.Context, to *service, e *entry, recipient webpush.Recipient, n notice) (*http.Request, error) {
	body, err := recipient.Encrypt(n)
	if err != nil {
		return nil, err
	}
	authorization, err := to.sign(&r.options.WebPush, e.origin, time.Now().Round(0))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.Endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	ttl := min(max(r.options.CacheDuration, shortestTTL), longestTTL)
	request.Header = http.Header{
		"Authorization": {authorization}, "Content-Encoding": {"aes128gcm"}, "Content-Type": {"application/octet-stream"},
		"Ttl": {strconv.Itoa(int(ttl.Seconds()))}, "Urgency": {"high"},
	}
	return request, nil
}
