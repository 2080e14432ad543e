package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/storage"
)

func newTrail(t *testing.T) *audit.Trail {
	accounts := must.Get(storage.OpenAccounts("", storage.NewKey()))
	t.Cleanup(func() { must.Succeed(t, accounts.Close()) })
	return audit.New(accounts, nil)
}

func TestNobodyPushesOutTheEntriesOfOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trail, root := newTrail(t), acl.Actor{Name: "root", Door: audit.API}
		must.Succeed(t, trail.Note(root, "the one that matters"))
		for range 2100 {
			time.Sleep(time.Minute)
			trail.NoteLogin(root, false)
		}
		must.Succeed(t, trail.Prune(time.Now()))
		entries := must.Get(trail.Entries())
		if len(entries) != 2001 || entries[0].What != "the one that matters" || !entries[2000].Time.Equal(time.Now()) {
			t.Errorf("%d entries, from %v to %v", len(entries), entries[0], entries[len(entries)-1])
		}
	})
}

func TestRepeatedLoginsShareAnEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trail, root := newTrail(t), acl.Actor{Name: "root", Door: audit.Console}
		for range 4 {
			trail.NoteLogin(root, false)
			time.Sleep(time.Second)
		}
		trail.NoteLogin(root, true)
		time.Sleep(time.Hour)
		trail.NoteLogin(root, false)
		got := fmt.Sprint(must.Get(trail.Entries()))
		if strings.Count(got, "login failed") != 2 || !strings.Contains(got, "logged in") || !strings.Contains(got, "3 more times") {
			t.Errorf("the trail is %s", got)
		}
	})
}
