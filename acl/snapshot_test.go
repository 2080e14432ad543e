package acl_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

func TestPrecedence(t *testing.T) {
	for _, c := range []struct {
		name  string
		rules []string
		want  string // the rule that decides for ann on up_a; empty for the default
	}{
		{"no match", []string{"ann up rw", "ann p_a rw", "bob * rw"}, ""},
		{"case matters", []string{"ann UP* rw"}, ""},
		{"underscore is literal", []string{"ann u__a rw"}, ""},
		{"star matches nothing too", []string{"ann *up*_a* ro"}, "ann *up*_a* read-only"},
		{"everyone's rule applies to a user", []string{"* up* wo"}, "* up* write-only"},
		{"own rule before a longer one of everyone", []string{"* up_a rw", "ann * ro"}, "ann * read-only"},
		{"a refusal does not fall through", []string{"ann up* deny", "ann u* rw", "* * rw"}, "ann up* deny-all"},
		{"underscore counts twice", []string{"ann *_* ro", "ann up* rw"}, "ann *_* read-only"},
		{"star counts, so it beats the exact name", []string{"ann up_a rw", "ann up_a* ro"}, "ann up_a* read-only"},
		{"write breaks a tie, and rules never add up", []string{"ann u* ro", "ann *a wo"}, "ann *a write-only"},
		{"the stricter breaks a further tie", []string{"ann *a ro", "ann u* deny"}, "ann u* deny-all"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, "ann", "bob")
			for range 2 { // in either order
				must.Succeed(t, f.ResetRules("", ""))
				f.grant(c.rules...)
				d := f.Snapshot().Decide("ann", "up_a")
				if c.want == "" {
					equal(t, d, acl.Decision{Permission: acl.Deny})
				} else {
					equal(t, fmt.Sprintf("%s %s %s", d.RuleOf, d.Pattern, d.Permission), c.want)
				}
				slices.Reverse(c.rules)
			}
		})
	}
}

func TestDefaultAndAdminDecideWithoutRules(t *testing.T) {
	f := newFixture(t, "ann")
	f.grant("* secret deny")
	must.Succeed(t, f.AddUser("root", acl.RoleAdmin, someHash))
	m, err := acl.NewManager(f.store, acl.Read)
	must.Succeed(t, err)
	equal(t, m.Snapshot().Decide("ann", "news"), acl.Decision{Permission: acl.Read})
	equal(t, m.Snapshot().Decide("stranger", "news"), acl.Decision{Permission: acl.Deny})
	equal(t, m.Snapshot().Decide("root", "secret"), acl.Decision{Permission: acl.ReadWrite, Admin: true})
}

func TestOneRefusedTopicRefusesAll(t *testing.T) {
	f := newFixture(t, "ann")
	f.grant("ann up* ro")
	ann, s := f.byPassword("ann"), f.Snapshot()
	equal(t, s.Allows(ann, acl.Read, "up1", "up2"), true)
	equal(t, s.Allows(ann, acl.Read, "up1", "news"), false)
	equal(t, s.Allows(ann, acl.Write, "up1"), false)
	equal(t, s.Allows(acl.Caller{}, acl.Read, "up1"), false)
}

func TestUnrestrictedIgnoresCredentials(t *testing.T) {
	m := acl.Unrestricted()
	caller, err := m.Login(acl.Credentials{User: "ann", Password: "wrong"}, home)
	must.Succeed(t, err)
	equal(t, caller.Name(), acl.Everyone)
	equal(t, m.Snapshot().Allows(caller, acl.ReadWrite, "news"), true)
}
