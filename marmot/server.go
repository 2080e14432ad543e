// Package marmot is the notification server of Marmot (MIP-05), the MLS
// messaging protocol on Nostr. It takes gift-wrapped triggers from relays, opens
// the device tokens in them, and has those devices woken.
//
// It has no listener and writes no file. All that it remembers is a keyed hash
// of each trigger, for a quarter of an hour.
//
// It is not meant for new use outside this module.
package marmot

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/limit/recent"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
	"github.com/tacet-push/tacet/marmot/internal/wire"
)

// A Waker queues wakes for one app's devices. It never waits, and limits how
// often one device is woken.
type Waker interface {
	WakeMarmotAPNs(token []byte) error
	WakeMarmotFCM(token string) error
}

// An App is a key, and the app whose devices seal their tokens to it.
type App struct {
	ID    string
	Key   nostr.SecretKey
	Waker Waker
}

// Settings say whom a server serves, and where.
type Settings struct {
	Apps     []App
	Relays   []string
	Dialects []wire.Dialect
	Dial     nostr.Dialer

	Work ratelimit.Rate // operations on the curve, by one key for one relay
}

// A Server listens for each of its keys on each of its relays.
type Server struct {
	settings     Settings
	countTrigger func(triggerResult)
	countChunk   func(chunkResult)
	inboxes      []*inbox

	secret    []byte
	seen      *recent.Map[digest, struct{}]
	listening atomic.Int64
}

// An inbox is one key on one relay. It has a connection and a budget of its own,
// so that a bad relay costs the others nothing.
type inbox struct {
	*Server
	app      App
	relay    string
	budget   *rate.Limiter
	log      *slog.Logger
	warnings logging.Warnings
}

// New returns a server that has not connected yet.
func New(settings Settings, m *metrics.Metrics, log *slog.Logger) *Server {
	s := &Server{
		settings:     settings,
		countTrigger: metrics.CounterBy[triggerResult](m, "result", "tacet_marmot_triggers_total", "Events from Marmot relays, by what became of them."),
		countChunk:   metrics.CounterBy[chunkResult](m, "result", "tacet_marmot_chunks_total", "Chunks of accepted Marmot triggers, by what became of them."),
		secret:       []byte(rand.Text()), seen: recent.New[digest, struct{}](remembered, mostRemembered),
	}
	m.Gauge("tacet_marmot_subscriptions", "Pairs of a Marmot key and a relay that are being listened on.", s.listening.Load)
	for _, app := range settings.Apps {
		for _, relay := range settings.Relays {
			log := log.With("tag", "marmot", "app", app.ID, "relay", relay)
			s.inboxes = append(s.inboxes, &inbox{
				Server: s, app: app, relay: relay, budget: settings.Work.New(),
				log: log, warnings: logging.Warnings{Log: log},
			})
		}
	}
	return s
}

// Run serves until ctx is done.
func (s *Server) Run(ctx context.Context) {
	var inboxes sync.WaitGroup
	for _, in := range s.inboxes {
		inboxes.Go(func() { in.run(ctx) })
	}
	inboxes.Wait()
}
