// Package removal keeps a restore from bringing back what was removed or revoked after
// the backup. It compares each restored database with the one that it replaces.
package removal

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// A Pair is two files that nothing else has open, and that may be written to.
type Pair struct {
	Restored, Replaced string
	Key                seal.Key
	Unreadable         error // why Replaced is of no use
}

// A Repeat applies removals again. A Pair is nil if that database is not being restored.
type Repeat struct {
	Accounts, Browsers, Revocations *Pair

	By        acl.Actor
	Endpoints topic.Patterns
	Say       func(format string, args ...any)
}

// Run says what it has removed, and what it cannot know about.
func (r Repeat) Run() (err error) {
	related := false
	if r.Accounts != nil {
		if related, err = r.inAccounts(); err != nil {
			return err
		}
	}
	// Only the accounts can show that a subscription is missing because it was ended.
	if p := r.Browsers; p != nil && (!related || p.Unreadable != nil) {
		r.Say("browsers that turned notifications off since the backup are subscribed again")
	} else if p != nil {
		err = p.revise("web-push-file", seal.KindBrowser, ended)
	}
	if p := r.Revocations; p != nil && p.Unreadable != nil {
		r.Say(`capabilities that were revoked since the backup work again, as do keys that were dropped: check them with "tacet wake info"`)
	} else if p != nil && err == nil {
		err = p.revise("wake-dir", seal.KindRevocation, func(_, replaced []records.Change) []records.Change { return replaced })
	}
	return err
}

// accounts are one open auth-file.
type accounts struct {
	*sqlite.Accounts
	access *acl.Manager
	trail  *audit.Trail
}

func (r Repeat) open(path string) (a accounts, err error) {
	if a.Accounts, err = sqlite.OpenAccounts(path, r.Accounts.Key); err != nil {
		return a, err
	}
	if a.access, err = acl.NewManager(a.Accounts, acl.Deny); err != nil {
		return a, errors.Join(err, a.Close())
	}
	a.trail = audit.New(a.Accounts, r.Endpoints)
	a.access.KeepJournal(a.trail)
	return a, nil
}

// inAccounts reports whether the replaced accounts are a later state of the restored ones.
func (r Repeat) inAccounts() (related bool, err error) {
	restored, err := r.open(r.Accounts.Restored)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, restored.Close()) }()
	var replaced accounts
	why := r.Accounts.Unreadable
	if why == nil {
		replaced, why = r.open(r.Accounts.Replaced)
	}
	if why == nil {
		defer replaced.Close()
		why = checkDescent(restored, replaced)
	}
	if err := restored.trail.Note(r.By, "backup: restored"); err != nil {
		return false, err
	}
	if why != nil {
		r.Say("removals since the backup are NOT applied again, because %s.", explain(why))
		r.list(restored.access.Snapshot().Users())
		return false, nil
	}

	earlier, err := restored.trail.Entries()
	if err != nil {
		return false, err
	}
	if err := r.narrowUsers(restored, replaced.access.Snapshot()); err != nil {
		return false, err
	}
	if err := revise(restored.Table(seal.KindBinding), replaced.Table(seal.KindBinding), ended); err != nil {
		return false, err
	}
	if err := revise(restored.Table(seal.KindChannel), replaced.Table(seal.KindChannel), latest); err != nil {
		return false, err
	}
	entries, err := restored.trail.Entries()
	entries = slices.DeleteFunc(entries, func(e acl.AuditEntry) bool { return slices.Contains(earlier, e) })
	if len(entries) == 0 {
		r.Say("no user, device, token or rule was removed since the backup")
	}
	for _, e := range entries {
		r.Say("applied again: %s", e.What)
	}
	return true, err
}

var errUnrelated = errors.New("the replaced auth-file is older than the backup, or was begun afresh")

// checkDescent keeps accounts that merely never had a user from passing for ones that removed it.
func checkDescent(restored, replaced accounts) error {
	continues, certain, err := replaced.trail.Continues(restored.trail)
	if err != nil {
		return err
	}
	if !certain { // the first release kept no trail
		continues = slices.ContainsFunc(restored.access.Snapshot().Users(), func(u *acl.User) bool {
			return u.Name != acl.Everyone && isSame(u, replaced.access.Snapshot().User(u.Name))
		})
	}
	if !continues {
		return errUnrelated
	}
	return nil
}

func explain(why error) string {
	switch {
	case errors.Is(why, errUnrelated):
		return why.Error()
	case errors.Is(why, fs.ErrNotExist):
		return "there was no auth-file to compare with"
	}
	return "the replaced auth-file cannot be read"
}

// A plan works out changes to the restored records.
type plan func(restored, replaced []records.Change) []records.Change

// ended removes the records that the replaced table no longer has.
func ended(restored, replaced []records.Change) (removals []records.Change) {
	kept := make(map[records.Key]bool, len(replaced))
	for _, c := range replaced {
		kept[c.Key] = true
	}
	for _, c := range restored {
		if !kept[c.Key] {
			removals = append(removals, records.Change{Key: c.Key})
		}
	}
	return removals
}

// latest also takes over the later records, for clients that would not notice their loss.
func latest(restored, replaced []records.Change) []records.Change {
	removals := ended(restored, replaced)
	return append(removals, slices.DeleteFunc(replaced, func(c records.Change) bool { return string(c.Value) == records.Unreadable })...)
}

func (p *Pair) revise(setting string, kind seal.Kind, do plan) (err error) {
	restored, err := sqlite.OpenRecords(setting, p.Restored, kind, p.Key)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restored.Close()) }()
	replaced, err := sqlite.OpenRecords(setting, p.Replaced, kind, p.Key)
	if err != nil {
		return err
	}
	defer replaced.Close()
	return revise(restored, replaced, do)
}

func revise(restored, replaced records.Table, do plan) error {
	var before, after []records.Change
	err := cmp.Or(
		restored.Follow(func(c records.Change) { before = append(before, c) }),
		replaced.Follow(func(c records.Change) { after = append(after, c) }),
	)
	if err != nil {
		return err
	}
	return restored.Revise(func() []records.Change { return do(before, after) })
}
