package autopush

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/limit/ratelimit"
	"github.com/tacet-push/tacet/internal/observe/trace"
	"github.com/tacet-push/tacet/internal/parse/lenient"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/server/stream"
)

// Sunup answers an answer to its ping, so one that follows this soon gets none.
const pingPause = 3 * time.Second

// messageRate lets a client register all its channels at once. Answers to pushes are free.
var messageRate = ratelimit.Rate{Burst: 2 * maxPerClient, Replenish: 100 * time.Millisecond}

var (
	errOrder     = errors.New("hello must come first, and once")
	errForbidden = errors.New("the client may not have channels")
	errKey       = errors.New("the key is no P-256 point")
)

// A Session is one connection. It is a stream.Dialogue.
type Session struct {
	service    *Service
	visitor    acl.Visitor
	wrongToken bool
	allowed    bool // to have channels

	// These belong to Hear.
	uaid     string // empty until hello
	messages *rate.Limiter
	lastPing time.Time

	// These need the service's lock.
	client records.Key
	line   stream.Line
	ended  bool

	mu          sync.Mutex
	followed    []followed
	freeAnswers int
}

// A followed channel is one whose pushes the session delivers.
type followed struct {
	id    string
	topic topic.Name
}

// NewSession also serves a client that may not have channels, because none copes with being
// turned away. Such a client is greeted, and each of its registrations is refused.
func (s *Service) NewSession(v acl.Visitor, wrongToken bool) *Session {
	session := &Session{service: s, visitor: v, wrongToken: wrongToken, messages: messageRate.New()}
	session.allowed = session.mayRead()
	return session
}

func (s *Session) mayRead() bool {
	rules := s.service.Access.Snapshot()
	return !s.wrongToken && slices.ContainsFunc(s.service.samples, func(name topic.Name) bool { return rules.Allows(s.visitor.Caller, acl.Read, name) })
}

// Allowed reports whether the client may have channels.
func (s *Session) Allowed() bool { return s.allowed }

// Holds is also false once a client has gained access, so that it connects again.
func (s *Session) Holds() bool { return s.mayRead() == s.allowed }

// Ended must be called when the stream has ended.
func (s *Session) Ended(why stream.End) {
	s.service.disconnect(s)
	s.trace("a stream ended (" + string(why) + "), of ")
}

func (s *Session) trace(what string) {
	if s.service.Tracer.Active() {
		for _, name := range s.topics() {
			s.note(name, what)
		}
	}
}

func (s *Session) note(name topic.Name, what string) {
	s.service.Tracer.Note(name, trace.Reader, what+s.visitor.Owner())
}

func (s *Session) topics() []topic.Name {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := make([]topic.Name, len(s.followed))
	for i, f := range s.followed {
		names[i] = f.topic
	}
	return names
}

func (s *Session) find(match func(followed) bool) (_ followed, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.followed, match); i >= 0 {
		return s.followed[i], true
	}
	return followed{}, false
}

// AppendMessage leaves out the push of a channel that has just been unregistered.
func (s *Session) AppendMessage(b []byte, m *broker.Message) []byte {
	channel, found := s.find(func(f followed) bool { return f.topic == m.Topic })
	if !found {
		return b
	}
	s.mu.Lock()
	s.freeAnswers += 2 // an ack and a nack
	s.mu.Unlock()
	return appendNotification(b, channel.id, m)
}

// Hear keeps the acks that came before a bad message.
func (s *Session) Hear(ctx context.Context, line stream.Line, messages [][]byte) (end stream.End) {
	var acks []broker.Reference
	for _, text := range messages {
		r, err := parseRequest(text)
		if err != nil || !s.pay(r) {
			end = stream.EndProtocol
			break
		}
		if err := s.handle(ctx, line, r); err != nil {
			end = s.endAfter(err)
			break
		}
		acks = append(acks, s.acksIn(r)...)
	}
	s.acknowledge(ctx, acks)
	return end
}

// acksIn leaves out what names no channel of this client's, or is no message's ID.
func (s *Session) acksIn(r request) (acks []broker.Reference) {
	if r.Type != typeAck {
		return nil
	}
	for _, u := range r.Updates {
		channel, found := s.find(func(f followed) bool { return f.id == string(u.ChannelID) })
		if id, valid := broker.ParseID(string(u.Version)); found && valid {
			acks = append(acks, broker.Reference{Topic: channel.topic, ID: id})
		}
	}
	return acks
}

// acknowledge erases pushes in one commit. If that fails, they come again.
func (s *Session) acknowledge(ctx context.Context, acks []broker.Reference) {
	if len(acks) == 0 || s.service.Broker.Remove(ctx, acks...) != nil {
		return
	}
	if s.service.Tracer.Active() {
		for _, ack := range acks {
			s.note(ack.Topic, string(ack.ID)+" was acknowledged by ")
		}
	}
	s.service.Progress(s.visitor.Caller, acl.Progress{Arrived: true})
}

// endAfter has a client try again after a fault of the store's. Any answer would be final.
func (s *Session) endAfter(err error) stream.End {
	if errors.Is(err, errOrder) {
		return stream.EndProtocol
	}
	if !errors.Is(err, context.Canceled) {
		s.service.Warnings.Warn("An autopush client was disconnected, and will try again", slog.Any("error", err))
	}
	return stream.EndStore
}

func (s *Session) pay(r request) bool {
	cost := 1
	if r.Type == typeAck || r.Type == typeNack {
		cost = max(1, len(r.Updates))
		s.mu.Lock()
		free := min(cost, s.freeAnswers)
		s.freeAnswers -= free
		s.mu.Unlock()
		cost -= free
	}
	return s.messages.AllowN(time.Now(), cost)
}

func (s *Session) handle(ctx context.Context, line stream.Line, r request) error {
	if (r.Type == typeHello) != (s.uaid == "") {
		return errOrder
	}
	switch r.Type {
	case typeHello:
		return s.hello(ctx, line, string(r.UAID))
	case typeRegister:
		return s.register(ctx, line, r)
	case typeUnregister:
		return s.unregister(ctx, line, r.ChannelID)
	case typePing:
		if time.Since(s.lastPing) >= pingPause {
			s.lastPing = time.Now()
			line.Say([]byte("{}"))
		}
	default: // acks are gathered by Hear, a nack follows an ack, and there are no broadcasts
	}
	return nil
}

func (s *Session) owner() owner { return ownerOf(s.visitor.Caller, s.service.Access.Snapshot()) }

func (s *Session) clientKey() records.Key { return s.service.channels.clientKey(s.owner(), s.uaid) }

// hello keeps a uaid that has channels of this owner. Any other is replaced, which
// makes the client give up its endpoints, so other nodes are asked first.
func (s *Session) hello(ctx context.Context, line stream.Line, uaid string) error {
	channels := s.service.channels
	if err := channels.refresh(); err != nil {
		return err
	}
	s.uaid = uaid
	if s.wrongToken || len(channels.of(s.clientKey())) == 0 {
		var random [16]byte
		_, _ = rand.Read(random[:])
		s.uaid = hex.EncodeToString(random[:])
	}
	line.Say(encode(helloReply{Type: typeHello, UAID: s.uaid, Status: http.StatusOK, UseWebPush: true}))
	if !s.allowed {
		s.service.Warnings.Warn("An autopush client gets no pushes: the token in its URL is missing, wrong or revoked, or may not read endpoints")
		return nil
	}
	s.service.connect(s, s.clientKey(), line)
	s.list()
	s.trace("a read began, by ")
	if err := s.follow(ctx, line, broker.SinceAll); err != nil {
		return err
	}
	_ = channels.renew(topic.DayOf(time.Now()), s.clientKey()) // there are months left to try again
	return nil
}

// list reads which channels the client has now.
func (s *Session) list() {
	var now []followed
	for _, c := range s.service.channels.of(s.clientKey()) {
		now = append(now, followed{c.ID, c.topic(s.uaid)})
	}
	s.mu.Lock()
	s.followed = now
	s.mu.Unlock()
}

// follow has the stream deliver the listed channels.
func (s *Session) follow(ctx context.Context, line stream.Line, since broker.Since) error {
	names := s.topics()
	s.service.Progress(s.visitor.Caller, acl.Progress{Connected: true, Registered: len(names) > 0})
	if len(names) == 0 {
		return nil
	}
	return line.Follow(ctx, broker.Query{Topics: names, Endpoints: names, Since: since, Partial: true})
}

// register gives a channel that exists the same URL, with the new key.
func (s *Session) register(ctx context.Context, line stream.Line, r request) error {
	reply := registerReply{unregisterReply: unregisterReply{typeRegister, r.ChannelID, http.StatusOK}}
	err := s.save(r)
	_, limited := errors.AsType[*acl.LimitError](err)
	switch {
	case errors.Is(err, errForbidden):
		reply.Status = http.StatusUnauthorized
	case errors.Is(err, errKey):
		reply.Status = http.StatusBadRequest
	case limited, errors.Is(err, errTooMany):
		reply.Status = http.StatusTooManyRequests
		s.service.Warnings.Warn("An autopush client was refused a channel", slog.Any("error", err))
	case err != nil:
		return err
	default:
		s.list()
		if err := s.follow(ctx, line, broker.Since{}); err != nil {
			return err
		}
	}
	if c := s.service.channels.withID(s.clientKey(), r.ChannelID); c != nil {
		reply.Endpoint = s.service.URL(c.topic(s.uaid))
	}
	line.Say(encode(reply))
	if reply.Endpoint == "" { // Sunup ignores the status, and only this makes it forget the channel
		line.Say(encode(unregisterReply{typeUnregister, r.ChannelID, http.StatusOK}))
	}
	return nil
}

func (s *Session) save(r request) error {
	if !s.allowed || !s.mayRead() {
		return errForbidden
	}
	var key []byte
	if r.Key != "" {
		key = lenient.Base64(r.Key)
		if _, err := parseKey(key); err != nil {
			return errKey
		}
	}
	channels := s.service.channels
	old := channels.withID(s.clientKey(), r.ChannelID)
	c := channels.draft(s.owner(), s.uaid, r.ChannelID)
	if old != nil {
		*c = *old
	} else if !s.visitor.LoggedIn() {
		c.Address = s.visitor.Sender()
	}
	c.Signer, c.LastUse = channels.signerKey(c.topic(s.uaid), key), topic.DayOf(time.Now())
	if old != nil && old.Signer == c.Signer {
		return nil
	}
	if err := s.service.Budgets.ReadEndpoints(s.visitor, 1); err != nil {
		return err
	}
	if err := channels.save(c); err != nil {
		return err
	}
	s.note(c.topic(s.uaid), "a channel was registered by ")
	return nil
}

func (s *Session) unregister(ctx context.Context, line stream.Line, id string) error {
	if c := s.service.channels.withID(s.clientKey(), id); c != nil {
		s.note(c.topic(s.uaid), "a channel is being given up by ") // afterwards no trace knows whose it was
		if err := s.service.channels.remove(ctx, c); err != nil {
			return err
		}
	}
	s.mu.Lock()
	s.followed = slices.DeleteFunc(s.followed, func(f followed) bool { return f.id == id })
	s.mu.Unlock()
	line.Say(encode(unregisterReply{typeUnregister, id, http.StatusOK}))
	return nil
}
