// Package server is tacet's HTTP side: its routes and the ntfy API.
//
// It is not meant for new use outside this module.
package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/certificate"
	"github.com/tacet-push/tacet/internal/limit/ban"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/limit/turns"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/matrix"
	"github.com/tacet-push/tacet/server/internal/account"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/internal/health"
	"github.com/tacet-push/tacet/server/internal/invite"
	"github.com/tacet-push/tacet/server/internal/mailout"
	"github.com/tacet-push/tacet/server/internal/probe"
	"github.com/tacet-push/tacet/server/internal/wakeup"
	"github.com/tacet-push/tacet/server/stream"
	"github.com/tacet-push/tacet/upstream"
	"github.com/tacet-push/tacet/wake/bridge"
	"github.com/tacet-push/tacet/webpush/browser"
)

// Parts are what a server is built on.
type Parts struct {
	Config  *config.Config
	Broker  *broker.Broker
	Access  *acl.Manager
	Uploads upload.Store // nil without attachment-cache-dir
	Mailer  Mailer       // nil without smtp-sender-addr
	Wakers  upstream.Senders
	Bridge  *bridge.Bridge // nil without auth-file
	Metrics *metrics.Metrics
	Tracer  *trace.Tracer // nil if no other part adds to the traces
	Log     *slog.Logger

	Browsers    *browser.Registry  // nil unless they are notified
	Certificate certificate.Source // for listen-https; nil for cert-file and key-file

	// PhoneProfile returns the WireGuard file of an invited phone, with the private key left empty.
	PhoneProfile func(address netip.Addr) string
}

// A Mailer sends mail in the background.
type Mailer = mailout.Mailer

// A Server answers requests.
type Server struct {
	config  *config.Config // as at the start; Config has what a reload can change
	current atomic.Pointer[config.Config]
	broker  *broker.Broker
	access  *acl.Manager
	uploads upload.Store
	outbox  *mailout.Outbox
	wakers  upstream.Senders
	bridge  *bridge.Bridge
	metrics *metrics.Metrics
	log     *slog.Logger
	secure  certificate.Source

	accounts    *account.Handlers
	autopush    autopushHandlers
	invitations *invite.Handlers
	budgets     *acl.Budgets
	streams     *stream.Hub[*reader]
	gateway     atomic.Pointer[matrix.Gateway]
	routes      api.Table
	bans        *ban.Feed
	refusals    *ratelimit.Table // by network
	warnings    logging.Warnings
	history     history
	probes      *probe.Set
	renders     *turns.Queue[acl.Payer]
	tracer      *trace.Tracer
	health      *health.Book // nil without accounts

	phase   atomic.Int32
	renewed topic.Day // when Upkeep last did its daily work
}

// New returns a server, which must be closed. Its broker must not be running yet.
func New(p Parts) *Server {
	s := &Server{
		config: p.Config, broker: p.Broker, access: p.Access, metrics: p.Metrics, log: p.Log,
		uploads: p.Uploads, wakers: p.Wakers, bridge: p.Bridge, secure: p.Certificate,
		budgets:  acl.NewBudgets(p.Config.Limits),
		probes:   probe.NewSet(p.Config, p.Broker),
		renders:  turns.NewQueue[acl.Payer](maxRenders, maxQueuedRenders),
		refusals: ratelimit.NewTable(promptRefusals),
		bans:     ban.New(p.Config.Ban),
		tracer:   cmp.Or(p.Tracer, new(trace.Tracer)),
		warnings: logging.Warnings{Log: p.Log},
	}
	s.streams = stream.NewHub(s.broker, stream.Options[*reader]{
		Keepalive:          s.config.KeepaliveInterval,
		WebSocketKeepalive: s.config.WebSocketKeepaliveInterval,
		Ended:              (*reader).ended,
		Accounts:           func(rd *reader) []string { return rd.caller.Accounts() },
		Receives:           (*reader).receives,
		Asks:               (*reader).isTest,
		Answered:           (*reader).answered,
	})
	s.autopush.server = s
	s.Reload(s.config)
	s.history.add(sample{time.Now(), s.broker.Published()})
	s.outbox = &mailout.Outbox{Mailer: p.Mailer, Config: s.config, Budgets: s.budgets}
	s.accounts = &account.Handlers{
		Config: s.config, Access: s.access, Budgets: s.budgets, Broker: s.broker,
		Uploads: s.uploads, Outbox: s.outbox, EraseTopics: s.eraseTopics,
	}
	s.invitations = &invite.Handlers{Config: s.config, Access: s.access.As(acl.Actor{Door: audit.Invitation}), Profile: p.PhoneProfile, Publish: s.publishAs}
	s.routes = s.table(&wakeup.Handlers{Config: s.config, Access: s.access, Budgets: s.budgets, Bridge: p.Bridge, Browsers: p.Browsers})
	s.access.WatchChanges(s.reviewStreams)
	s.access.EraseWith(s.eraseRemains)
	s.addGauges()
	return s
}

// Reload takes new limits and aliases. Streams stay open.
func (s *Server) Reload(c *config.Config) {
	s.current.Store(c)
	s.gateway.Store(newGateway(c))
	s.budgets.SetLimits(c.Limits)
}

// Close drops the open streams.
func (s *Server) Close() { s.streams.Close() }

// Streams returns the number of open streams.
func (s *Server) Streams() int { return s.streams.Len() }

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, hr *http.Request) {
	w.Header()["Access-Control-Allow-Origin"] = anyOrigin
	r := &api.Request{Request: hr, Writer: w}
	route := findRoute(s.routes, r)
	code := codeSuccess
	if err := s.serve(route, r); err != nil {
		code = s.refuse(r, err)
		s.traceRefusal(r, route, err)
		s.countTowardsBan(r.Address, err)
		if route.Devices && r.TopicList != "" {
			readRefused(s.health, r, err)
		}
	}
	method := knownMethod(r.Method)
	s.metrics.Request(method, code)
	if s.log.Enabled(r.Context(), logging.LevelTrace) {
		s.log.Log(r.Context(), logging.LevelTrace, "Request", "tag", "http", "method", method, "route", route.Path, "code", code)
	}
}

var anyOrigin = []string{"*"}

func (s *Server) serve(route *api.Route, r *api.Request) error {
	s.locate(r)
	if err := s.enter(route, r); err != nil {
		return err
	}
	return route.Handle(r)
}

// knownMethod keeps a client's own words out of logs and metrics.
func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodPatch, http.MethodHead, http.MethodOptions:
		return method
	}
	return "OTHER"
}

func (s *Server) addGauges() {
	s.metrics.Gauge("ntfy_subscribers_total", "Open streams.", func() int64 { return int64(s.streams.Len()) })
	s.metrics.Gauge("ntfy_users_total", "Users, with the anonymous one.", func() int64 { return int64(len(s.access.Snapshot().Users())) })
	s.metrics.Gauge("ntfy_visitors_total", "Visitors that have spent some of their request budget.", func() int64 {
		visitors, _ := s.budgets.Tracked()
		return int64(visitors)
	})
	s.metrics.Gauge("ntfy_topics_total", "Ordinary topics in use.", func() int64 {
		_, topics := s.budgets.Tracked()
		return int64(topics)
	})
	s.metrics.Gauge("tacet_cache_limit_bytes", "The value of cache-size-limit.", func() int64 { return s.config.CacheSizeLimit })
	s.metrics.Gauge("tacet_commit_queue_length", "Requests waiting for the next commit.", func() int64 { return int64(s.broker.Waiting()) })
}
