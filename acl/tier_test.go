package acl_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/topic"
)

var pro = acl.Tier{Code: "pro", Name: "Pro", Quota: acl.Quota{
	Messages: 200, Emails: 2, Calls: 3, Reservations: 1, MessageExpiry: time.Hour,
	Attachments: acl.AttachmentQuota{FileSize: 4, TotalSize: 5, Bandwidth: 6, Expiry: time.Minute},
}}

func TestAWholeAccountSurvivesReopening(t *testing.T) {
	f := newFixture(t, "ann")
	must.Succeed(t, f.AddTier(acl.Tier{Code: "pro"}))
	must.Succeed(t, f.SetTier("ann", "pro"))
	must.Succeed(t, f.ReplaceTier(pro))
	must.Succeed(t, f.Reserve("ann", acl.Reservation{Topic: "mine", Everyone: acl.Read}))
	must.Succeed(t, f.ChangeSettings("ann", func(s *acl.Settings) error {
		*s = acl.Settings{Language: "de", Notification: &acl.Notification{MinPriority: new(0)}, Subscriptions: []acl.Subscription{{Topic: "mine"}}}
		return nil
	}))
	token, err := f.AddToken("ann", "", time.Time{}, &acl.Scope{Topics: topic.Patterns{"m*"}, Permission: acl.Write})
	must.Succeed(t, err)
	before := *f.Snapshot().User("ann")

	f.reopen()
	after := *f.Snapshot().User("ann")
	equal(t, after, before)
	equal(t, *after.Tier, pro)
	equal(t, f.Snapshot().Allows(f.byToken(token), acl.Write, "mine"), true)
	equal(t, f.Snapshot().Allows(f.byToken(token), acl.Read, "mine"), false)
}

func TestATierSetsTheRates(t *testing.T) {
	f := newFixture(t, "ann")
	must.Succeed(t, f.AddTier(pro))
	must.Succeed(t, f.SetTier("ann", "pro"))
	ann := f.byPassword("ann")
	synctest.Test(t, func(t *testing.T) {
		b, n := newBudgets(), 0
		anywhere := func() acl.Visitor { n++; return b.Visitor(ann, address(n)) }
		equal(t, affords(func() error { return b.Request(anywhere()) }), pro.Messages/20)
		equal(t, affords(func() error { return b.Email(anywhere()) }), pro.Emails)

		time.Sleep(50 * time.Second) // half full, and more than the server's burst
		b.Sweep(time.Now())
		equal(t, affords(func() error { return b.Request(anywhere()) }), 5)
	})
}

func TestAReservationRanksAsARule(t *testing.T) {
	f := newFixture(t, "ann", "bob")
	must.Succeed(t, f.SetRole("ann", acl.RoleAdmin))
	must.Succeed(t, f.Reserve("ann", acl.Reservation{Topic: "mine", Everyone: acl.Read}))
	bobMay := func(want acl.Permission) {
		t.Helper()
		equal(t, f.Snapshot().Decide("bob", "mine").Permission, want)
	}
	f.grant("* m* read-write")
	bobMay(acl.Read)
	f.grant("* mine write-only")
	bobMay(acl.Write)
	f.grant("bob * deny-all")
	bobMay(acl.Deny)

	must.Succeed(t, f.ResetRules("", ""))
	equal(t, f.Snapshot().User("ann").Reserved("mine"), false)
}
