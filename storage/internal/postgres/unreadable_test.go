package postgres

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// A damageable store can have one record overwritten, and be opened anew.
type damageable struct {
	damage func(kind seal.Kind, name string)
	open   func() (*acl.Manager, records.Table)
	log    *strings.Builder
}

func damageableFile(t *testing.T) damageable {
	key := seal.NewKey()
	db, err := sqlite.OpenDatabase(filepath.Join(t.TempDir(), "auth.db"), sqlite.AccountsFormat, key)
	must.Succeed(t, err)
	accounts := sqlite.AccountsIn(db, key)
	t.Cleanup(func() { must.Succeed(t, accounts.Close()) })
	log := new(strings.Builder)
	accounts.LogTo(slog.New(slog.NewTextHandler(log, nil)))
	return damageable{log: log,
		damage: func(kind seal.Kind, name string) {
			_, err := db.Writer.Exec(fmt.Sprintf(map[seal.Kind]string{
				seal.KindUser:       `UPDATE users SET sealed = x'00' WHERE name = '%[1]s'`,
				seal.KindTier:       `UPDATE tiers SET record = '{' WHERE code = '%[1]s'`,
				seal.KindRevocation: `UPDATE records SET sealed = x'00' WHERE key = x'%[2]x'`,
			}[kind], name, key.Record(kind, name)))
			must.Succeed(t, err)
		},
		open: func() (*acl.Manager, records.Table) {
			return must.Get(acl.NewManager(accounts, acl.ReadWrite)), accounts.Table(seal.KindRevocation)
		},
	}
}

func (c cluster) damage(kind seal.Kind, key records.Key) {
	c.t.Helper()
	must.Succeed(c.t, testpg.Exec(c.url, fmt.Sprintf(`UPDATE tacet.revision SET latest = latest + 1;
		UPDATE tacet.records SET sealed = '\x00', revision = (SELECT latest FROM tacet.revision) WHERE kind = '%s' AND key = '\x%x'`, kind, key)))
}

func damageableCluster(t *testing.T) damageable {
	c, log := newCluster(t), new(strings.Builder)
	node := c.node()
	node.log = slog.New(slog.NewTextHandler(log, nil))
	return damageable{log: log,
		damage: func(kind seal.Kind, name string) { c.damage(kind, node.key.Record(kind, name)) },
		open: func() (*acl.Manager, records.Table) {
			return must.Get(acl.NewManager(must.Get(node.Accounts()), acl.ReadWrite)), node.Table(seal.KindRevocation)
		},
	}
}

func TestUnreadableRecordIsOutOfForceAlone(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T) damageable{"SQLite": damageableFile, "PostgreSQL": damageableCluster} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := prepare(t)
			m, table := s.open()
			ann, bob := addCaller(t, m, "ann"), addCaller(t, m, "bob")
			must.Succeed(t, errors.Join(
				m.Claim(acl.Claim{Caller: ann, Endpoint: "upAnn"}), m.SetRule(acl.Everyone, "secret", acl.Deny), m.SetRule("bob", "news", acl.Read),
				m.AddTier(acl.Tier{Code: "pro", Quota: acl.Quota{Messages: 9}}), m.SetTier("bob", "pro"),
				table.Save(set(table, "lost", "1"), set(table, "kept", "2")),
			))
			s.damage(seal.KindUser, "ann")
			s.damage(seal.KindUser, acl.Everyone)
			s.damage(seal.KindTier, "pro")
			s.damage(seal.KindRevocation, "lost")

			m, table = s.open()
			must.Succeed(t, errors.Join(m.Reconcile(&acl.Declared{}), m.SetRule("bob", "more", acl.Read)))
			m, _ = s.open() // no placeholder has been stored
			now := m.Snapshot()
			for what, holds := range map[string]bool{
				"the user is shut out":          !now.Recognises(ann) && now.User("ann").Unreadable,
				"its endpoint is kept":          !m.Receives(bob, "upAnn"),
				"it cannot be changed":          errors.Is(m.SetRule("ann", "x", acl.Read), acl.ErrUnreadable),
				"it cannot be migrated":         errors.Is(second(userRow(seal.NewKey(), now.User("ann"))), acl.ErrUnreadable),
				"a lost rule still denies":      !now.Allows(acl.Caller{}, acl.Read, "secret"),
				"another user works":            now.Allows(bob, acl.Read, "news"),
				"the tier allows nothing":       now.User("bob").Tier.Code == "pro" && now.User("bob").Tier.Messages == 0,
				"a table gives all its records": follow(t, table).String() == fmt.Sprintf("%q", []string{"2", records.Unreadable}),
			} {
				if !holds {
					t.Errorf("it is not so that %s", what)
				}
			}
			for _, kind := range []seal.Kind{seal.KindUser, seal.KindTier, seal.KindRevocation} {
				if !strings.Contains(s.log.String(), `ERROR msg="A stored record is damaged, and cannot be read" kind=`+string(kind)) {
					t.Errorf("the log lacks the %s:\n%s", kind, s.log)
				}
			}

			must.Succeed(t, errors.Join(m.RemoveUser("ann"), m.RemoveUser(acl.Everyone), m.ReplaceTier(acl.Tier{Code: "pro", Quota: acl.Quota{Messages: 7}})))
			m, _ = s.open()
			if now = m.Snapshot(); len(now.Users()) != 2 || !now.Allows(acl.Caller{}, acl.Read, "news") || now.User("bob").Tier.Messages != 7 {
				t.Errorf("after mending there are %d users, and bob has %+v", len(now.Users()), now.User("bob").Tier)
			}
		})
	}
}

func second[T any](_ T, err error) error { return err }

func TestRevocationsArriveBesideUnreadableRecords(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	here, there, key := c.manager(), c.manager(), c.node().key
	ann, bob := addCaller(t, here, "ann"), addCaller(t, here, "bob")
	must.Succeed(t, errors.Join(here.Claim(acl.Claim{Caller: bob, Endpoint: "upBob"}), here.AddUser("root", acl.RoleAdmin, acl.PasswordHash("$2a$10$"+strings.Repeat("a", 53))),
		here.Reserve("root", acl.Reservation{Topic: "diary"}), here.SetRule(acl.Everyone, "*", acl.Read), there.Refresh()))
	c.damage(seal.KindUser, key.Record(seal.KindUser, "root"))
	c.damage(seal.KindOwner, records.Key(key.Topic("upBob").Tag))

	must.Succeed(t, errors.Join(here.RemoveDevice("ann"), there.Refresh()))
	if now := there.Snapshot(); now.Recognises(ann) || !now.Recognises(bob) || now.Allows(bob, acl.Read, "diary") || there.Receives(acl.Caller{}, "upBob") {
		t.Error("the revocation did not arrive, or a damaged record opened something")
	}

	// A node that never read the user knows it only by its key.
	late := c.manager()
	must.Succeed(t, late.RemoveUser(fmt.Sprintf("%s%x", namelessPrefix, key.Record(seal.KindUser, "root"))))
	must.Succeed(t, errors.Join(second(late.Release(seal.UnreadableOwner)), there.Refresh()))
	if there.Snapshot().User("root") != nil || !there.Receives(bob, "upBob") {
		t.Error("the damaged records were not removed")
	}
}
