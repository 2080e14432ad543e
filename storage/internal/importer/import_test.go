package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
	"github.com/tacet-push/tacet/webpush"
)

// These schemas lack most of ntfy's columns, and have one that it lacks.
const (
	ntfyCache = `
		CREATE TABLE schemaVersion (id, version, min_version); INSERT INTO schemaVersion VALUES (1, 99, 17);
		CREATE TABLE stats (key, value); INSERT INTO stats VALUES ('messages', 1234);
		CREATE TABLE messages (id INTEGER PRIMARY KEY, novelty, mid, topic DEFAULT 'a', message DEFAULT 'text', title,
			time DEFAULT 1000, expires DEFAULT 4000000000, published DEFAULT 1);`
	ntfyAuth = `
		CREATE TABLE schemaVersion (id, version); INSERT INTO schemaVersion VALUES (1, 4);
		CREATE TABLE user (id, user, role, deleted);
		INSERT INTO user VALUES ('u0', '*', 'anonymous', NULL), ('u1', 'ann', 'user', NULL), ('u2', 'gone', 'admin', 5);`
)

func newImport(t *testing.T) Import {
	dir := t.TempDir()
	return Import{
		AuthFile: filepath.Join(dir, "auth.db"), CacheFile: filepath.Join(dir, "cache.db"), WebPushFile: filepath.Join(dir, "push.db"),
		KeyFile: filepath.Join(dir, "key"), Endpoints: topic.Patterns{"up*"}, Progress: func(string, int64, int64) {},
	}
}

// crashed leaves the files of a program that was killed after these statements.
func crashed(t *testing.T, path, statements string) {
	t.Helper()
	live := filepath.Join(t.TempDir(), "live")
	db := sqlite.Connect(live, 1, "")
	_, err := db.Exec(statements)
	must.Succeed(t, err)
	for suffix, content := range partsOf(live) {
		must.Succeed(t, os.WriteFile(path+suffix, []byte(content), 0o600))
	}
	must.Succeed(t, db.Close())
}

func partsOf(path string) map[string]string {
	parts := make(map[string]string)
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if content, err := os.ReadFile(path + suffix); err == nil {
			parts[suffix] = string(content)
		}
	}
	return parts
}

func imported(t *testing.T, im Import) (ImportSummary, seal.Key) {
	t.Helper()
	summary, err := im.Run()
	must.Succeed(t, err)
	key, err := sqlite.LoadKey(im.KeyFile)
	must.Succeed(t, err)
	return summary, key
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestImportKeepsOrderAndCursors(t *testing.T) {
	im := newImport(t)
	crashed(t, im.CacheFile, ntfyCache+fmt.Sprintf(`
		INSERT INTO messages (mid, published) VALUES ('overdue00000', 0);
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO messages (mid, topic) SELECT printf('%%012d', i), 'filler' FROM n;
		INSERT INTO messages (mid, expires) VALUES ('first0000000', 4000000000), ('expired00000', 2000), ('second000000', 4000000001);
		INSERT INTO messages (mid) VALUES ('bad'), ('first0000000'), ('000000000001');
		INSERT INTO messages (mid, topic, title, message) VALUES
			('push00000000', 'upAbc123def456', NULL, 'x'), ('titled000000', 'upAbc123def456', 'T', 'x'),
			('plain0000000', 'uptimemonitors', NULL, 'x'), ('matrix000000', 'upx', NULL, '{"notification":{"devices":[{}]}}');`, importBatchRows))
	summary, key := imported(t, im)
	expectEqual(t, summary.Carried, map[string]int64{"messages": importBatchRows + 4, "pushes": 2, "scheduled messages": 1})
	expectEqual(t, slices.Sorted(maps.Values(summary.Skipped)), []int64{1, 1, 2})

	s := must.Get(sqlite.OpenMessages(im.CacheFile, key, 1, slog.New(slog.DiscardHandler)))
	expectEqual(t, s.Published(), 1234)
	expectEqual(t, []bool{s.WasRead("upAbc123def456"), s.WasRead("upx"), s.WasRead("uptimemonitors")}, []bool{true, true, false})
	must.Succeed(t, s.Commit(&broker.Batch{Now: time.Now()}))
	after, err := s.Locate("expired00000")
	must.Succeed(t, err)
	var got []string
	for m, err := range s.Replay([]broker.Range{{Topic: "a", After: after}}, s.Head(), time.Now()) {
		must.Succeed(t, err)
		got = append(got, fmt.Sprint(m.ID, " ", m.Time, " ", m.Expires == 4000000001))
	}
	expectEqual(t, got, []string{"second000000 1000 true", "overdue00000 1000 false"})
	must.Succeed(t, s.Close())
}

func TestImportOfAccountsAndBrowsers(t *testing.T) {
	im := newImport(t)
	crashed(t, im.AuthFile, ntfyAuth+`
		CREATE TABLE user_access (user_id, topic, read, write, owner_user_id);
		INSERT INTO user_access VALUES ('u1', 'a\_b_%', 1, 0, NULL), ('u0', 'his', 0, 0, 'u2'), ('u0', 'half', 0, 1, 'u1'),
			('u0', 'hers', 1, 0, 'u1'), ('u1', 'hers', 1, 1, 'u1');
		CREATE TABLE user_token (user_id, token, expires);
		INSERT INTO user_token VALUES ('u1', 'tk_00000000000000000000000000000', 7), ('u1', 'short', 0);
		CREATE TABLE user_email (user_id, email, is_primary);
		INSERT INTO user_email VALUES ('u1', 'other@example.com', 0), ('u1', 'main@example.com', 1);`)
	crashed(t, im.WebPushFile, `
		CREATE TABLE schemaVersion (id, version); INSERT INTO schemaVersion VALUES (1, 1);
		CREATE TABLE subscription (id, endpoint, key_auth, key_p256dh, user_id);
		INSERT INTO subscription VALUES ('w1', 'https://example.com/1', 'A', 'P', 'u1'), ('w2', 'https://example.com/2', 'A', 'P', 'u2');
		CREATE TABLE subscription_topic (subscription_id, topic); INSERT INTO subscription_topic VALUES ('w1', 'x'), ('w1', 'y'), ('w9', 'z');`)
	summary, key := imported(t, im)
	expectEqual(t, slices.Collect(maps.Values(summary.Skipped)), []int64{1, 1, 1, 1})

	accounts, err := sqlite.OpenAccounts(im.AuthFile, key)
	must.Succeed(t, err)
	users, err := accounts.Users()
	must.Succeed(t, errors.Join(err, accounts.Close()))
	slices.SortFunc(users, func(a, b *acl.User) int { return strings.Compare(a.Name, b.Name) })
	expectEqual(t, users, []*acl.User{
		{Name: acl.Everyone, Role: acl.RoleAnonymous, Rules: []acl.Rule{{Pattern: "half", Permission: acl.Write}}},
		{
			Name: "ann", Role: acl.RoleUser, Rules: []acl.Rule{{Pattern: "a_b_*", Permission: acl.Read}},
			Reservations: []acl.Reservation{{Topic: "hers", Everyone: acl.Read}}, Emails: []string{"main@example.com", "other@example.com"},
		},
	})

	store, err := sqlite.OpenRecords("web-push-file", im.WebPushFile, seal.KindBrowser, key)
	must.Succeed(t, err)
	var browsers []webpush.Subscription
	must.Succeed(t, errors.Join(store.Follow(func(c records.Change) {
		browsers = append(browsers, webpush.Subscription{})
		must.Succeed(t, json.Unmarshal(c.Value, &browsers[len(browsers)-1]))
	}), store.Close()))
	expectEqual(t, browsers, []webpush.Subscription{{Endpoint: "https://example.com/1", Auth: "A", P256DH: "P", User: "ann", Topics: []topic.Name{"x", "y"}}})
}

func TestImportKilledAfterEachStep(t *testing.T) {
	for name, statements := range map[string]string{
		"all in the log": `PRAGMA journal_mode = WAL;` + ntfyAuth,
		"a hot journal":  ntfyAuth + `PRAGMA cache_size = 1; BEGIN; DELETE FROM user; CREATE TABLE spill AS SELECT zeroblob(1e6);`,
	} {
		for n := range len(newHandover("").steps()) + 1 {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				im := newImport(t)
				crashed(t, im.AuthFile, statements)
				original, h := partsOf(im.AuthFile), newHandover(im.AuthFile)
				key, err := sqlite.LoadKey(im.KeyFile)
				must.Succeed(t, err)
				if _, err := sqlite.OpenAccounts(im.AuthFile, key); !errors.Is(err, sqlite.ErrNtfy) {
					t.Fatalf("before the import: %v", err)
				}

				r := im.start()
				r.key = key
				must.Succeed(t, r.build(r.conversions()[0]))
				for _, step := range h.steps()[:n] {
					must.Succeed(t, step())
				}
				if _, err := sqlite.OpenAccounts(im.AuthFile, key); !errors.Is(err, sqlite.ErrImporting) {
					t.Fatalf("after the kill: %v", err)
				}

				imported(t, im)
				accounts, err := sqlite.OpenAccounts(im.AuthFile, key)
				must.Succeed(t, err)
				users, err := accounts.Users()
				must.Succeed(t, errors.Join(err, accounts.Close()))
				if kept := maps.Equal(partsOf(h.aside()), original); len(users) != 2 || len(original) != 2 || !kept {
					t.Errorf("%d users; %d original files, kept: %t", len(users), len(original), kept)
				}
			})
		}
	}
}

func TestRefusedImportReplacesNothing(t *testing.T) {
	cache := func(statements string) func(*Import) {
		return func(im *Import) { crashed(t, im.CacheFile, statements) }
	}
	for want, prepare := range map[string]func(*Import){
		"run a newer tacet":  cache(ntfyCache + `UPDATE schemaVersion SET min_version = 18`),
		"too old":            cache(ntfyCache + `UPDATE schemaVersion SET version = 9`),
		"check the settings": cache(ntfyAuth),
		"move it away":       func(im *Import) { must.Succeed(t, os.WriteFile(im.AuthFile+".ntfy", nil, 0o600)) },
		"is missing": func(im *Import) {
			must.Succeed(t, must.Get(sqlite.OpenMessages(im.CacheFile, seal.NewKey(), 1, slog.New(slog.DiscardHandler))).Close())
		},
		"changed during": func(im *Import) {
			im.Progress = func(path string, _, _ int64) { must.Succeed(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0))) }
		},
	} {
		im := newImport(t)
		crashed(t, im.AuthFile, ntfyAuth)
		prepare(&im)
		auth, cache := partsOf(im.AuthFile), partsOf(im.CacheFile)
		_, err := im.Run()
		workDirs, _ := filepath.Glob(filepath.Join(filepath.Dir(im.AuthFile), "*.importing"))
		same := maps.Equal(auth, partsOf(im.AuthFile)) && maps.Equal(cache, partsOf(im.CacheFile))
		if err == nil || !strings.Contains(err.Error(), want) || !same || len(workDirs) > 0 {
			t.Errorf("want %q; got %v, the same bytes: %t, left behind: %v", want, err, same, workDirs)
		}
	}
}
