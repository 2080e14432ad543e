package marmot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

const (
	firstWait, longestWait = time.Second, time.Minute
	probeTimeout           = 10 * time.Second
)

// A backOff spaces out tries, and starts afresh after one that lasted.
type backOff struct {
	ceiling time.Duration
	nextTry time.Time
}

func (b *backOff) next() time.Duration {
	if time.Since(b.nextTry) > longestWait {
		b.ceiling = 0
	}
	b.ceiling = min(max(2*b.ceiling, firstWait), longestWait)
	wait := b.ceiling/2 + rand.N(b.ceiling/2)
	b.nextTry = time.Now().Add(wait)
	return wait
}

// run connects again and again, until ctx is done.
func (in *inbox) run(ctx context.Context) {
	var waits backOff
	for {
		s := session{key: in.app.Key, advertised: in.settings.Relays, observer: in}
		err := s.run(ctx, in.settings.Dial, in.relay)
		if ctx.Err() != nil {
			return
		}
		in.warnings.Warn("A Marmot relay is out of reach, and its triggers are lost until it is back", slog.String("reason", describe(err)))
		select {
		case <-ctx.Done():
		case <-time.After(waits.next()):
		}
	}
}

// describe bounds an error's text, since net/http may quote what the relay sent.
func describe(err error) string { return fmt.Sprintf("%.200s", logging.Scrub(err)) }

func (in *inbox) received(wrap nostr.Event) { in.countTrigger(in.receive(wrap)) }

func (in *inbox) began() {
	in.listening.Add(1)
	in.log.Info("Listening for Marmot triggers")
}

func (in *inbox) ended() { in.listening.Add(-1) }

func (in *inbox) refused(what request, why nostr.Refusal) {
	in.warnings.Warn("A Marmot relay refused "+string(what), slog.String("reason", string(why)))
}

// A Probe is what came of trying one key on one relay.
type Probe struct {
	App, Relay string
	Fault      string // empty if the relay took the subscription
}

// Probe subscribes for each key on each relay. It publishes nothing and wakes nobody.
func (s *Server) Probe(ctx context.Context) []Probe {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, errors.New("it confirmed no subscription in time"))
	defer cancel()
	probes := make([]Probe, len(s.inboxes))
	var probing sync.WaitGroup
	for i, in := range s.inboxes {
		probing.Go(func() {
			ctx, end := context.WithCancelCause(ctx)
			defer end(nil)
			trial := session{key: in.app.Key, observer: prober{end}}
			end(trial.run(ctx, s.settings.Dial, in.relay))
			probes[i] = Probe{App: in.app.ID, Relay: in.relay}
			if err := context.Cause(ctx); !errors.Is(err, errSubscribed) {
				probes[i].Fault = describe(err)
			}
		})
	}
	probing.Wait()
	return probes
}

var errSubscribed = errors.New("subscribed")

// A prober ends a session as soon as its outcome is known.
type prober struct{ end context.CancelCauseFunc }

func (p prober) began()             { p.end(errSubscribed) }
func (prober) ended()               {}
func (prober) received(nostr.Event) {}
func (p prober) refused(what request, why nostr.Refusal) {
	p.end(fmt.Errorf("it refused %s: %w", what, why))
}
