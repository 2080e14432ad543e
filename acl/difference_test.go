package acl_test

import (
	"cmp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAChangeNamesOnlyThoseItBearsOn(t *testing.T) {
	f := newFixture(t, "ann", "bob")
	f.grant("* news ro")
	token, pro := f.newToken("ann"), acl.Tier{Code: "pro", Quota: acl.Quota{Reservations: 1}}
	var affected, revoked []string
	f.WatchChanges(func(c *acl.Change) {
		affected, revoked = append(affected, c.Affected()...), append(revoked, c.Revoked()...)
	})
	expect := func(what string, err error, wantAffected, wantRevoked string) {
		t.Helper()
		must.Succeed(t, err)
		if a, r := strings.Join(affected, " "), strings.Join(revoked, " "); a != wantAffected || r != wantRevoked {
			t.Errorf("%s affects %q and revokes %q, want %q and %q", what, a, r, wantAffected, wantRevoked)
		}
		affected, revoked = nil, nil
	}
	expiry := func(after time.Duration) error {
		return errorOf(f.ChangeToken("ann", token, nil, new(time.Now().Add(after))))
	}
	declare := func(permission string) error {
		var d acl.Declared
		return cmp.Or(d.AddUser("cy:"+string(someHash)+":user"), d.AddToken("cy:tk_"+strings.Repeat("c", 29)), d.AddRule("cy:news:"+permission), f.Reconcile(&d))
	}

	expect("a login", errorOf(f.AddToken("ann", "", time.Time{}, nil)), "", "")
	expect("a preference", f.ChangeSettings("ann", func(s *acl.Settings) error { s.Language = "de"; return nil }), "", "")
	expect("a tier", cmp.Or(f.AddTier(pro), f.SetTier("ann", "pro"), f.ReplaceTier(acl.Tier{Code: "pro", Quota: acl.Quota{Reservations: 2}})), "", "")
	expect("a rule", f.SetRule("bob", "news", acl.Deny), "bob", "")
	expect("the same rule again", f.SetRule("bob", "news", acl.Deny), "", "")
	expect("a rule for everyone", f.SetRule(acl.Everyone, "sport", acl.Read), acl.Everyone, "")
	expect("a reservation", f.Reserve("ann", acl.Reservation{Topic: "diary"}), acl.Everyone, "")
	expect("a role", f.SetRole("bob", acl.RoleAdmin), "bob", "")
	expect("an earlier expiry", expiry(time.Hour), "ann", "ann")
	expect("a later one", expiry(2*time.Hour), "", "")
	expect("a logout", f.RemoveToken("ann", token), "ann", "ann")
	expect("a password", f.SetPassword("ann", otherHash), "ann", "ann")
	expect("a removal", f.RemoveUser("bob"), "bob", "bob")
	expect("a declared user", declare("ro"), "cy", "")
	expect("a reload of the same settings", declare("ro"), "", "")
	expect("a reload with another rule", declare("rw"), "cy", "")
	expect("a reload without the user", f.Reconcile(&acl.Declared{}), "cy", "cy")
}

func TestARuleAffectsOnlyTheTopicsThatItMatches(t *testing.T) {
	f := newFixture(t, "ann", "bob")
	ann, bob := f.byPassword("ann"), f.byPassword("bob")
	var got [4]bool
	f.WatchChanges(func(c *acl.Change) {
		got = [4]bool{c.Affects(ann, "sport", "news1"), c.Affects(ann, "sport"), c.Affects(bob, "news1"), c.Affects(acl.Caller{}, "news1")}
	})
	f.grant("ann news* ro")
	equal(t, got, [4]bool{true, false, false, false})
	f.grant("* news* ro")
	equal(t, got, [4]bool{true, false, true, true})
}

func TestExpiredTokensGoOnceTheyAreOneInSixteen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		ann := &acl.User{Name: "ann", Role: acl.RoleUser, Hash: someHash}
		for i := range 30 {
			ann.Tokens = append(ann.Tokens, acl.NewToken().Record("", time.Now().Add(time.Duration(1+i)*time.Hour)))
		}
		must.Succeed(t, f.store.Close())
		f.open([]*acl.User{ann})
		for _, want := range []int{31, 30} {
			time.Sleep(time.Hour)
			f.newToken("ann")
			equal(t, len(f.Snapshot().User("ann").Tokens), want)
		}
	})
}
