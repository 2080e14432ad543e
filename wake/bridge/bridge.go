// Package bridge lets a broker wake a phone whose push token it never sees. The
// phone binds a gateway's capability to a topic, and the bridge triggers it after
// each message that the phone's WebSocket does not confirm.
//
// It is not meant for new use outside this module.
package bridge

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/upstream"
)

const (
	answerTime = 2 * time.Second // for a WebSocket to show that its phone is awake
	maxNotices = 1 << 14
	maxWaiting = 1 << 14
)

// Options are a bridge's settings.
type Options struct {
	Gateways  []config.WakeGateway
	Ownership bool // a push wakes only the owner of its endpoint
}

// Parts are what a bridge is built on.
type Parts struct {
	Options  *Options
	Config   *config.Config // read only if Options is nil
	Access   *acl.Manager
	Bindings records.Table
	Queue    *upstream.Queue // which must not be running yet
	Metrics  *metrics.Metrics
	Log      *slog.Logger
}

// A Bridge holds the bindings. It triggers nothing until Run is called.
type Bridge struct {
	access    *acl.Manager
	ownership bool
	table     records.Table
	gateways  map[string]gateway // by origin
	warnings  logging.Warnings

	changing  sync.Mutex // held from looking at the mirror to saving
	mirror    *mirror
	presences presences
	notices   chan notice
	waiting   chan wait // in the order of their deadlines
}

// A notice is a committed message, without its content.
type notice struct {
	tag   records.Key
	topic topic.Name
	seq   broker.Seq
	push  bool
	at    time.Time
}

// A wait is a trigger that is skipped if the device's WebSocket confirms the message in time.
type wait struct {
	binding  *binding
	presence *Presence
	seq      broker.Seq
	deadline time.Time
}

// New loads the bindings, and erases those that have lost their credential meanwhile.
func New(p Parts) (*Bridge, error) {
	if p.Options == nil {
		p.Options = &Options{p.Config.Wake.Gateways, p.Config.UnifiedPush.Ownership}
	}
	b := &Bridge{
		access: p.Access, ownership: p.Options.Ownership, table: p.Bindings,
		gateways: make(map[string]gateway), warnings: logging.Warnings{Log: p.Log.With("tag", "wake")},
		mirror: newMirror(), presences: presences{latest: make(map[records.Key]*Presence)},
	}
	if len(p.Options.Gateways) > 0 { // without gateways, the bridge only erases old bindings
		b.notices, b.waiting = make(chan notice, maxNotices), make(chan wait, maxWaiting)
	}
	for _, g := range p.Options.Gateways {
		b.gateways[g.Origin.String()] = gateway{g, p.Queue.Network, p.Queue.NewLane(upstream.PlatformGateway, g.Origin.String())}
	}
	if err := b.table.Follow(b.mirror.Apply); err != nil {
		return nil, err
	}
	p.Metrics.Gauge("tacet_wake_bindings", "Capabilities that are bound to topics.", b.mirror.Len)
	b.access.WatchChanges(b.sweepRevoked)
	return b, b.Sweep()
}

// Announce passes a publication on to Committed. A new unread count triggers nothing,
// since only the gateway can see whether a capability makes its phone ring.
func (b *Bridge) Announce(p *broker.Publication) bool {
	return len(b.gateways) > 0 && !p.CountOnly && b.Committed(p.Message)
}

// Committed takes a message from the broker's writer, and never waits. It reports
// whether the topic has a binding.
func (b *Bridge) Committed(m *broker.Message) bool {
	if b.mirror.Len() == 0 {
		return false
	}
	tag := b.tag(m.Topic)
	if !b.mirror.has(tag) {
		return false
	}
	select {
	case b.notices <- notice{tag, m.Topic, m.Seq, m.Push, time.Now()}:
	default:
		b.warnings.Warn("Wakes are being dropped: messages come faster than their bindings can be checked")
	}
	return true
}

// Run queues triggers until ctx is done, and then those that were still waiting for an answer.
func (b *Bridge) Run(ctx context.Context) {
	if len(b.gateways) == 0 {
		return
	}
	var settling sync.WaitGroup
	defer settling.Wait()
	defer close(b.waiting)
	settling.Go(func() { b.settle(ctx) })
	for {
		select {
		case n := <-b.notices:
			b.consider(n)
		case <-ctx.Done():
			for range len(b.notices) {
				b.consider(<-b.notices)
			}
			return
		}
	}
}

// consider checks access anew for each message: rules change, and only now is the topic's name known.
func (b *Bridge) consider(n notice) {
	snapshot := b.access.Snapshot()
	for _, bound := range b.mirror.of(n.tag) {
		caller, ok := bound.holder(snapshot)
		if !ok || !snapshot.Allows(caller, acl.Read, n.topic) || n.push && b.ownership && !b.access.Receives(caller, n.topic) {
			continue
		}
		if presence := b.presences.of(bound.key); presence != nil && len(b.waiting) < maxWaiting {
			b.waiting <- wait{bound, presence, n.seq, n.at.Add(answerTime)}
		} else {
			b.trigger(bound)
		}
	}
}

func (b *Bridge) settle(ctx context.Context) {
	for w := range b.waiting {
		select {
		case <-time.After(time.Until(w.deadline)):
		case <-ctx.Done():
		}
		if !w.presence.hasGot(w.seq) {
			b.trigger(w.binding)
		}
	}
}

// trigger queues a wake. A capability counts as one destination, however many topics it is bound to.
func (b *Bridge) trigger(bound *binding) {
	g, listed := b.gateways[bound.Gateway]
	if !listed {
		b.warnings.Warn("A device is NOT being woken: its gateway is no longer in wake-gateways", slog.String("origin", bound.Gateway))
		return
	}
	_ = g.lane.Add(upstream.Wake{To: string(bound.digest[:]), Window: g.Window, Send: func(ctx context.Context) upstream.Outcome { // Add fails only for a dead token, which a gateway never reports
		if !b.mirror.holds(bound.digest) {
			return upstream.Outcome{Class: upstream.Suppressed}
		}
		return g.send(ctx, bound.Capability)
	}})
}

// A digest stands for a capability in memory.
type digest [sha256.Size]byte
