package stream

import (
	"context"
	"net/http"
	"time"

	"github.com/tacet-push/tacet/broker"
)

const (
	maxClientMessage = 16 << 10
	maxTurns         = 1024 // that wait for a client which does not read
	openingTime      = 10 * time.Second
)

// A Dialogue is a WebSocket protocol in which the client speaks first, and says what it wants.
type Dialogue interface {
	// Hear takes the text messages that came in one read, and returns why the stream must
	// end, if it must. It may wait, while the stream goes on sending. Calls do not overlap.
	Hear(_ context.Context, _ Line, messages [][]byte) End
	// AppendMessage appends the text that delivers a message, or nothing.
	AppendMessage([]byte, *broker.Message) []byte
}

// A Line is a dialogue's hold on its stream. The client gets things in the order of the calls.
type Line interface {
	// Say sends a text message.
	Say(text []byte)
	// Follow replaces the stream's query. The topics that both have lose and repeat no live message.
	Follow(context.Context, broker.Query) error
	// Drop ends the stream.
	Drop(End)
}

// talk is what a stream needs for a dialogue.
type talk struct {
	Dialogue

	// These need the stream's lock.
	turns   []turn
	latest  *broker.Subscription // the only one that is open, which the pump may not have yet
	opening *time.Timer          // nil once the client has spoken
}

// A turn is a text to send, or else a subscription to change to.
type turn struct {
	text         []byte
	subscription *broker.Subscription
	replay       broker.Replay
}

// Converse is Serve for a dialogue. The stream has no topics until the dialogue gives it some.
func (h *Hub[G]) Converse(w http.ResponseWriter, r *http.Request, grant G, d Dialogue) (err error) {
	s := &stream[G]{hub: h, grant: grant, talk: &talk{Dialogue: d}, decoder: decoder{readsText: true}, maxSilence: maxSilenceOf(r), pumping: true}
	if s.wire, err = takeOver(w, r, WebSocket); err != nil {
		return err
	}
	if !h.add(s) {
		s.end(EndShutdown)
		return nil
	}
	defer h.running.Done()
	s.mu.Lock()
	s.talk.opening = time.AfterFunc(openingTime, func() { s.end(EndProtocol) })
	s.mu.Unlock()
	s.putOffKeepalive(time.Now())
	s.watch()
	s.pump()
	return nil
}

// HangUp completes a WebSocket's handshake and drops the connection, which a client takes for a passing fault.
func HangUp(w http.ResponseWriter, r *http.Request) error {
	c, err := takeOver(w, r, WebSocket)
	if err == nil {
		c.drop()
	}
	return err
}

func (s *stream[G]) Drop(why End) { s.end(why) }

func (s *stream[G]) Say(text []byte) { s.queue(turn{text: text}) }

func (s *stream[G]) Follow(ctx context.Context, q broker.Query) error {
	subscription, replay, err := s.hub.broker.Subscribe(ctx, q, s)
	if err != nil {
		return err
	}
	// The two overlap, and the closed one keeps its queue for the pump.
	unwanted := subscription
	s.mu.Lock()
	if !s.ended {
		unwanted, s.talk.latest = s.talk.latest, subscription
	}
	s.mu.Unlock()
	if unwanted != nil {
		unwanted.Close()
	}
	s.queue(turn{subscription: subscription, replay: replay})
	return nil
}

func (s *stream[G]) queue(t turn) {
	s.mu.Lock()
	s.talk.turns = append(s.talk.turns, t)
	tooMany := len(s.talk.turns) > maxTurns
	s.mu.Unlock()
	if tooMany {
		s.end(EndSlow)
	}
	s.Wake()
}

// hear is the reader's. The next read waits for it, so a client cannot pile up work.
func (s *stream[G]) hear(messages [][]byte) {
	s.mu.Lock()
	s.talk.stopWaiting()
	s.mu.Unlock()
	if end := s.talk.Hear(s.hub.closed, s, messages); end != "" {
		s.end(end)
	}
}

func (t *talk) stopWaiting() {
	if t.opening != nil {
		t.opening.Stop()
		t.opening = nil
	}
}

// addTurns is the pump's. It adds all that a dialogue has waiting.
func (s *stream[G]) addTurns(out *run) End {
	s.mu.Lock()
	turns := s.talk.turns
	s.talk.turns = nil
	s.mu.Unlock()
	out.dialogue = s.talk.Dialogue
	for _, t := range turns {
		if t.subscription == nil {
			out.addFrame(opText, t.text)
			continue
		}
		if end := s.addLive(out); end != "" {
			return end
		}
		s.subscription = t.subscription
		if end := sendReplay(out, t.replay, func(*broker.Message) {}); end != "" {
			return end
		}
	}
	return s.addLive(out)
}
