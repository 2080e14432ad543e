package acl_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

func TestChangesSurviveReopening(t *testing.T) {
	f := newFixture(t, "ann", "bob", "cat")
	f.grant("* up* wo", "ann up* ro", "ann news rw", "ann old rw", "cat news ro")
	kept, err := f.AddToken("ann", "laptop", time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC), nil)
	must.Succeed(t, err)
	removed := f.newToken("ann")
	must.Succeed(t, cmp.Or(f.RemoveToken("ann", removed), f.ResetRules("ann", "old"), f.RemoveUser("bob"),
		f.SetPassword("cat", otherHash), f.SetRole("cat", acl.RoleAdmin)))

	before := f.Snapshot().Users()
	f.reopen()
	equal(t, f.Snapshot().Users(), before)
	equal(t, len(before), 3)
	equal(t, *before[0], acl.User{Name: "cat", Role: acl.RoleAdmin, Hash: otherHash, SyncTopic: before[0].SyncTopic})
	equal(t, before[1].Rules, []acl.Rule{{Pattern: "news", Permission: acl.ReadWrite}, {Pattern: "up*", Permission: acl.Read}})
	equal(t, f.byToken(kept).Expires().Year(), 2100)
	f.refusesToken(removed)
}

func TestRefusedChangeChangesNothing(t *testing.T) {
	f := newFixture(t, "ann")
	must.Succeed(t, f.AddUser("root", acl.RoleAdmin, someHash))
	before := f.Snapshot()
	_, anonymousToken := f.AddToken(acl.Everyone, "", time.Time{}, nil)
	for reason, err := range map[string]error{
		"already exists":         f.AddUser("ann", acl.RoleUser, someHash),
		"stands for all callers": f.AddUser("everyone", acl.RoleUser, someHash),
		"a user name is":         f.AddUser("a:b", acl.RoleUser, someHash),
		"not bcrypt":             f.SetPassword("ann", "hunter2"),
		"cost of 10":             f.SetPassword("ann", before.User("ann").Hash),
		"a role is":              f.SetRole("ann", acl.RoleAnonymous),
		"no such user":           f.RemoveUser("bob"),
		"but no account":         f.RemoveUser(acl.Everyone),
		"anonymous user":         anonymousToken,
		"applies to an admin":    f.SetRule("root", "news", acl.Deny),
		"a topic pattern is":     f.SetRule("ann", "a/b", acl.Read),
		"no such token":          f.RemoveToken("ann", acl.NewToken()),
	} {
		refused(t, err, reason)
	}
	must.Succeed(t, f.store.Close())
	refused(t, f.RemoveUser("ann"), "writing auth-file")
	equal(t, f.Snapshot() == before, true)
	f.open(nil)
	equal(t, f.Snapshot().Users(), before.Users())
}

func TestCallersLoseAccess(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*fixture, acl.Token) error
		want   [2]bool // whether the password and the token still read
	}{
		{"another user removed", func(f *fixture, _ acl.Token) error { return f.RemoveUser("bob") }, [2]bool{true, true}},
		{"rule added", func(f *fixture, _ acl.Token) error { return f.SetRule("ann", "news", acl.Write) }, [2]bool{}},
		{"rules reset", func(f *fixture, _ acl.Token) error { return f.ResetRules("", "") }, [2]bool{}},
		{"user removed", func(f *fixture, _ acl.Token) error { return f.RemoveUser("ann") }, [2]bool{}},
		{"password changed", func(f *fixture, _ acl.Token) error { return f.SetPassword("ann", someHash) }, [2]bool{false, true}},
		{"token removed", func(f *fixture, k acl.Token) error { return f.RemoveToken("ann", k) }, [2]bool{true, false}},
		{"name given to someone else", func(f *fixture, _ acl.Token) error {
			return cmp.Or(f.RemoveUser("ann"), f.AddUser("ann", acl.RoleAdmin, someHash))
		}, [2]bool{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, "ann", "bob")
			f.grant("* news ro")
			token := f.newToken("ann")
			callers, seen := [2]acl.Caller{f.byPassword("ann"), f.byToken(token)}, [2]bool{!c.want[0], !c.want[1]}
			f.Watch(func() {
				for i, caller := range callers {
					seen[i] = f.Snapshot().Allows(caller, acl.Read, "news")
				}
			})
			must.Succeed(t, c.change(f, token))
			equal(t, seen, c.want)
		})
	}
}

func TestTokenExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "ann")
		token, err := f.AddToken("ann", "", time.Now().Add(time.Hour), nil)
		must.Succeed(t, err)
		time.Sleep(time.Hour - time.Second)
		equal(t, time.Until(f.byToken(token).Expires()), time.Second)
		time.Sleep(time.Second)
		f.refusesToken(token)

		lasting := f.newToken("ann")
		equal(t, len(f.Snapshot().User("ann").Tokens), 1)
		time.Sleep(10000 * day)
		equal(t, f.byToken(lasting).Name(), "ann")
	})
}

func TestTokenIsHiddenWhenPrinted(t *testing.T) {
	token := acl.NewToken()
	equal(t, fmt.Sprintf("%s %q %#v %v", token, token, token, slog.AnyValue(token).Resolve()), "[token] [token] [token] [token]")
}

func TestFullUserCanStillChangeRules(t *testing.T) {
	f := newFixture(t)
	ann := &acl.User{Name: "ann", Role: acl.RoleUser, Hash: someHash}
	for i := range 10000 {
		ann.Rules = append(ann.Rules, acl.Rule{Pattern: topic.Pattern(fmt.Sprintf("t%04d", i)), Permission: acl.Read})
	}
	must.Succeed(t, f.store.Close())
	f.open([]*acl.User{ann})
	refused(t, f.SetRule("ann", "more", acl.Read), "10,000 rules")
	must.Succeed(t, f.SetRule("ann", "t0007", acl.Deny))
	equal(t, f.Snapshot().Decide("ann", "t0007"), acl.Decision{RuleOf: "ann", Pattern: "t0007"})
}
