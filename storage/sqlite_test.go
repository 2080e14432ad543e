package storage

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tacet-push/tacet/internal/must"
)

func TestALinkIsNoSecondWayIntoADatabase(t *testing.T) {
	key, path, link := NewKey(), filepath.Join(t.TempDir(), "cache.db"), filepath.Join(t.TempDir(), "link.db")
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
	s := openMessages(t, path, NewKey(), 1<<20)
	logSize := func() int64 { return must.Get(os.Stat(path + "-wal")).Size() }
	backup, err := s.db.readers.Query(`SELECT * FROM counters`)
	must.Succeed(t, err)
	backup.Next()
	exec(t, s.db, `CREATE TABLE filler AS SELECT zeroblob(9 << 20)`)
	must.Succeed(t, errors.Join(backup.Err(), backup.Close()))
	grown := logSize()
	commit(t, s, push("up", "moves the log into the file"))
	commit(t, s, push("up", "starts the log afresh"))
	if grown <= 8<<20 || logSize() > 8<<20 {
		t.Errorf("the log went from %d to %d bytes", grown, logSize())
	}
}

func TestVerifyFindsADamagedIndex(t *testing.T) {
	key, path := NewKey(), filepath.Join(t.TempDir(), "cache.db")
	s := openMessages(t, path, key, 1<<20)
	later := push("up", "later")
	later.Due = time.Now().Add(time.Hour)
	commit(t, s, later)
	must.Succeed(t, Verify(path, key))
	exec(t, s.db, `PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '(due)', '(sequence)')`)
	if err := Verify(path, key); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedScheduledMessagesHideNoOthers(t *testing.T) {
	s := openMessages(t, "", NewKey(), 1<<20)
	for i := range scheduledPerPage + 1 {
		p := push("up", "later")
		p.Due = time.Now().Add(time.Duration(i+1) * time.Hour)
		commit(t, s, p)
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
