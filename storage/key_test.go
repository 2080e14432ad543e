package storage

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/property"
)

func TestIDsRoundTrip(t *testing.T) {
	ids, other := NewKey().ids, NewKey().ids
	property.Check(t, func(t *rapid.T) {
		seq := broker.Seq(rapid.Uint64Range(1, 1<<seqBits-1).Draw(t, "seq"))
		message, mark := ids.message(seq), ids.mark(seq)
		if _, valid := broker.ParseID(string(message)); !valid || message == mark || ids.place(message) != seq || ids.place(mark) != seq {
			t.Fatalf("place %d has the IDs %s and %s", seq, message, mark)
		}
		if other.place(message) == seq {
			t.Fatalf("another key reads %s", message)
		}
	})
}

// Stored data and phones' cursors depend on these staying as they are.
func TestDerivationsAreStable(t *testing.T) {
	key := deriveKey(bytes.Repeat([]byte{7}, keySize))
	topicKey := key.topic("upAbcdefghijkl")
	got := fmt.Sprintf("%x %x %x %x %s", key.check[:4], topicKey.tag, topicKey.secret[:4], topicKey.label("once:", "x"), key.ids.message(1))
	if want := "297ce537 8cbde5a2113faf4e8627bed977513154 df07a4ac d1308757f1a73533 VF7aSRWCdB1A"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMessageOpensOnlyWithItsTopicName(t *testing.T) {
	key := NewKey()
	right, wrong := key.topic("upRight"), key.topic("upWrong")
	sealed := right.sealer().seal([]byte("text"), nil)
	for name, s := range map[string]sealer{"another topic": wrong.sealer(), "the master key alone": key.records} {
		if _, err := s.open(sealed, nil); err == nil {
			t.Errorf("%s opens it", name)
		}
	}
	if plain, err := right.sealer().open(sealed, nil); string(plain) != "text" {
		t.Errorf("its own topic gives %q, %v", plain, err)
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
		if (err == nil) != valid || valid && !bytes.Equal(key.check, made.check) {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestUnusableDatabaseIsRefusedUntouched(t *testing.T) {
	key := NewKey()
	prepared := func(statement string) func(string) {
		return func(path string) {
			s := openMessages(t, path, key, 1)
			exec(t, s.db, statement)
			must.Succeed(t, s.Close())
		}
	}
	foreign := func(statement string) func(string) {
		return func(path string) {
			db := connect(path, 1, "")
			exec(t, &database{writer: db}, statement)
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
	must.Succeed(t, openMessages(t, database, NewKey(), 1).Close())
	_, err := LoadKey(keyFile, "", database)
	if _, statErr := os.Stat(keyFile); err == nil || !strings.Contains(err.Error(), "is missing") || statErr == nil {
		t.Errorf("got %v, and a key file: %v", err, statErr == nil)
	}
}
