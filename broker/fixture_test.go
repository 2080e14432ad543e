package broker_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/test/testpg"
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

func TestMain(m *testing.M) {
	defer testpg.Stop()
	m.Run()
}

// A store is what both stores offer.
type store interface {
	broker.Store
	Expire(context.Context, time.Time) error
	Len() int64
	Size() int64
	Held() int64
	Lost() map[broker.Loss]int64
	LimitWaits(time.Duration)
}

// A site is where a store keeps its data.
type site struct {
	folder    string
	url       string // empty for SQLite
	sizeLimit int64
}

func sqlite(t *testing.T) site { return site{folder: t.TempDir(), sizeLimit: 1 << 30} }

func postgres(t *testing.T) site {
	return site{folder: t.TempDir(), url: testpg.Database(t), sizeLimit: 1 << 30}
}

// contract runs a test on each store.
func contract(t *testing.T, test func(*testing.T, site)) {
	t.Run("SQLite", func(t *testing.T) { test(t, sqlite(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, postgres(t)) })
}

// timedContract is contract in virtual time.
func timedContract(t *testing.T, test func(*testing.T, site)) {
	contract(t, func(t *testing.T, at site) { synctest.Test(t, func(t *testing.T) { test(t, at) }) })
}

// A fixture is a running broker on a real store. Topics that begin with "up" are endpoints.
// No doorbell rings, so it hears of other nodes only when it is asked for something.
type fixture struct {
	*broker.Broker
	site
	t        tester
	store    store
	database *storage.Postgres
	watched  chan *broker.Publication // the first few
	stop     func()
}

// start begins with an empty store.
func start(t tester, at site) *fixture {
	f := &fixture{t: t, site: at}
	f.must(os.RemoveAll(filepath.Join(at.folder, "sqlite")))
	if at.url != "" {
		f.must(testpg.Exec(at.url, `DO $$ BEGIN
			DELETE FROM tacet.messages; DELETE FROM tacet.passing; DELETE FROM tacet.aliases; DELETE FROM tacet.endpoints;
			DELETE FROM tacet.holders; DELETE FROM tacet.head; INSERT INTO tacet.head DEFAULT VALUES;
			EXCEPTION WHEN undefined_table OR invalid_schema_name THEN END $$`))
	}
	return join(t, at)
}

// join starts another node.
func join(t tester, at site) *fixture {
	f := &fixture{t: t, site: at, watched: make(chan *broker.Publication, 16)}
	f.open()
	t.Cleanup(func() { f.stop() })
	return f
}

func (f *fixture) open() {
	closeStore := f.openStore()
	f.Broker = broker.New(f.store)
	f.Watch(func(p *broker.Publication) {
		select {
		case f.watched <- p:
		default:
		}
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	f.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		closeStore()
	})
}

func (f *fixture) openStore() (closeStore func()) {
	keyFile, log := filepath.Join(f.folder, "key"), slog.New(slog.DiscardHandler)
	var err error
	if f.url != "" {
		f.database, err = storage.OpenPostgres(context.Background(), f.url, keyFile, log)
		f.must(err)
		messages, err := f.database.Messages(f.sizeLimit)
		f.must(err)
		f.store = messages
		return func() { _ = messages.SaveArrivals(); f.database.Close() } // a test may have stopped the database
	}
	key, err := storage.LoadKey(keyFile)
	f.must(err)
	messages, err := storage.OpenMessages(filepath.Join(f.folder, "sqlite", "cache.db"), key, f.sizeLimit, log)
	f.must(err)
	f.store = messages
	return func() { f.must(messages.Close()) }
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
