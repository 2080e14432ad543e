package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/internal/test/teststore"
	"github.com/tacet-push/tacet/internal/topic"
)

// manyRows outlast silenceLimit at rowTime each, and so stand for millions.
const (
	manyRows = 100
	rowTime  = 0.055 // seconds
)

func (c cluster) slowDown(table string) {
	c.t.Helper()
	must.Succeed(c.t, testpg.Exec(c.url, fmt.Sprintf(`
		CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(%f); RETURN coalesce(NEW, OLD); END';
		CREATE TRIGGER dawdle BEFORE INSERT OR UPDATE OR DELETE ON tacet.%s FOR EACH ROW EXECUTE FUNCTION dawdle()`, rowTime, table)))
}

func many[T any](of func(topic.Name) T) []T {
	all := make([]T, manyRows)
	for i := range all {
		all[i] = of(topic.Name(fmt.Sprint("up", i)))
	}
	return all
}

// A largeJob prepares, and returns the work. That returns how many rows it has dealt with.
type largeJob struct {
	table   string
	prepare func(cluster) func() (int64, error)
}

func (c cluster) count(rows string) (n int64) {
	c.t.Helper()
	must.Succeed(c.t, testpg.Exec(c.url, `SELECT count(*) FROM tacet.`+rows, &n))
	return n
}

func onOwners(claimed bool, do func(*acl.Manager, []acl.Claim) error, rows string) largeJob {
	return largeJob{"records", func(c cluster) func() (int64, error) {
		m := c.manager()
		phone := addCaller(c.t, m, "phone")
		claims := many(func(name topic.Name) acl.Claim { return acl.Claim{Caller: phone, Endpoint: name} })
		if claimed {
			must.Succeed(c.t, m.Claim(claims...))
		}
		return func() (int64, error) {
			err := do(m, claims)
			return c.count(`records WHERE ` + rows), err
		}
	}}
}

func onMessages(table string, due time.Time, batch broker.Batch, done func(cluster, *SharedMessages) int64) largeJob {
	return largeJob{table, func(c cluster) func() (int64, error) {
		s := c.messages()
		must.Succeed(c.t, s.Commit(&broker.Batch{Now: time.Now(), Publications: many(func(topic.Name) *broker.Publication {
			p := teststore.Push("up", "text")
			p.Due = due
			return p
		})}))
		return func() (int64, error) {
			batch.Now = time.Now()
			err := s.Commit(&batch)
			return done(c, s), err
		}
	}}
}

func TestWorkOfAnySizeFinishes(t *testing.T) {
	t.Parallel()
	const freed = `kind = 'owner' AND sealed IS NULL`
	erase, erased := broker.Batch{Erasures: []topic.Name{"up"}}, func(_ cluster, s *SharedMessages) int64 { return manyRows - s.Len() }
	reading := func(endpoints ...topic.Name) broker.Batch {
		return broker.Batch{Readings: []*broker.Reading{{Endpoints: endpoints}}}
	}
	var running sync.WaitGroup // they mostly sleep, so more run at once than t.Parallel allows
	defer running.Wait()
	for name, job := range map[string]largeJob{
		"claiming":          onOwners(false, func(m *acl.Manager, claims []acl.Claim) error { return m.Claim(claims...) }, `kind = 'owner'`),
		"releasing":         onOwners(true, func(m *acl.Manager, _ []acl.Claim) error { return m.ExpireOwners(time.Now().AddDate(9, 0, 0)) }, freed),
		"removing the user": onOwners(true, func(m *acl.Manager, _ []acl.Claim) error { return m.RemoveUser("phone") }, freed),
		"erasing stored":    onMessages("messages", time.Time{}, erase, erased),
		"erasing scheduled": onMessages("scheduled", time.Now().Add(time.Hour), erase, erased),
		"a first read":      onMessages("messages", time.Time{}, reading("up"), func(c cluster, _ *SharedMessages) int64 { return c.count("aliases") }),
		"reading endpoints": {"endpoints", func(c cluster) func() (int64, error) {
			s, batch := c.messages(), reading(many(func(name topic.Name) topic.Name { return name })...)
			return func() (int64, error) {
				batch.Now = time.Now()
				err := s.Commit(&batch)
				return s.Endpoints(), err
			}
		}},
		"passing over old messages": {"scheduled", func(c cluster) func() (int64, error) {
			s := c.messages()
			must.Succeed(c.t, s.Commit(&broker.Batch{Now: time.Now(), Publications: many(func(topic.Name) *broker.Publication { return teststore.Push("up", "text") })}))
			must.Succeed(c.t, testpg.Exec(c.url, fmt.Sprintf(`
				CREATE FUNCTION slowly(bigint) RETURNS boolean STABLE COST 0.01 LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(%f); RETURN true; END';
				ALTER TABLE tacet.messages RENAME TO stored;
				CREATE VIEW tacet.messages AS SELECT * FROM tacet.stored WHERE slowly(seq)`, rowTime)))
			return func() (passed int64, _ error) {
				for _, err := range s.Replay([]broker.Range{{Topic: "up", NotBefore: time.Now().Unix() + 1}}, s.Head(), time.Now()) {
					return 0, err
				}
				return s.Len(), nil
			}
		}},
		"forgetting removals": {"records", func(c cluster) func() (int64, error) {
			node := c.node()
			must.Succeed(c.t, testpg.Exec(c.url, fmt.Sprintf(`
				INSERT INTO tacet.records (kind, key, revision, removed) SELECT 'owner', int4send(n), 1, current_date - 2 FROM generate_series(1, %d) AS n`, manyRows)))
			return func() (int64, error) {
				err := node.tidy()
				return manyRows - c.count("records"), err
			}
		}},
	} {
		ready := make(chan struct{})
		running.Go(func() {
			prepared := sync.OnceFunc(func() { close(ready) })
			defer prepared()
			t.Run(name, func(t *testing.T) {
				c := newCluster(t)
				work := job.prepare(c)
				c.slowDown(job.table)
				prepared()
				if n, err := work(); n != manyRows || err != nil {
					t.Errorf("%d of %d rows: %v", n, manyRows, err)
				}
			})
		})
		<-ready
	}
}

func TestReplaysDoNotHoldUpARevocation(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	direct := c.url
	c.url += "&pool_max_conns=2"
	here, there := c.manager(), c.node()
	addCaller(t, here, "phone")
	accounts, err := there.Accounts()
	must.Succeed(t, err)
	access, err := acl.NewManager(accounts, acl.Deny)
	must.Succeed(t, err)
	there.FollowAccounts(access.Refresh)
	messages, err := there.Messages(1 << 20)
	must.Succeed(t, err)

	// Replays that wait for a lock stand for more of them than the database can serve.
	var storm sync.WaitGroup
	defer storm.Wait()
	locker, err := pgx.Connect(t.Context(), direct)
	must.Succeed(t, err)
	defer locker.Close(t.Context())
	_, err = locker.Exec(t.Context(), `BEGIN; LOCK tacet.messages`)
	must.Succeed(t, err)
	var ended atomic.Int64
	for range 4 {
		storm.Go(func() {
			for range messages.Replay([]broker.Range{{Topic: "up"}}, 1, time.Now()) {
				ended.Add(1)
			}
		})
	}
	for waiting := 0; waiting < 2 && ended.Load() == 0; {
		must.Succeed(t, locker.QueryRow(t.Context(), `SELECT count(*) FROM pg_locks WHERE relation = 'tacet.messages'::regclass AND NOT granted`).Scan(&waiting))
	}

	err = errors.Join(here.RemoveUser("phone"), there.refreshRecords())
	if err != nil || access.Snapshot().User("phone") != nil || ended.Load() > 0 {
		t.Errorf("the revocation came after %d replays had given up: %v", ended.Load(), err)
	}
}

// forgetfulPath leads to a server. After forget, the connections made so far stay
// open and pass nothing more, as behind a firewall that has dropped their state.
func forgetfulPath(t *testing.T, server string) (address string, forget func()) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	var running sync.WaitGroup
	var mu sync.Mutex
	var near, far []net.Conn
	closeAll := func(all *[]net.Conn) {
		mu.Lock()
		defer mu.Unlock()
		for _, conn := range *all {
			conn.Close()
		}
	}
	running.Go(func() {
		defer closeAll(&near)
		defer closeAll(&far)
		for {
			from, err := l.Accept()
			if err != nil {
				return
			}
			to, err := net.Dial("tcp", server)
			if err != nil {
				from.Close()
				continue
			}
			mu.Lock()
			near, far = append(near, from), append(far, to)
			mu.Unlock()
			running.Go(func() { _, _ = io.Copy(to, from) })
			running.Go(func() { _, _ = io.Copy(from, to) })
		}
	})
	context.AfterFunc(t.Context(), func() { l.Close() }) // before the nodes close, which would wait for it
	t.Cleanup(running.Wait)
	return l.Addr().String(), func() { closeAll(&far) }
}

func TestCommitsGoOnAfterAConnectionVanishes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	address, err := url.Parse(c.url)
	must.Succeed(t, err)
	var forget func()
	address.Host, forget = forgetfulPath(t, address.Host)
	c.url = address.String()
	s := c.messages()
	publish := func() error {
		return s.Commit(&broker.Batch{Now: time.Now(), Publications: []*broker.Publication{teststore.Push("up", "text")}})
	}
	must.Succeed(t, publish())
	forget()
	time.Sleep(time.Second) // after which the pool tests a connection before it is used
	if err := publish(); err != nil {
		must.Succeed(t, publish())
	}
}
