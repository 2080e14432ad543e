// Package probe lets the doctor open streams through base-url, to see what a proxy
// does to them, and notes how their requests looked on arrival.
package probe

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/ipaddr"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/server/internal/api"
	"github.com/tacet-push/tacet/server/stream"
)

const (
	maxProbes = 16
	probeLife = time.Minute
)

// A probe is the stream.Grant of streams that carry no message.
type probe struct {
	expires time.Time
	seen    admin.Sightings
}

func (*probe) Topics() string             { return admin.ProbeTopic }
func (*probe) Wants(*broker.Message) bool { return false }
func (p *probe) Holds() bool              { return time.Now().Before(p.expires) }
func (p *probe) Expires() time.Time       { return p.expires }

// A Set is the probes that are open.
type Set struct {
	config *config.Config
	broker *broker.Broker

	mu   sync.Mutex
	open map[admin.Probe]*probe // by their secrets
}

// NewSet returns an empty one.
func NewSet(c *config.Config, b *broker.Broker) *Set {
	return &Set{config: c, broker: b, open: make(map[admin.Probe]*probe)}
}

// Start hands out a probe, which lasts until End or for a minute.
func (s *Set) Start() (admin.Probe, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.open, func(_ admin.Probe, p *probe) bool { return !p.Holds() })
	if len(s.open) >= maxProbes {
		return "", fmt.Errorf("%d probes are open already", maxProbes)
	}
	secret := admin.Probe(rand.Text())
	s.open[secret] = &probe{expires: time.Now().Add(probeLife)}
	return secret, nil
}

// End forgets a probe, and says what arrived for it.
func (s *Set) End(secret admin.Probe) (seen admin.Sightings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.open[secret]; p != nil {
		seen = p.seen
	}
	delete(s.open, secret)
	return seen
}

// Routes are where probes are answered.
func (s *Set) Routes() []api.Route {
	const path = "/" + admin.ProbeTopic
	return []api.Route{
		{Methods: api.Get, Path: path + "/json", Handle: s.answer(stream.JSON), Public: true, Reach: config.ReachPushes},
		{Methods: api.Get, Path: path + "/ws", Handle: s.answer(stream.WebSocket), Public: true, Reach: config.ReachPushes},
	}
}

// answer serves a real stream of no topics, so that a proxy gets the very
// bytes that a phone's would bring. A hub of its own keeps it out of the totals.
func (s *Set) answer(format stream.Format) api.Handler {
	return func(r *api.Request) error {
		p := s.admit(r, format)
		if p == nil {
			return api.ErrNotFound
		}
		ended := make(chan struct{})
		hub := stream.NewHub(s.broker, stream.Options[*probe]{
			Keepalive: probeLife, WebSocketKeepalive: probeLife,
			Ended: func(*probe, stream.End) { close(ended) },
		})
		defer hub.Close()
		if err := hub.Serve(r.Writer, r.Request, stream.Request[*probe]{Format: format, Grant: p}); err != nil {
			return err
		}
		<-ended
		return nil
	}
}

// admit returns the request's probe, if that is still unused in this format.
func (s *Set) admit(r *api.Request, format stream.Format) *probe {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.open[admin.Probe(r.QueryValue("probe"))]
	if p == nil || !p.Holds() {
		return nil
	}
	seen := &p.seen.JSON
	if format == stream.WebSocket {
		seen = &p.seen.WebSocket
	}
	if *seen != nil {
		return nil
	}
	*seen = s.sight(r)
	return p
}

func (s *Set) sight(r *api.Request) *admin.Sighting {
	proxy, networks := s.config.Proxy, s.config.Private.Networks
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return &admin.Sighting{
		Peer:        peer,
		Forwarded:   api.ForwardedAddress(r.Header, config.Proxy{Header: proxy.Header}),
		BehindProxy: proxy.Behind,
		Trusted:     len(networks) == 0 || !peer.IsValid() || proxy.Trusted.Contains(ipaddr.Plain(peer.Addr())),
		Inside:      len(networks) > 0 && r.Reach == config.ReachAll,
	}
}
