package sqlite

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/teststore"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

func openMessages(t *testing.T, path string, key seal.Key, limit int64) *Messages {
	t.Helper()
	s, err := OpenMessages(path, key, limit, slog.New(slog.DiscardHandler))
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, s.Close()) })
	return s
}

func expectStored(t *testing.T, s *Messages, want ...string) {
	t.Helper()
	var got []string
	for m, err := range s.Replay([]broker.Range{{Topic: "up"}}, s.Head(), time.Now()) {
		must.Succeed(t, err)
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("stored: %.20q, want %.20q", got, want)
	}
}

func exec(t *testing.T, d *Database, statement string) {
	t.Helper()
	_, err := d.Writer.Exec(statement)
	must.Succeed(t, err)
}

func TestFailedCommitChangesNothing(t *testing.T) {
	s := openMessages(t, "", seal.NewKey(), 1<<20)
	kept := teststore.Push("up", "kept")
	kept.Replaces = "k"
	teststore.Commit(t, s, kept)
	head, size := s.Head(), s.Size()

	exec(t, s.db, `PRAGMA query_only = ON`)
	failed := teststore.Push("up", "failed")
	failed.Replaces = "k"
	err := s.Commit(&broker.Batch{Now: time.Now(), Publications: []*broker.Publication{failed}, Readings: []*broker.Reading{{Endpoints: []topic.Name{"up"}}}})
	if err == nil || s.Head() != head || s.Size() != size || s.WasRead("up") {
		t.Fatalf("error %v, head %+d, size %+d, read %v", err, s.Head()-head, s.Size()-size, s.WasRead("up"))
	}
	expectStored(t, s, "kept")

	exec(t, s.db, `PRAGMA query_only = OFF`)
	later := teststore.Push("up", "later")
	teststore.Commit(t, s, later)
	expectStored(t, s, "kept", "later")
	if later.Message.ID == failed.Message.ID {
		t.Error("the failed message's ID was issued again")
	}
}

func TestExpiryOverwritesFileAndLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "cache.db")
		s := openMessages(t, path, seal.NewKey(), 1<<30)
		var batch []*broker.Publication
		for range 3 * rules.RowsPerStep {
			batch = append(batch, teststore.Push("up", "brief"))
		}
		lasting := teststore.Push("up", "lasting")
		lasting.TTL = 2 * time.Hour
		teststore.Commit(t, s, append(batch, lasting)...)
		teststore.MarkRead(t, s, "up")
		var sealed []byte
		must.Succeed(t, s.db.Readers.QueryRow(`SELECT sealed FROM messages LIMIT 1`).Scan(&sealed))
		onDisk := func() bool {
			file, _ := os.ReadFile(path)
			log, _ := os.ReadFile(path + "-wal")
			return bytes.Contains(file, sealed) || bytes.Contains(log, sealed)
		}
		if !onDisk() {
			t.Fatal("the search does not find a stored message")
		}

		time.Sleep(time.Hour)
		expectStored(t, s, "lasting")
		must.Succeed(t, s.Expire(t.Context(), time.Now()))
		var rows, aliases int
		must.Succeed(t, s.db.Readers.QueryRow(`SELECT count(*), (SELECT count(*) FROM aliases) FROM messages`).Scan(&rows, &aliases))
		if onDisk() || rows != 1 || aliases != 1 || s.Len() != 1 {
			t.Errorf("on disk %v, %d rows, %d aliases, %d in the index", onDisk(), rows, aliases, s.Len())
		}
	})
}

func TestDamagedRowIsSkipped(t *testing.T) {
	s := openMessages(t, "", seal.NewKey(), 1<<20)
	teststore.Commit(t, s, teststore.Push("up", "damaged"), teststore.Push("up", "whole"))
	exec(t, s.db, `UPDATE messages SET sealed = zeroblob(length(sealed)) WHERE seq = (SELECT min(seq) FROM messages)`)
	expectStored(t, s, "whole")
}

func TestRestoredCopyIssuesNoIDTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)))
		path, key := filepath.Join(t.TempDir(), "cache.db"), seal.NewKey()
		run := func(text string) broker.ID {
			s := openMessages(t, path, key, 1<<20)
			p := teststore.Push("up", text)
			teststore.Commit(t, s, p)
			must.Succeed(t, s.Close())
			time.Sleep(time.Second)
			return p.Message.ID
		}
		run("backed up")
		backup, err := os.ReadFile(path)
		must.Succeed(t, err)
		lost := run("lost")
		must.Succeed(t, os.WriteFile(path, backup, 0o600))
		fresh := run("fresh")

		s := openMessages(t, path, key, 1<<20)
		lostAt, err := s.Locate(lost)
		must.Succeed(t, err)
		freshAt, err := s.Locate(fresh)
		must.Succeed(t, err)
		if lostAt == 0 || freshAt <= lostAt {
			t.Errorf("the lost message is at %d, and the fresh one at %d", lostAt, freshAt)
		}
	})
}
