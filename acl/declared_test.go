package acl_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
)

const (
	firstToken  = "tk_aaaa1111111111111111111111111"
	secondToken = "tk_aaaa2222222222222222222222222"
)

// declare reads items such as "rule ann:up*:ro", in which HASH stands for a hash.
func declare(items ...string) (*acl.Declared, error) {
	d := new(acl.Declared)
	add := map[string]func(string) error{"user": d.AddUser, "rule": d.AddRule, "token": d.AddToken}
	for _, item := range items {
		kind, text, _ := strings.Cut(strings.ReplaceAll(item, "HASH", string(someHash)), " ")
		if err := add[kind](text); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (f *fixture) reconcile(items ...string) {
	f.t.Helper()
	d, err := declare(items...)
	must.Succeed(f.t, err)
	must.Succeed(f.t, f.Reconcile(d))
	f.reopen()
}

func TestBadDeclarations(t *testing.T) {
	for item, reason := range map[string]string{
		"user bob:HASH":             "expected name:hash:role",
		"user bob:hunter2:user":     "not bcrypt",
		"user bob:HASH:boss":        "a role is",
		"user *:HASH:user":          "stands for all callers",
		"user ann:HASH:user":        "listed twice",
		"rule ann:hunter2":          "expected name:pattern:permission",
		"rule bob:hunter2:ro":       "not listed in auth-users",
		"rule root:hunter2:ro":      "is an admin",
		"rule ann:hunter2/x:ro":     "a topic pattern is",
		"rule ann:up*:hunter2":      "a permission is",
		"token hunter2":             "expected name:token",
		"token ann:tk_hunter2":      "a token is",
		"token *:" + secondToken:    "not listed in auth-users",
		"token root:" + firstToken:  "listed twice",
		"token bob:" + secondToken:  "not listed in auth-users",
		"token ann:x" + secondToken: "a token is",
	} {
		_, err := declare("user ann:HASH:user", "user root:HASH:admin", "rule *:up*:wo", "token ann:"+firstToken, item)
		refused(t, err, reason)
		equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestReconcileFollowsTheSettings(t *testing.T) {
	f := newFixture(t, "cat")
	f.reconcile("user ann:HASH:user", "user bob:HASH:user", "rule ann:up*:ro", "rule everyone:up*:wo",
		"token ann : "+firstToken+" : at 12:30", "token bob:"+secondToken)
	equal(t, f.byToken(firstToken).Name(), "ann")
	equal(t, f.Snapshot().User("ann").Tokens[0].Label, "at 12:30")
	f.grant("ann news rw", "* news ro")
	own := f.newToken("ann")

	f.reconcile("user ann:HASH:user", "token ann:"+secondToken)
	equal(t, f.Snapshot().User("bob"), nil)
	equal(t, f.Snapshot().User("ann").Rules, []acl.Rule{{Pattern: "news", Permission: acl.ReadWrite}})
	equal(t, f.Snapshot().User(acl.Everyone).Rules, []acl.Rule{{Pattern: "news", Permission: acl.Read}})
	f.refusesToken(firstToken)
	equal(t, f.byToken(secondToken).Name(), "ann")
	equal(t, f.byToken(own).Name(), "ann")
	equal(t, f.byPassword("cat").Name(), "cat")
}

func TestDeclarationTakesOver(t *testing.T) {
	f := newFixture(t, "ann", "bob", "cat")
	f.grant("ann up* rw", "cat news ro")
	token := f.newToken("bob")
	f.reconcile("user ann:HASH:user", "user cat:HASH:admin", "rule ann:up*:ro", "token ann:"+string(token))
	equal(t, f.Snapshot().User("ann").Rules, []acl.Rule{{Pattern: "up*", Permission: acl.Read, Declared: true}})
	equal(t, f.byToken(token).Name(), "ann")
	equal(t, len(f.Snapshot().User("bob").Tokens), 0)
	// A rule left on an admin would be listed as if it applied.
	equal(t, *f.Snapshot().User("cat"), acl.User{Name: "cat", Role: acl.RoleAdmin, Hash: someHash, Declared: true, SyncTopic: f.Snapshot().User("cat").SyncTopic})
}

func TestDeclareRemovesNothing(t *testing.T) {
	f := newFixture(t)
	f.reconcile("user ann:HASH:user", "token ann:"+firstToken)
	d, err := declare("user bob:HASH:user")
	must.Succeed(t, cmp.Or(err, f.Declare(d)))
	equal(t, f.byToken(firstToken).Name(), "ann")
	equal(t, f.Snapshot().User("bob").Declared, true)
}

func TestCommandsLeaveDeclarationsAlone(t *testing.T) {
	f := newFixture(t)
	f.reconcile("user ann:HASH:user", "rule ann:up*:ro", "token ann:"+firstToken, "token ann:"+secondToken)
	before := f.Snapshot().Users()
	refused(t, f.RemoveUser("ann"), "auth-users")
	refused(t, f.SetPassword("ann", otherHash), "auth-users")
	refused(t, f.SetRole("ann", acl.RoleAdmin), "auth-users")
	refused(t, f.SetRule("ann", "up*", acl.Write), "auth-access")
	refused(t, f.ResetRules("ann", "up*"), "auth-access")
	refused(t, f.RemoveToken("ann", firstToken), "auth-tokens")
	refused(t, f.RemoveToken("ann", "tk_aaaa"), "several tokens")
	must.Succeed(t, cmp.Or(f.SetRule("ann", "up*", acl.Read), f.ResetRules("", "")))
	equal(t, f.Snapshot().Users(), before)
}
