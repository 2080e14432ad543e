package marmot

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tacet-push/tacet/internal/protocol/nostr"
)

const (
	// renewal is how long a relay can go unnoticed that has dropped a subscription without a word.
	renewal = 10 * time.Minute

	// A relay gets only so many signatures.
	loginBurst, loginEvery = 4, 10 * time.Second
)

// A request is something that a relay can refuse.
type request string

const (
	subscription request = "the subscription"
	login        request = "this key's login"
	inboxList    request = "the list of relays"
)

// An observer hears what becomes of a session.
type observer interface {
	began() // there is a subscription
	ended() // there is none any longer
	received(nostr.Event)
	refused(request, nostr.Refusal)
}

// A session keeps one key subscribed over one connection. All its fields belong
// to the goroutine in run.
type session struct {
	key        nostr.SecretKey
	advertised []string // the relays to publish; nil once the relay has them
	observer

	conn *nostr.Conn
	// A subscription is pending until EOSE, and what comes before that is backlog.
	// It then takes the place of the live one, so a renewal leaves no gap.
	pending, live   string
	timer           *time.Timer // for the answer if one is pending, or else for the next try
	waits           backOff
	logins          *rate.Limiter
	loginID, listID nostr.ID
	askedToLogIn    bool
}

// run returns why the connection ended.
func (s *session) run(ctx context.Context, dial nostr.Dialer, relay string) (err error) {
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if s.conn, err = nostr.Connect(ctx, dial, relay); err != nil {
		return err
	}
	defer s.conn.Close()
	defer s.setLive("")

	messages := make(chan nostr.Message) // with no queue, a flood waits in the relay's memory
	reading.Go(func() { end(s.read(ctx, messages)) })
	s.timer, s.logins = time.NewTimer(nostr.Patience), rate.NewLimiter(rate.Every(loginEvery), loginBurst)
	pings := time.Tick(nostr.Patience)
	for err = s.subscribe(); err == nil; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case m := <-messages:
			err = s.handle(m)
		case <-pings:
			err = s.conn.Ping()
		case <-s.timer.C:
			if s.pending != "" {
				return errors.New("it did not answer the subscription")
			}
			err = s.subscribe()
		}
	}
	return err
}

func (s *session) read(ctx context.Context, messages chan<- nostr.Message) error {
	for {
		m, err := s.conn.Read()
		if err != nil {
			return err
		}
		select {
		case messages <- m:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// subscribe also offers the list of relays, until the relay has taken it.
func (s *session) subscribe() error {
	if err := s.unsubscribe(s.pending); err != nil {
		return err
	}
	if s.advertised != nil {
		var err error
		if s.listID, err = s.conn.Advertise(s.key, s.advertised); err != nil {
			return err
		}
	}
	s.pending = rand.Text()
	s.timer.Reset(nostr.Patience)
	return s.conn.Subscribe(s.pending, s.key.Public(), time.Now().Add(-oldestWrap))
}

func (s *session) unsubscribe(id string) error {
	if id == "" {
		return nil
	}
	return s.conn.Unsubscribe(id)
}

func (s *session) setLive(id string) {
	if s.live == "" && id != "" {
		s.began()
	} else if s.live != "" && id == "" {
		s.ended()
	}
	s.live = id
}

func (s *session) handle(m nostr.Message) (err error) {
	switch {
	case m.Verb == nostr.VerbEvent && m.Subscription == s.live:
		s.received(m.Event)
	case m.Verb == nostr.VerbEOSE && m.Subscription == s.pending:
		err = s.unsubscribe(s.live)
		s.setLive(s.pending)
		s.pending = ""
		s.timer.Reset(renewal)
	case m.Verb == nostr.VerbClosed && (m.Subscription == s.pending || m.Subscription == s.live):
		s.closed(m)
	case m.Verb == nostr.VerbAuth && s.logins.Allow():
		s.loginID, err = s.conn.Authenticate(s.key, m.Challenge)
	case m.Verb == nostr.VerbOK && m.About == s.loginID:
		s.loginID = (nostr.ID{})
		if m.Accepted {
			return s.subscribe() // the relay may have refused, or withheld, what was asked before
		}
		s.refused(login, m.Refusal)
	case m.Verb == nostr.VerbOK && m.About == s.listID:
		s.listID = (nostr.ID{})
		if m.Accepted {
			s.advertised = nil
		} else if m.Refusal != nostr.AuthRequired {
			s.refused(inboxList, m.Refusal)
		}
	}
	return err
}

func (s *session) closed(m nostr.Message) {
	if m.Subscription == s.live {
		s.setLive("")
	} else {
		s.pending = ""
	}
	if s.pending == "" {
		s.timer.Reset(s.waits.next())
	}
	// The first demand for a login is part of an ordinary start.
	if m.Refusal != nostr.AuthRequired || s.askedToLogIn {
		s.refused(subscription, m.Refusal)
	}
	s.askedToLogIn = s.askedToLogIn || m.Refusal == nostr.AuthRequired
}
