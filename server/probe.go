package server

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

// A probe lets the doctor open streams through base-url, to see what a proxy
// does to them. It is their grant, and wants no message.
type probe struct {
	expires time.Time
	seen    admin.Sightings
}

func (*probe) Topics() string             { return admin.ProbeTopic }
func (*probe) Wants(*broker.Message) bool { return false }
func (p *probe) Holds() bool              { return time.Now().Before(p.expires) }
func (p *probe) Expires() time.Time       { return p.expires }

// probes are those that are open, by their secrets.
type probes struct {
	sync.Mutex
	open map[admin.Probe]*probe
}

// StartProbe hands out a probe, which lasts until EndProbe or for a minute.
func (s *Server) StartProbe() (admin.Probe, error) {
	s.probes.Lock()
	defer s.probes.Unlock()
	maps.DeleteFunc(s.probes.open, func(_ admin.Probe, p *probe) bool { return !p.Holds() })
	if len(s.probes.open) >= maxProbes {
		return "", fmt.Errorf("%d probes are open already", maxProbes)
	}
	secret := admin.Probe(rand.Text())
	s.probes.open[secret] = &probe{expires: time.Now().Add(probeLife)}
	return secret, nil
}

// EndProbe forgets a probe, and says what arrived for it.
func (s *Server) EndProbe(secret admin.Probe) (seen admin.Sightings) {
	s.probes.Lock()
	defer s.probes.Unlock()
	if p := s.probes.open[secret]; p != nil {
		seen = p.seen
	}
	delete(s.probes.open, secret)
	return seen
}

func (s *Server) probeRoutes() []api.Route {
	const path = "/" + admin.ProbeTopic
	return []api.Route{
		{Methods: api.Get, Path: path + "/json", Handle: s.answerProbe(stream.JSON), Public: true, Reach: config.ReachPushes},
		{Methods: api.Get, Path: path + "/ws", Handle: s.answerProbe(stream.WebSocket), Public: true, Reach: config.ReachPushes},
	}
}

// answerProbe serves a real stream of no topics, so that a proxy gets the very
// bytes that a phone's would bring. A hub of its own keeps it out of the totals.
func (s *Server) answerProbe(format stream.Format) api.Handler {
	return func(r *api.Request) error {
		p := s.admitProbe(r, format)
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

// admitProbe returns the request's probe, if that is still unused in this format.
func (s *Server) admitProbe(r *api.Request, format stream.Format) *probe {
	s.probes.Lock()
	defer s.probes.Unlock()
	p := s.probes.open[admin.Probe(r.QueryValue("probe"))]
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

func (s *Server) sight(r *api.Request) *admin.Sighting {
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
