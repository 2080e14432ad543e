package broker_test

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage"
)

// tester is what *testing.T and *rapid.T have in common.
type tester interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Fatalf(format string, args ...any)
}

// A fixture is a running broker on a real store. Topics that begin with "up" are endpoints.
type fixture struct {
	*broker.Broker
	t     tester
	path  string
	key   storage.Key
	store *storage.Messages
	stop  func()
}

// start keeps the store in memory if the path is empty.
func start(t tester, path string) *fixture {
	f := &fixture{t: t, path: path, key: storage.NewKey()}
	f.open()
	t.Cleanup(func() { f.stop() })
	return f
}

func (f *fixture) open() {
	var err error
	f.store, err = storage.OpenMessages(f.path, f.key, 1<<30, slog.New(slog.DiscardHandler))
	f.must(err)
	f.Broker = broker.New(f.store)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	f.stop = func() {
		cancel()
		running.Wait()
		f.must(f.store.Close())
	}
}

func (f *fixture) restart() {
	f.stop()
	f.open()
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("%v", err)
	}
}

func isEndpoint(name topic.Name) bool { return topic.Pattern("up*").Matches(name) }

func draft(name topic.Name, text string) *broker.Publication {
	m := broker.NewMessage(name, broker.Opaque([]byte(text)))
	m.Push = isEndpoint(name)
	return &broker.Publication{Message: m, TTL: time.Hour}
}

func (f *fixture) publish(p *broker.Publication) string {
	f.t.Helper()
	f.must(f.Publish(f.t.Context(), p))
	return string(p.Message.ID)
}

func (f *fixture) query(since string, topics ...topic.Name) broker.Query {
	q := broker.Query{Topics: topics, Endpoints: slices.DeleteFunc(slices.Clone(topics), func(n topic.Name) bool { return !isEndpoint(n) })}
	if since != "" {
		var err error
		q.Since, err = broker.ParseSince(since, time.Now())
		f.must(err)
	}
	return q
}

func (f *fixture) poll(since string, topics ...topic.Name) []*broker.Message {
	f.t.Helper()
	replay, err := f.Poll(f.t.Context(), f.query(since, topics...))
	f.must(err)
	return f.drain(replay)
}

func (f *fixture) drain(replay broker.Replay) (messages []*broker.Message) {
	for m, err := range replay {
		f.must(err)
		messages = append(messages, m)
	}
	return messages
}

func (f *fixture) expect(messages []*broker.Message, want ...string) {
	f.t.Helper()
	var got []string
	for _, m := range messages {
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("got %q, want %q", got, want)
	}
}

// A bell is a broker.Reader.
type bell chan struct{}

func (b bell) Wake() {
	select {
	case b <- struct{}{}:
	default:
	}
}

func (f *fixture) subscribe(since string, topics ...topic.Name) (*broker.Subscription, []*broker.Message, bell) {
	f.t.Helper()
	rung := make(bell, 1)
	s, replay, err := f.Subscribe(f.t.Context(), f.query(since, topics...), rung)
	f.must(err)
	return s, f.drain(replay), rung
}

func (f *fixture) take(s *broker.Subscription) []*broker.Message {
	f.t.Helper()
	messages, err := s.Take()
	f.must(err)
	return messages
}
