package sqlite

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/teststore"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

func TestALinkIsNoSecondWayIntoADatabase(t *testing.T) {
	key, path, link := seal.NewKey(), filepath.Join(t.TempDir(), "cache.db"), filepath.Join(t.TempDir(), "link.db")
	must.Succeed(t, os.Symlink(path, link))
	openMessages(t, link, key, 1<<20) // through a link to a file that is not there yet
	for _, name := range []string{path, link} {
		if _, err := OpenMessages(name, key, 1<<20, slog.New(slog.DiscardHandler)); !errors.Is(err, ErrInUse) {
			t.Errorf("opening %s again gave %v", name, err)
		}
	}
}

func TestTheLogShrinksAfterALongRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache.db")
	s := openMessages(t, path, seal.NewKey(), 1<<20)
	logSize := func() int64 { return must.Get(os.Stat(path + "-wal")).Size() }
	backup, err := s.db.Readers.Query(`SELECT * FROM counters`)
	must.Succeed(t, err)
	backup.Next()
	exec(t, s.db, `CREATE TABLE filler AS SELECT zeroblob(9 << 20)`)
	must.Succeed(t, errors.Join(backup.Err(), backup.Close()))
	grown := logSize()
	teststore.Commit(t, s, teststore.Push("up", "moves the log into the file"))
	teststore.Commit(t, s, teststore.Push("up", "starts the log afresh"))
	if grown <= 8<<20 || logSize() > 8<<20 {
		t.Errorf("the log went from %d to %d bytes", grown, logSize())
	}
}

func TestVerifyFindsADamagedIndex(t *testing.T) {
	key, path := seal.NewKey(), filepath.Join(t.TempDir(), "cache.db")
	s := openMessages(t, path, key, 1<<20)
	later := teststore.Push("up", "later")
	later.Due = time.Now().Add(time.Hour)
	teststore.Commit(t, s, later)
	must.Succeed(t, Verify(t.Context(), path, key))
	exec(t, s.db, `PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '(due)', '(sequence)')`)
	if err := Verify(t.Context(), path, key); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedScheduledMessagesHideNoOthers(t *testing.T) {
	s := openMessages(t, "", seal.NewKey(), 1<<20)
	for i := range rules.ScheduledPerPage + 1 {
		p := teststore.Push("up", "later")
		p.Due = time.Now().Add(time.Duration(i+1) * time.Hour)
		teststore.Commit(t, s, p)
	}
	exec(t, s.db, `UPDATE scheduled SET sealed = x'00' WHERE due < (SELECT max(due) FROM scheduled)`)
	listed := 0
	for _, err := range s.Scheduled("up") {
		must.Succeed(t, err)
		listed++
	}
	if listed != 1 {
		t.Errorf("%d are listed", listed)
	}
}

func TestKeyFileAsPeopleSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "tacet.key")
	made, err := LoadKey(path)
	must.Succeed(t, err)
	text, err := os.ReadFile(path)
	must.Succeed(t, err)
	digits := strings.TrimSpace(string(text))
	for saved, valid := range map[string]bool{
		digits: true, "\ufeff" + strings.ToUpper(digits) + " \r\n\r\n": true, "": false, digits[2:]: false, digits + "00": false,
	} {
		must.Succeed(t, os.WriteFile(path, []byte(saved), 0o600))
		key, err := LoadKey(path)
		if (err == nil) != valid || valid && !bytes.Equal(key.Check, made.Check) {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestUnusableDatabaseIsRefusedUntouched(t *testing.T) {
	key := seal.NewKey()
	prepared := func(statement string) func(string) {
		return func(path string) {
			s := openMessages(t, path, key, 1)
			exec(t, s.db, statement)
			must.Succeed(t, s.Close())
		}
	}
	foreign := func(statement string) func(string) {
		return func(path string) {
			db := Connect(path, 1, "")
			exec(t, &Database{Writer: db}, statement)
			must.Succeed(t, db.Close())
		}
	}
	for want, prepare := range map[string]func(path string){
		"a different key":        prepared(`UPDATE master_key SET key_check = x'00'`),
		"run a newer tacet":      prepared(`PRAGMA user_version = 99`),
		"not one for cache-file": prepared(`PRAGMA application_id = 1`),
		"belongs to ntfy":        foreign(`CREATE TABLE schemaVersion (id, version)`),
		"another program's":      foreign(`CREATE TABLE photos (id)`),
		"not a database":         func(path string) { must.Succeed(t, os.WriteFile(path, []byte("dear diary"), 0o600)) },
	} {
		path := filepath.Join(t.TempDir(), "what?#% is.db")
		prepare(path)
		before, _ := os.ReadFile(path)
		_, err := OpenMessages(path, key, 1, slog.Default())
		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), want) || len(before) == 0 || !bytes.Equal(before, after) {
			t.Errorf("want %q and the same bytes; got %v, and %d bytes for %d", want, err, len(after), len(before))
		}
	}
}

func TestNoKeyIsMadeForASealedDatabase(t *testing.T) {
	database, keyFile := filepath.Join(t.TempDir(), "cache.db"), filepath.Join(t.TempDir(), "tacet.key")
	must.Succeed(t, openMessages(t, database, seal.NewKey(), 1).Close())
	_, err := LoadKey(keyFile, "", database)
	if _, statErr := os.Stat(keyFile); err == nil || !strings.Contains(err.Error(), "is missing") || statErr == nil {
		t.Errorf("got %v, and a key file: %v", err, statErr == nil)
	}
}
