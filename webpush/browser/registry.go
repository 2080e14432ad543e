// Package browser keeps the subscriptions of browsers, and notifies them through
// their vendors' push services.
//
// It is not meant for new use outside this module.
package browser

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/origin"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/webpush"
)

const (
	maxSubscriptions = 50_000
	maxAnonymous     = 10_000
	maxPerUser       = 100

	// No address is stored, so anonymous subscriptions are counted as they are made.
	maxPerNetwork = 10
	networkMemory = 24 * time.Hour
)

// Why a subscription is refused.
var (
	ErrService  = errors.New("the endpoint is not at one of web-push-hosts")
	ErrNotOwner = errors.New("the subscription is another's")
	ErrTooMany  = errors.New("too many browsers are subscribed")
)

// Options are a Registry's settings.
type Options struct {
	config.WebPush
	BaseURL       origin.Origin
	CacheDuration time.Duration // a push service keeps a notification as long as the store keeps its message
}

// Parts are what a Registry is built on.
type Parts struct {
	Options *Options
	Config  *config.Config // read only if Options is nil
	Table   records.Table
	Access  *acl.Manager
	Queue   *upstream.Queue // not running yet
	Metrics *metrics.Metrics
	Log     *slog.Logger
}

// A Registry holds the subscriptions. It sends nothing until Run is called.
type Registry struct {
	options  Options
	table    records.Table
	access   *acl.Manager
	counts   upstream.Counts
	warnings logging.Warnings

	mirror   *mirror
	changing sync.Mutex // held from a look at the mirror to the change that depends on it
	recently *recent.Map[acl.Network, int]

	services []*service
	news     chan *broker.Message
	dead     chan *entry
}

// Open reads the table, and adds a lane to the queue for each push service.
func Open(p Parts) (*Registry, error) {
	if p.Options == nil {
		p.Options = &Options{p.Config.WebPush, p.Config.BaseURL, p.Config.CacheDuration}
	}
	r := &Registry{
		mirror:  newMirror(),
		options: *p.Options, table: p.Table, access: p.Access,
		counts: p.Queue.Counts(upstream.PlatformBrowser), warnings: logging.Warnings{Log: p.Log.With("tag", "webpush")},
		recently: recent.New[acl.Network, int](networkMemory, maxAnonymous),
		news:     make(chan *broker.Message, maxPending), dead: make(chan *entry, maxPending),
	}
	for _, allowed := range p.Options.Services {
		r.services = append(r.services, newService(allowed, p.Queue))
	}
	if err := r.table.Follow(r.mirror.Apply); err != nil {
		return nil, fmt.Errorf("reading the browsers' subscriptions: %w", err)
	}
	p.Metrics.Gauge("tacet_browser_subscriptions", "Browsers that are notified by Web Push.", r.Len)
	r.access.WatchChanges(func(c *acl.Change) {
		if revoked := c.Revoked(); len(revoked) > 0 {
			r.warnIf(r.eraseAmong(func() []*entry { return r.mirror.madeBy(revoked) }, r.isOrphan))
		}
	})
	return r, r.erase(r.isOrphan)
}

// Len returns the number of subscriptions.
func (r *Registry) Len() int64 { return r.mirror.Len() }

// Subscribe stores the endpoint, keys and topics of s, in place of what that
// endpoint had. It lasts no longer than the caller's login.
func (r *Registry) Subscribe(c acl.Caller, from acl.Network, s webpush.Subscription) error {
	if r.serviceAt(webpush.OriginOf(s.Endpoint)) == nil {
		return ErrService
	}
	if _, err := webpush.ParseRecipient(s.P256DH, s.Auth); err != nil {
		return err
	}
	s.User, s.Session, s.Updated, s.Warned = userOf(c), r.access.Snapshot().Session(c), time.Now(), time.Time{}
	key := r.table.Key(s.Endpoint)
	if err := r.table.Refresh(); err != nil {
		return err
	}

	r.changing.Lock()
	defer r.changing.Unlock()
	old := r.mirror.Get(key)
	if old != nil && !old.belongsTo(c, s.Auth) {
		return ErrNotOwner
	}
	if (old == nil || old.User != s.User) && !r.admit(s.User, from) {
		return ErrTooMany
	}
	return r.table.Save(change(key, s))
}

func (r *Registry) admit(user string, from acl.Network) bool {
	if r.Len() >= maxSubscriptions {
		return false
	}
	if user != "" {
		return r.mirror.countOf(user) < maxPerUser
	}
	made, _ := r.recently.Get(from)
	if made >= maxPerNetwork || r.mirror.countOf("") >= maxAnonymous {
		return false
	}
	r.recently.Put(from, made+1)
	return true
}

// Unsubscribe erases an endpoint's subscription, if it has one. The auth secret
// may be empty where the caller is its user.
func (r *Registry) Unsubscribe(c acl.Caller, endpoint, auth string) error {
	if err := r.table.Refresh(); err != nil {
		return err
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	switch e := r.mirror.Get(r.table.Key(endpoint)); {
	case e == nil:
		return nil
	case !e.belongsTo(c, auth):
		return ErrNotOwner
	default:
		return r.table.Save(records.Change{Key: e.key})
	}
}

// belongsTo is true for the subscription's user, and for the browser itself,
// which alone knows the secret. The push service knows only the endpoint.
func (e *entry) belongsTo(c acl.Caller, auth string) bool {
	return e.User != "" && e.User == c.Name() && !c.Limited() || subtle.ConstantTimeCompare([]byte(auth), []byte(e.Auth)) == 1
}

// Upkeep erases the subscriptions that have run out, and warns those that soon will.
func (r *Registry) Upkeep(now time.Time) error {
	if err := r.erase(func(e *entry) bool { return now.Sub(e.Updated) >= r.options.Expiry || r.isOrphan(e) }); err != nil {
		return err
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	var due []records.Change
	err := r.table.Revise(func() []records.Change {
		for _, e := range r.mirror.All() {
			if e.Warned.IsZero() && now.Sub(e.Updated) >= r.options.Warning {
				warned := e.Subscription
				warned.Warned = now
				due = append(due, change(e.key, warned))
			}
		}
		return due
	})
	// Only a warning that was stored is sent, or each upkeep and each node would repeat it.
	for _, c := range due {
		if e := r.mirror.Get(c.Key); e != nil && e.Warned.Equal(now) {
			r.queue(e, func() notice { return expiring })
		}
	}
	return err
}

func (r *Registry) isOrphan(e *entry) bool {
	_, ok := r.access.Snapshot().Resume(e.User, e.Session)
	return !ok
}

func (r *Registry) erase(unwanted func(*entry) bool) error {
	return r.eraseAmong(r.mirror.All, unwanted)
}

func (r *Registry) eraseAmong(candidates func() []*entry, unwanted func(*entry) bool) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	return r.table.Revise(func() (changes []records.Change) {
		for _, e := range candidates() {
			if unwanted(e) {
				changes = append(changes, records.Change{Key: e.key})
			}
		}
		return changes
	})
}

func (r *Registry) warnIf(err error) {
	if err != nil {
		r.warnings.Warn("A browser's subscription could not be erased yet; nothing is sent to it", slog.Any("error", err))
	}
}

func change(key records.Key, s webpush.Subscription) records.Change {
	value, _ := json.Marshal(s) // strings and present times always encode
	return records.Change{Key: key, Value: value}
}

func userOf(c acl.Caller) string {
	if !c.LoggedIn() {
		return ""
	}
	return c.Name()
}
