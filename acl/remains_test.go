package acl_test

import (
	"errors"
	"io"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

func TestNothingIsFreeBeforeItIsErased(t *testing.T) {
	f := newFixture(t, "ann", "bob")
	reservation := acl.Reservation{Topic: "diary", Everyone: acl.Deny}
	must.Succeed(t, f.Claim(acl.Claim{Caller: f.byPassword("ann"), Endpoint: "upAnn"}))
	must.Succeed(t, f.AddTier(acl.Tier{Code: "pro", Quota: acl.Quota{Reservations: 1}}))
	must.Succeed(t, errors.Join(f.SetTier("ann", "pro"), f.SetTier("bob", "pro"), f.Reserve("ann", reservation), f.SetRule(acl.Everyone, "other", acl.Read)))
	withheld := func() {
		t.Helper()
		is(t, f.Reserve("bob", reservation), acl.ErrTopicTaken)
		equal(t, f.Receives(f.byPassword("bob"), "upAnn"), false)
	}

	f.EraseWith(func([]topic.Name, []topic.Tag) error { return io.ErrClosedPipe })
	must.Succeed(t, f.RemoveUser("ann"))
	is(t, f.EraseRemains(), io.ErrClosedPipe)
	withheld()
	equal(t, len(f.Snapshot().Users()), 2) // bob and everyone

	f.reopen()
	must.Succeed(t, errors.Join(f.AddUser("ann", acl.RoleUser, someHash), f.ResetRules("", ""), f.Reconcile(&acl.Declared{})))
	withheld()
	equal(t, f.Receives(f.byToken(f.newToken("ann")), "upAnn"), false)
	equal(t, f.Snapshot().Decide("ann", "diary").Permission, acl.Deny)

	erasures := 0
	f.EraseWith(func(topics []topic.Name, endpoints []topic.Tag) error {
		erasures++
		equal(t, topics, []topic.Name{"diary"})
		equal(t, endpoints, []topic.Tag{f.store.Tag("upAnn")})
		equal(t, f.Receives(f.byPassword("bob"), "upAnn"), false)
		return nil
	})
	must.Succeed(t, errors.Join(f.Reserve("bob", reservation), f.EraseRemains()))
	equal(t, f.Receives(f.byPassword("bob"), "upAnn"), true)
	equal(t, erasures, 1)
}

func TestNamesakeIsAnotherPayer(t *testing.T) {
	f, budgets := newFixture(t, "ann"), acl.NewBudgets(acl.Limits{})
	old := budgets.Visitor(f.byPassword("ann"), address(1)).Payer()
	must.Succeed(t, budgets.Transfer(old, 10, 10))
	must.Succeed(t, errors.Join(f.RemoveUser("ann"), f.AddUser("ann", acl.RoleUser, someHash)))
	f.reopen()
	namesake := budgets.Visitor(f.byToken(f.newToken("ann")), address(1)).Payer()
	must.Succeed(t, budgets.Transfer(namesake, 10, 10))
	equal(t, f.Snapshot().UserOf(old), nil)
	equal(t, f.Snapshot().UserOf(namesake), f.Snapshot().User("ann"))
}

func TestNamesakeInheritsNoBudget(t *testing.T) {
	f, budgets := newFixture(t, "ann"), acl.NewBudgets(acl.Limits{DailyMessages: 1})
	must.Succeed(t, budgets.Message(budgets.Visitor(f.byPassword("ann"), address(1))))
	must.Succeed(t, errors.Join(f.RemoveUser("ann"), f.AddUser("ann", acl.RoleUser, someHash)))
	must.Succeed(t, budgets.Message(budgets.Visitor(f.byToken(f.newToken("ann")), address(1))))
}
