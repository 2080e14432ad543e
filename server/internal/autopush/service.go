// Package autopush speaks Mozilla's push protocol to Sunup, Firefox and KUnifiedPush.
//
// A client holds one WebSocket, names itself with a uaid that the server made, and
// registers a channel for each app. A channel is an endpoint: its pushes are the messages
// of a topic, and reach the socket on the same streams as those of ntfy's protocol.
package autopush

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/origin"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/stream"
)

// Subprotocol is what Firefox offers in its handshake.
const Subprotocol = "push-notification"

// ErrGone means that a channel does not exist, or no longer.
var ErrGone = errors.New("the channel is gone")

// A SignatureError says why a push lacks the signature that its channel asks for.
type SignatureError struct{ error }

// Parts are what a Service is built on.
type Parts struct {
	Origins   func() []origin.Origin // of this server now; endpoints are under the first
	Endpoints topic.Patterns         // whoever may read these may have channels
	Table     records.Table          // its key for a topic's name is the topic's tag
	Access    *acl.Manager
	Budgets   *acl.Budgets
	Broker    *broker.Broker
	Tracer    *trace.Tracer
	Warnings  *logging.Warnings

	// Progress is told that a client has connected, has a channel, or has acknowledged a push.
	Progress func(acl.Caller, acl.Progress)
}

// A Service has the channels, and knows which clients are connected to this node.
type Service struct {
	Parts
	channels *channels
	verifier verifier
	samples  []topic.Name // an endpoint's name for each pattern
	renewed  topic.Day    // when Upkeep last did its daily work

	mu        sync.Mutex
	connected map[records.Key]*Session // by client
}

// Open reads the channels.
func Open(p Parts) (*Service, error) {
	channels, err := openChannels(p.Table, p.Access, p.Broker)
	if err != nil {
		return nil, fmt.Errorf("reading the autopush channels: %w", err)
	}
	s := &Service{Parts: p, channels: channels, verifier: newVerifier(), connected: make(map[records.Key]*Session)}
	for _, pattern := range p.Endpoints {
		s.samples = append(s.samples, pattern.Sample())
	}
	return s, nil
}

// Channels counts the channels.
func (s *Service) Channels() int64 { return s.channels.mirror.Len() }

// Owner returns whose channel this is. It is empty if there is none, or its client is anonymous.
func (s *Service) Owner(name topic.Name) string {
	if c := s.channels.mirror.Get(s.Table.Key(string(name))); c != nil && s.hasLogin(c) {
		return c.Owner.Name
	}
	return ""
}

// Owned returns the channels of each device and account.
func (s *Service) Owned() map[string][]topic.Tag {
	owned := make(map[string][]topic.Tag)
	for _, c := range s.channels.mirror.Where(s.hasLogin) {
		owned[c.Owner.Name] = append(owned[c.Owner.Name], topic.Tag(c.key))
	}
	return owned
}

func (s *Service) hasLogin(c *channel) bool {
	return c.Owner.Name != acl.Everyone && c.Owner.exists(s.Access.Snapshot())
}

// Refresh takes in the channels and accounts that other nodes have saved.
func (s *Service) Refresh() error { return s.channels.refresh() }

// URL returns a channel's endpoint.
func (s *Service) URL(name topic.Name) string { return s.Origins()[0].String() + "/" + string(name) }

// MaySend checks that a channel exists and, if it has a key, that a request is signed with it.
func (s *Service) MaySend(name topic.Name, h http.Header) error {
	c, err := s.channels.find(name)
	switch {
	case err != nil:
		return err
	case c == nil:
		return ErrGone
	case c.Signer == records.Key{}:
		return nil
	}
	signature, err := signatureOf(h)
	if err != nil {
		return SignatureError{err}
	}
	if signer := s.channels.signerKey(name, signature.key); signer != c.Signer {
		// The key may have been changed on another node a moment ago.
		if err := s.Refresh(); err != nil {
			return err
		}
		if now := s.channels.mirror.Get(c.key); now == nil || signer != now.Signer {
			return SignatureError{errOtherKey}
		}
	}
	if err := s.verifier.verify(signature, s.Origins(), time.Now()); err != nil {
		return SignatureError{err}
	}
	return nil
}

const longestCodingValue = 128 // a key takes 87

// Content returns a push's body, with what Firefox needs from the headers to decrypt it.
func Content(h http.Header, body []byte) (broker.Content, error) {
	content := broker.Opaque(body)
	switch coding := strings.ToLower(h.Get("Content-Encoding")); {
	case len(body) == 0, coding == "", coding == "aes128gcm":
		return content, nil
	case coding != "aesgcm":
		return content, errors.New("the Content-Encoding header is aes128gcm or aesgcm")
	}
	salt, size := parameter(h.Get("Encryption"), "salt"), parameter(h.Get("Encryption"), "rs")
	key := parameter(strings.Join(h.Values("Crypto-Key"), ","), "dh")
	if salt == "" || key == "" || max(len(salt), len(size), len(key)) > longestCodingValue {
		return content, errors.New("aesgcm needs salt= in the Encryption header, and dh= in Crypto-Key")
	}
	if size != "" {
		salt += ";rs=" + size
	}
	content.Coding = map[string]string{"encoding": "aesgcm", "encryption": "salt=" + salt, "crypto_key": "dh=" + key}
	return content, nil
}

// Upkeep erases dead channels and, once a day, renews those of the clients that stay connected.
func (s *Service) Upkeep(ctx context.Context, today topic.Day) error {
	if today != s.renewed {
		if err := s.renewConnected(ctx, today); err != nil {
			return err
		}
		s.renewed = today
	}
	return s.channels.sweep(ctx, today)
}

func (s *Service) renewConnected(ctx context.Context, today topic.Day) error {
	const perCommit = 256
	s.mu.Lock()
	connected := maps.Clone(s.connected)
	s.mu.Unlock()
	var names []topic.Name
	for _, session := range connected {
		names = append(names, session.topics()...)
	}
	for some := range slices.Chunk(names, perCommit) {
		if err := s.Broker.StillReading(ctx, some); err != nil {
			return err
		}
	}
	return s.channels.renew(today, slices.Collect(maps.Keys(connected))...)
}

// connect ends the client's earlier connection to this node, which has mostly died unnoticed.
func (s *Service) connect(session *Session, client records.Key, line stream.Line) {
	s.mu.Lock()
	earlier := s.connected[client]
	if session.ended {
		s.mu.Unlock()
		return
	}
	session.client, session.line, s.connected[client] = client, line, session
	s.mu.Unlock()
	if earlier != nil {
		earlier.line.Drop(stream.EndClient)
	}
}

func (s *Service) disconnect(session *Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session.ended = true
	if s.connected[session.client] == session {
		delete(s.connected, session.client)
	}
}
