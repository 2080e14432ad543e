package broker_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/storage"
)

// catchUp does what the doorbell would.
func (f *fixture) catchUp() { f.poll("", "nothing") }

func (f *fixture) expectWatched(want ...string) (got []*broker.Publication) {
	f.t.Helper()
	var messages []*broker.Message
	for len(f.watched) > 0 {
		got = append(got, <-f.watched)
		messages = append(messages, got[len(got)-1].Message)
	}
	f.expect(messages, want...)
	return got
}

func uncached(text string) *broker.Publication {
	p := draft("a", text)
	p.TTL = 0
	return p
}

func TestSubscribersOfEveryNodeGetOneOrder(t *testing.T) {
	at := postgres(t)
	a, b := start(t, at), join(t, at)
	onA, _, _ := a.subscribe("", "a")
	onB, _, _ := b.subscribe("", "a")
	first, replaced, replacement, retry := draft("a", "once"), draft("a", "replaced"), draft("a", "replacement"), draft("a", "retry")
	first.Once, retry.Once, replaced.Replaces, replacement.Replaces = "event", "event", "key", "key"
	for _, p := range []*broker.Publication{first, uncached("uncached"), replaced, replacement} {
		a.publish(p)
	}
	b.publish(retry)
	b.publish(draft("a", "last"))
	a.catchUp()

	fromA, fromB := a.take(onA), b.take(onB)
	a.expect(fromA, "once", "uncached", "replaced", "replacement", "last")
	b.expect(fromB, "once", "uncached", "replaced", "replacement", "last")
	for i := range fromA {
		if one, other := fromA[i].AppendJSON(nil), fromB[i].AppendJSON(nil); string(one) != string(other) {
			t.Errorf("one node has %s, and the other %s", one, other)
		}
	}
	b.expect(b.poll("all", "a"), "once", "replacement", "last")
	a.expectWatched("once", "uncached", "replaced", "replacement")
	b.expectWatched("last")
}

func TestCursorFromANodeThatIsAhead(t *testing.T) {
	at := postgres(t)
	ahead, behind := start(t, at), join(t, at)
	ahead.publish(draft("a", "old"))
	cursor := ahead.publish(uncached("seen"))
	ahead.publish(draft("a", "missed"))

	s, replay, _ := behind.subscribe(cursor, "a")
	behind.expect(replay, "missed")
	behind.publish(draft("a", "live"))
	behind.expect(behind.take(s), "live")
}

func TestNodeThatWasAwayMissesOnlyUncachedMessages(t *testing.T) {
	at := postgres(t)
	a, away := start(t, at), join(t, at)
	s, _, _ := away.subscribe("", "a")
	want := []string{}
	batch := []*broker.Publication{uncached("stale")}
	for i := range 1100 { // more than a page
		want, batch = append(want, strconv.Itoa(i)), append(batch, draft("a", strconv.Itoa(i)))
	}
	a.commit(broker.Batch{Publications: batch, Readings: reading("upNew")})
	a.must(testpg.Exec(at.url, `UPDATE tacet.passing SET until = now()`))

	away.catchUp()
	if away.expect(away.take(s), want...); !away.WasRead("upNew") {
		t.Error("it did not hear of the first read")
	}
}

func TestNodeThatWasAwayChecksAccessFirst(t *testing.T) {
	at := postgres(t)
	synctest.Test(t, func(t *testing.T) {
		a, away := start(t, at), join(t, at)
		revoked, _, _ := away.subscribe("", "a")
		kept, _, _ := away.subscribe("", "a")
		away.store.(*storage.SharedMessages).OnReturn(func() error { revoked.Close(); return nil })
		a.publish(draft("a", "meanwhile"))
		time.Sleep(2 * time.Second)
		away.catchUp()
		away.expect(away.take(revoked))
		away.expect(away.take(kept), "meanwhile")
	})
}

func TestScheduledMessageIsReleasedByOneNode(t *testing.T) {
	at := postgres(t)
	synctest.Test(t, func(t *testing.T) {
		a, b := start(t, at), join(t, at)
		p := delayed("due", time.Minute)
		p.Opaque, p.NoFirebase = true, true
		a.publish(p)
		s, _, _ := b.subscribe("", "a") // now both wait for it
		time.Sleep(2 * time.Minute)

		b.catchUp()
		b.expect(b.take(s), "due")
		if len(a.watched) == 0 {
			a, b = b, a
		}
		if got := a.expectWatched("due")[0]; !got.Opaque || !got.NoFirebase || got.Message.ID != p.Message.ID {
			t.Errorf("the watcher got %+v", got)
		}
		b.expectWatched()
	})
}

func TestRestoredDatabaseIssuesNoIDTwice(t *testing.T) {
	at := postgres(t)
	f := start(t, at)
	s, _, _ := f.subscribe("", "a")
	lost := draft("a", "lost")
	f.publish(lost)
	f.must(testpg.Exec(at.url, `DELETE FROM tacet.messages; UPDATE tacet.head SET seq = 0`))
	f.catchUp()
	fresh := draft("a", "fresh")
	if f.publish(fresh); fresh.Message.Seq <= lost.Message.Seq {
		t.Errorf("the lost message is at %d, and the fresh one at %d", lost.Message.Seq, fresh.Message.Seq)
	}
	f.expect(f.take(s), "lost", "fresh")
}

// A link carries one node's connections to the database, and can fail.
type link struct {
	losses atomic.Int64 // answers to batches that are still to be lost
	down   atomic.Bool  // all is refused; set when an answer is lost, if stays is
	stays  bool
}

// through returns the site as it is reached over the link.
func (l *link) through(t *testing.T, at site) site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	u, _ := url.Parse(at.url)
	at.url = strings.Replace(at.url, u.Host, listener.Addr().String(), 1)
	var running sync.WaitGroup
	t.Cleanup(func() { _ = listener.Close(); running.Wait() })
	running.Go(func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			running.Go(func() {
				defer node.Close()
				if database, err := net.Dial("tcp", u.Host); err == nil {
					running.Go(func() { _, _ = io.Copy(database, node); _ = database.Close() })
					l.answer(node, database)
				}
			})
		}
	})
	return at
}

func (l *link) answer(node io.Writer, database io.Reader) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := database.Read(buffer)
		if strings.Contains(string(buffer[:n]), "CALL\x00") && l.losses.Add(-1) >= 0 {
			l.down.Store(l.stays)
			return
		}
		if err != nil || l.down.Load() {
			return
		}
		_, _ = node.Write(buffer[:n])
	}
}

func TestLostAnswerIsAskedForAgain(t *testing.T) {
	l := &link{}
	f := join(t, l.through(t, postgres(t)))
	s, _, _ := f.subscribe("", "a")
	l.losses.Store(1)
	id := f.publish(draft("a", "once"))
	if l.losses.Load() >= 0 {
		t.Fatal("no second answer came")
	}
	f.expect(f.take(s), "once")
	f.expect(f.poll("all", "a"), "once")
	f.expect(f.poll(id, "a"))
	f.expectWatched("once")
}

func TestCommitThatSeemedToFailStillWakes(t *testing.T) {
	l := &link{stays: true}
	f := join(t, l.through(t, postgres(t)))
	s, _, _ := f.subscribe("", "a")
	l.losses.Store(1)
	for _, text := range []string{"committed", "refused"} {
		if err := f.Publish(t.Context(), draft("a", text)); !errors.Is(err, broker.ErrUnavailable) || f.Ready() {
			t.Fatalf("got %v, and ready is %v", err, f.Ready())
		}
	}
	l.down.Store(false)
	f.publish(draft("a", "later"))
	f.expect(f.take(s), "committed", "later")
	if f.expectWatched("committed", "later"); !f.Ready() {
		t.Error("it is not ready again")
	}
}

func TestNodesPollWhenNotificationsAreLost(t *testing.T) {
	at := postgres(t)
	a, b := start(t, at), join(t, at)
	a.must(testpg.Exec(at.url, `
		CREATE FUNCTION public.pg_notify(text, text) RETURNS void LANGUAGE sql AS '';
		DO $$ BEGIN EXECUTE replace(pg_get_functiondef('tacet.commit_batch'::regproc), 'pg_notify', 'public.pg_notify'); END $$`))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { b.database.Run(ctx) })
	s, _, rung := b.subscribe("", "a")
	for _, text := range []string{"first", "second"} {
		a.publish(draft("a", text))
		<-rung
		b.expect(b.take(s), text)
	}
}
