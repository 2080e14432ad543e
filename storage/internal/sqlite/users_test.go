package sqlite

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

var someHash = acl.PasswordHash("$2a$10$" + strings.Repeat("a", 53))

// An authFile has a manager as a server's is, which writes only what changes.
type authFile struct {
	*acl.Manager
	store *Accounts
	path  string
	token acl.Token // ann's
}

func newAuthFile(t *testing.T) *authFile {
	t.Parallel()
	f := &authFile{path: filepath.Join(t.TempDir(), "auth.db")}
	f.store = must.Get(OpenAccounts(f.path, seal.NewKey()))
	t.Cleanup(func() { must.Succeed(t, f.store.Close()) })
	f.load()
	must.Succeed(t, errors.Join(
		f.AddUser("ann", acl.RoleUser, someHash, acl.Rule{Pattern: "diary", Permission: acl.Read}),
		f.ChangeEmails("ann", func([]string) ([]string, error) { return []string{"ann@example.org"}, nil }),
		f.bookmark(acl.Subscription{Topic: "diary"}),
	))
	f.token = must.Get(f.AddToken("ann", "laptop", time.Time{}, nil))
	return f
}

func (f *authFile) load() {
	f.Manager = must.Get(acl.NewManager(f.store, acl.Deny))
	f.KeepJournal(audit.New(f.store, nil))
}

func (f *authFile) bookmark(all ...acl.Subscription) error {
	return f.ChangeSettings("ann", func(s *acl.Settings) error { s.Subscriptions = all; return nil })
}

func (f *authFile) sealed(table string) (row []byte) {
	_ = f.store.db.Readers.QueryRow(`SELECT sealed FROM ` + table).Scan(&row) // none is found in any file
	return row
}

func (f *authFile) log() []byte { return must.Get(os.ReadFile(f.path + "-wal")) }

func (f *authFile) onDisk(row []byte) bool {
	return bytes.Contains(must.Get(os.ReadFile(f.path)), row) || bytes.Contains(f.log(), row)
}

func errorOf[T any](_ T, err error) error { return err }

func TestWhatAChangeTakesAwayLeavesTheDisk(t *testing.T) {
	for _, c := range []struct {
		name, table string
		change      func(*authFile) error
	}{
		{"a token", "tokens", func(f *authFile) error { return f.RemoveToken("ann", f.token) }},
		{"a label", "tokens", func(f *authFile) error { return errorOf(f.ChangeToken("ann", f.token, new(""), nil)) }},
		{"a removed user's token", "tokens", func(f *authFile) error { return f.RemoveUser("ann") }},
		{"a user", "users", func(f *authFile) error { return f.RemoveUser("ann") }},
		{"a password", "users", func(f *authFile) error { return f.SetPassword("ann", someHash[:59]+"b") }},
		{"a rule", "users", func(f *authFile) error { return f.ResetRules("ann", "diary") }},
		{"a bookmark", "users", func(f *authFile) error { return f.bookmark(acl.Subscription{Topic: "other"}) }},
		{"a mail address", "users", func(f *authFile) error {
			return f.ChangeEmails("ann", func([]string) ([]string, error) { return nil, nil })
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newAuthFile(t)
			row := f.sealed(c.table)
			if !f.onDisk(row) {
				t.Fatal("the row cannot be found to begin with")
			}
			must.Succeed(t, c.change(f))
			if f.onDisk(row) {
				t.Error("the old row is still there")
			}
		})
	}
}

func TestAChangeThatErasesNothingOnlyAddsToTheLog(t *testing.T) {
	f := newAuthFile(t)
	for name, change := range map[string]func() error{
		"a login":      func() error { return errorOf(f.AddToken("ann", "", time.Time{}, nil)) },
		"a new expiry": func() error { return errorOf(f.ChangeToken("ann", f.token, nil, new(time.Now().Add(time.Hour)))) },
		"a rule":       func() error { return f.SetRule("ann", "news", acl.Read) },
		"a read mark":  func() error { return f.bookmark(acl.Subscription{Topic: "diary", Read: "1"}) },
		"a user":       func() error { return f.AddUser("bob", acl.RoleUser, someHash) },
	} {
		before := len(f.log())
		must.Succeed(t, change())
		if len(f.log()) <= before {
			t.Errorf("%s emptied the log", name)
		}
	}
}

func TestAnErasureThatAReaderHeldUpEndsWithTheNextChange(t *testing.T) {
	f := newAuthFile(t)
	row := f.sealed("tokens")
	backup := must.Get(f.store.db.Readers.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true}))
	must.Succeed(t, backup.QueryRow(`SELECT count(*) FROM tokens`).Scan(new(int)))
	must.Succeed(t, errors.Join(f.RemoveToken("ann", f.token), backup.Rollback()))
	held := f.onDisk(row)
	must.Succeed(t, f.SetRule("ann", "news", acl.Read))
	if !held || f.onDisk(row) {
		t.Errorf("the token was on disk: %t beside the reader, and %t later", held, f.onDisk(row))
	}
}

func (f *authFile) labels() (all string) {
	for _, token := range f.Snapshot().User("ann").Tokens {
		all += token.Label + " "
	}
	return all
}

func TestTokensOfFormat1MoveOutOfTheirUsersRecord(t *testing.T) {
	f := newAuthFile(t)
	record, lost := seal.UserRecordOf(f.Snapshot().User("ann")), acl.NewToken()
	record.Tokens = []seal.TokenRecord{seal.TokenRecord(lost.Record("lost", time.Time{})), seal.TokenRecord(f.token.Record("kept", time.Time{}))}
	sealed := f.store.key.Records.Seal(must.Get(json.Marshal(record)), userContext("ann"))
	must.Get(f.store.db.Writer.Exec(`DELETE FROM tokens; UPDATE users SET sealed = ?`, sealed))
	f.load()
	must.Get(f.AddToken("ann", "new", time.Time{}, nil))
	must.Succeed(t, f.RemoveToken("ann", lost))
	if f.load(); f.labels() != "kept new " || f.onDisk(sealed) {
		t.Errorf("the tokens are %q, and the old record is on disk: %t", f.labels(), f.onDisk(sealed))
	}
}

func TestATokenThatIsDamagedOrGivenToAnotherIsOutOfForceAlone(t *testing.T) {
	f := newAuthFile(t)
	must.Succeed(t, f.AddUser("root", acl.RoleAdmin, someHash))
	must.Get(f.AddToken("ann", "damaged", time.Time{}, nil))
	must.Get(f.AddToken("ann", "whole", time.Time{}, nil))
	must.Get(f.store.db.Writer.Exec(`UPDATE tokens SET user = 'root' WHERE rowid = 1; UPDATE tokens SET sealed = x'00' WHERE rowid = 2`))
	f.load()
	if _, err := f.Login(acl.Credentials{Token: f.token}, 0); err == nil || f.labels() != "whole " {
		t.Errorf("the moved token gives %v, and the user has %q", err, f.labels())
	}
}
