package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/internal/test/teststore"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// A cluster is a database and a key file, from which nodes are opened.
type cluster struct {
	t            *testing.T
	url, keyFile string
}

func newCluster(t *testing.T) cluster {
	return cluster{t, testpg.Database(t), filepath.Join(t.TempDir(), "tacet.key")}
}

func (c cluster) node() *Postgres {
	c.t.Helper()
	p, err := Open(c.t.Context(), c.url, c.keyFile, slog.New(slog.DiscardHandler))
	must.Succeed(c.t, err)
	c.t.Cleanup(p.Close)
	return p
}

func (c cluster) manager() *acl.Manager {
	c.t.Helper()
	accounts, err := c.node().Accounts()
	must.Succeed(c.t, err)
	m, err := acl.NewManager(accounts, acl.Deny)
	must.Succeed(c.t, err)
	return m
}

func (c cluster) messages() *SharedMessages {
	c.t.Helper()
	s, err := c.node().Messages(1 << 30)
	must.Succeed(c.t, err)
	return s
}

// onEach runs a function on three nodes at once.
func onEach(t *testing.T, nodes [3]*acl.Manager, do func(int, *acl.Manager) error) {
	t.Helper()
	var running sync.WaitGroup
	var errs [3]error
	for i, m := range nodes {
		running.Go(func() { errs[i] = do(i, m) })
	}
	running.Wait()
	must.Succeed(t, errors.Join(errs[:]...))
	for _, m := range nodes {
		must.Succeed(t, m.Refresh())
	}
}

func addCaller(t *testing.T, m *acl.Manager, name string) acl.Caller {
	t.Helper()
	_, token, err := m.AddDevice(acl.DeviceOrder{Name: name})
	must.Succeed(t, err)
	caller, err := m.Login(acl.Credentials{Token: token}, 0)
	must.Succeed(t, err)
	return caller
}

func TestNodesThatChangeAccountsAtOnceLoseNothing(t *testing.T) {
	const rounds = 8
	c := newCluster(t)
	nodes := [3]*acl.Manager{c.manager(), c.manager(), c.manager()}
	addCaller(t, nodes[0], "ann")
	onEach(t, nodes, func(i int, m *acl.Manager) (err error) {
		for n := range rounds {
			_, _, deviceErr := m.AddDevice(acl.DeviceOrder{
				Name: fmt.Sprint("phone", i*rounds+n), Network: netip.MustParsePrefix("10.0.0.0/24"), Key: wgkey.NewPrivate().Public(),
			})
			err = errors.Join(err, deviceErr, m.SetRule("ann", topic.Pattern(fmt.Sprint("topic", i*rounds+n)), acl.Read))
		}
		return err
	})
	for _, m := range nodes {
		addresses := make(map[netip.Addr]bool)
		for _, user := range m.Snapshot().Users() {
			if user.Device != nil && user.Device.Address.IsValid() {
				addresses[user.Device.Address] = true
			}
		}
		if rules := len(m.Snapshot().User("ann").Rules); rules != 3*rounds || len(addresses) != 3*rounds {
			t.Errorf("%d rules and %d addresses, want %d", rules, len(addresses), 3*rounds)
		}
	}
}

func TestOneNodeWinsAnEndpoint(t *testing.T) {
	const endpoints = 20
	c := newCluster(t)
	nodes := [3]*acl.Manager{c.manager(), c.manager(), c.manager()}
	var callers [3]acl.Caller
	for i, m := range nodes {
		callers[i] = addCaller(t, m, fmt.Sprint("phone", i))
	}
	var won [3]int
	onEach(t, nodes, func(i int, m *acl.Manager) (err error) {
		for n := range endpoints {
			name := topic.Name(fmt.Sprint("up", n))
			if err = errors.Join(err, m.Claim(acl.Claim{Caller: callers[i], Endpoint: name})); m.Receives(callers[i], name) {
				won[i]++
			}
		}
		return err
	})
	if won[0]+won[1]+won[2] != endpoints {
		t.Errorf("of %d endpoints, the nodes won %v", endpoints, won)
	}
	onEach(t, nodes, func(i int, m *acl.Manager) error { return m.RemoveUser(fmt.Sprint("phone", i)) })
	for _, m := range append(nodes[:], c.manager()) {
		if owned := m.CountOwned(); len(owned) > 0 {
			t.Errorf("removed users still own %v", owned)
		}
	}
}

// A copyOf is what a table's follower knows.
type copyOf struct {
	mu      sync.Mutex
	values  map[records.Key]string
	changed chan struct{}
}

func follow(t *testing.T, table records.Table) *copyOf {
	c := &copyOf{values: make(map[records.Key]string), changed: make(chan struct{}, 1)}
	must.Succeed(t, table.Follow(func(change records.Change) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.values[change.Key] = string(change.Value); change.Value == nil {
			delete(c.values, change.Key)
		}
		notifier(c.changed).notify()
	}))
	return c
}

func (c *copyOf) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fmt.Sprintf("%q", slices.Sorted(maps.Values(c.values)))
}

func set(table records.Table, name, value string) records.Change {
	return records.Change{Key: table.Key(name), Value: []byte(value)}
}

func TestTablesKeepTheirContract(t *testing.T) {
	for name, open := range map[string]func(*testing.T) func(seal.Kind) records.Table{
		"PostgreSQL": func(t *testing.T) func(seal.Kind) records.Table { return newCluster(t).node().Table },
		"SQLite": func(t *testing.T) func(seal.Kind) records.Table {
			accounts, err := sqlite.OpenAccounts("", seal.NewKey())
			must.Succeed(t, err)
			t.Cleanup(func() { must.Succeed(t, accounts.Close()) })
			return accounts.Table
		},
	} {
		t.Run(name, func(t *testing.T) {
			tables := open(t)
			table := tables(seal.KindBinding)
			must.Succeed(t, table.Save(set(table, "a", "old"), set(table, "b", "removed"), set(table, "c", "")))
			known := follow(t, table)
			must.Succeed(t, table.Save(set(table, "a", "first"), set(table, "a", "new"), records.Change{Key: table.Key("b")}, records.Change{Key: table.Key("none")}))
			if got := fmt.Sprint(known, follow(t, tables(seal.KindBinding)), follow(t, tables(seal.KindBrowser))); got != `["" "new"] ["" "new"] []` {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestRecordsReachANodeHoweverLongItWasAway(t *testing.T) {
	c := newCluster(t)
	here, there := c.node().Table(seal.KindRevocation), c.node()
	must.Succeed(t, here.Save(set(here, "a", "removed"), set(here, "b", "kept")))
	known := follow(t, there.Table(seal.KindRevocation))
	must.Succeed(t, here.Save(records.Change{Key: here.Key("a")}))
	must.Succeed(t, testpg.Exec(c.url, `CALL tacet.forget_removals(current_date + 1)`))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { there.Run(ctx) })
	await := func(want string) {
		for known.String() != want {
			select {
			case <-known.changed:
			case <-ctx.Done():
				t.Fatalf("the node has %s, want %s", known, want)
			}
		}
	}
	await(`["kept"]`)
	must.Succeed(t, here.Save(set(here, "c", "new")))
	await(`["kept" "new"]`)
}

func TestRecordsNeverGetAheadOfAccounts(t *testing.T) {
	c := newCluster(t)
	here, there := c.node().Table(seal.KindBinding), c.node()
	known := follow(t, there.Table(seal.KindBinding))
	there.FollowAccounts(sync.OnceValue(func() error { return here.Save(set(here, "a", "saved just after the accounts were read")) }))
	must.Succeed(t, there.refreshRecords())
	early := known.String()
	if must.Succeed(t, there.refreshRecords()); early != "[]" || known.String() == "[]" {
		t.Errorf("the node had %s, and then %s", early, known)
	}
}

func TestPostgresRefusals(t *testing.T) {
	c := newCluster(t)
	c.node()
	must.Succeed(t, testpg.Exec(c.url, `UPDATE tacet.format SET version = version + 1`))
	for url, want := range map[string]string{
		c.url:                   "run a newer tacet",
		c.url + "&sslmode=none": "malformed",
		strings.Replace(c.url, testpg.Password, testpg.Password+"x", 1): "password authentication failed",
	} {
		_, err := Open(t.Context(), url, c.keyFile, slog.New(slog.DiscardHandler))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testpg.Password) {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
}

// dump returns every row of a file. Accounts are sealed anew, so they are compared apart.
func dump(t *testing.T, path string, tables ...string) (rows []string) {
	db := sqlite.Connect(path, 1, "mode=ro")
	defer db.Close()
	for _, table := range tables {
		before := len(rows)
		must.Succeed(t, sqlite.EachRow(db, `SELECT * FROM `+table, func(row *sql.Rows) error {
			names, err := row.Columns()
			values := make([]any, len(names))
			err = errors.Join(err, row.Scan(column(values, func(v *any) any { return v })...))
			rows = append(rows, fmt.Sprint(table, values))
			return err
		}))
		if len(rows) == before {
			t.Errorf("%s is empty", table)
		}
	}
	return rows
}

func TestMigrationThereAndBackKeepsEverything(t *testing.T) {
	c := newCluster(t)
	database := c.node()
	migration := func() Migration {
		dir := t.TempDir()
		return Migration{
			Database: database, CacheFile: filepath.Join(dir, "cache.db"), AuthFile: filepath.Join(dir, "auth.db"), Progress: func(string, int64, int64) {},
			RecordFiles: []RecordPlace{{"web-push-file", filepath.Join(dir, "browsers.db"), "", seal.KindBrowser}},
		}
	}
	old, back := migration(), migration()

	messages := must.Get(sqlite.OpenMessages(old.CacheFile, database.key, 1<<20, slog.New(slog.DiscardHandler)))
	moved, imported, scheduled := teststore.Push("upRead", "moved"), teststore.Push("upRead", "imported"), teststore.Push("upRead", "scheduled")
	moved.Once, imported.Message.ID, scheduled.Due = "event", "ntfysOwnID00", time.Now().Add(time.Hour)
	teststore.Commit(t, messages, moved, teststore.Push("upUnread", "held"), scheduled)
	teststore.MarkRead(t, messages, "upRead")
	teststore.Commit(t, messages, imported)
	accounts, err := sqlite.OpenAccounts(old.AuthFile, database.key)
	must.Succeed(t, err)
	access, err := acl.NewManager(accounts, acl.Deny)
	must.Succeed(t, err)
	browsers, err := sqlite.OpenRecords("web-push-file", old.RecordFiles[0].Path, seal.KindBrowser, database.key)
	must.Succeed(t, err)
	bindings := accounts.Table(seal.KindBinding)
	must.Succeed(t, errors.Join(access.Claim(acl.Claim{Caller: addCaller(t, access, "phone"), Endpoint: "upRead"}),
		access.AddTier(acl.Tier{Code: "gold"}), access.SetTier("phone", "gold"), accounts.Once("step", func() error { return nil }),
		bindings.Save(set(bindings, "a", "binding")), browsers.Save(set(browsers, "a", "browser")),
		messages.Close(), accounts.Close(), browsers.Close()))

	must.Succeed(t, old.ToPostgres(t.Context()))
	shared, err := database.Messages(1 << 20)
	must.Succeed(t, err)
	counts := func(s interface {
		broker.Store
		Len() int64
		Size() int64
		Held() int64
	},
	) string {
		return fmt.Sprint(s.Len(), s.Size(), s.Held(), s.Published(), s.NextDue(), s.WasRead("upRead"))
	}
	if counts(shared) != counts(messages) || shared.Head() < messages.Head() {
		t.Errorf("PostgreSQL has %s at %d, want %s at %d", counts(shared), shared.Head(), counts(messages), messages.Head())
	}
	after, err := shared.Locate(moved.Message.ID)
	must.Succeed(t, err)
	var replayed []broker.ID
	for m, err := range shared.Replay([]broker.Range{{Topic: "upRead", After: after}}, shared.Head(), time.Now()) {
		must.Succeed(t, err)
		replayed = append(replayed, m.ID)
	}
	if got := fmt.Sprint(replayed, follow(t, database.Table(seal.KindBinding)), follow(t, database.Table(seal.KindBrowser))); got != `[ntfysOwnID00] ["binding"] ["browser"]` {
		t.Errorf("PostgreSQL has %s", got)
	}

	forgetful := migration()
	forgetful.RecordFiles[0].Path = ""
	if err := forgetful.ToSQLite(t.Context()); err == nil || !strings.Contains(err.Error(), "set web-push-file") {
		t.Errorf("without a file for the browsers: %v", err)
	}
	must.Succeed(t, back.ToSQLite(t.Context()))
	rows := func(m Migration) []string {
		return slices.Concat(dump(t, m.CacheFile, "messages", "aliases", "scheduled", "endpoints"),
			dump(t, m.AuthFile, "tiers", "owners", "done", "records"), dump(t, m.RecordFiles[0].Path, "records"))
	}
	if got, want := rows(back), rows(old); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	accounts, err = sqlite.OpenAccounts(back.AuthFile, database.key)
	must.Succeed(t, err)
	users, err := accounts.Users()
	if must.Succeed(t, errors.Join(err, accounts.Close())); len(users) != 1 || !reflect.DeepEqual(users[0], access.Snapshot().User("phone")) {
		t.Errorf("the users came back as %+v", users)
	}
}

func TestMain(m *testing.M) {
	defer testpg.Stop()
	m.Run()
}
