package removal

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// The accounts here have no audit trail, like those of the first release.
func TestEndedRecordsStayEndedOnlyIfTheAccountsAreRelated(t *testing.T) {
	key := seal.NewKey()
	// visit stores a user and some records, and returns all the bindings and subscriptions.
	visit := func(authFile, webPushFile string, user *acl.User, names ...string) (found []string) {
		accounts, browsers := must.Get(sqlite.OpenAccounts(authFile, key)), must.Get(sqlite.OpenRecords("web-push-file", webPushFile, seal.KindBrowser, key))
		defer accounts.Close()
		defer browsers.Close()
		if user != nil {
			must.Succeed(t, accounts.SaveUsers([]*acl.User{user}, nil))
		}
		for _, table := range []records.Table{accounts.Table(seal.KindBinding), browsers} {
			for _, name := range names {
				must.Succeed(t, table.Save(records.Change{Key: table.Key(name), Value: []byte(name)}))
			}
			must.Succeed(t, table.Follow(func(c records.Change) { found = append(found, string(c.Value)) }))
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	for hash, want := range map[acl.PasswordHash][]string{"ann's": {"kept"}, "a namesake's": {"ended", "kept"}} {
		pair := func() *Pair {
			return &Pair{Restored: filepath.Join(t.TempDir(), "new"), Replaced: filepath.Join(t.TempDir(), "old"), Key: key}
		}
		r := Repeat{Accounts: pair(), Browsers: pair(), Say: t.Logf}
		visit(r.Accounts.Restored, r.Browsers.Restored, &acl.User{Name: "ann", Role: acl.RoleUser, Hash: "ann's"}, "kept", "ended")
		visit(r.Accounts.Replaced, r.Browsers.Replaced, &acl.User{Name: "ann", Role: acl.RoleUser, Hash: hash}, "kept", "later")
		must.Succeed(t, r.Run())
		if got := visit(r.Accounts.Restored, r.Browsers.Restored, nil); !slices.Equal(got, want) {
			t.Errorf("with %s password, the records are %q", hash, got)
		}
	}
}
