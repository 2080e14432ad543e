package storage

import (
	"database/sql"
	"fmt"
	"slices"
	"sync"

	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
)

const createRecords = `CREATE TABLE records (kind TEXT, key BLOB, sealed BLOB NOT NULL, PRIMARY KEY (kind, key)) STRICT;`

func recordsFormat(setting string) format {
	return format{setting: setting, applicationID: 0x74637452, migrations: []string{createRecords}} // "tctR"
}

// A Kind names a table of records. It is stored, so it never changes.
type Kind string

// The kinds.
const (
	KindBrowser    Kind = "browser"
	KindBinding    Kind = "binding"
	KindRevocation Kind = "revocation"
)

// A table is the records of one kind, each sealed under the master key alone.
type table struct {
	db   *database
	key  Key
	kind Kind

	mu    sync.Mutex // held from writing a change to applying it
	apply func(records.Change)
}

// Table returns the records of a kind that are kept beside the accounts.
func (s *Accounts) Table(kind Kind) records.Table { return &table{db: s.db, key: s.key, kind: kind} }

// A RecordFile is a database that holds nothing but one table of records.
type RecordFile struct{ table }

// OpenRecords opens the file that a setting names, or memory if the path is empty.
func OpenRecords(setting, path string, kind Kind, key Key) (*RecordFile, error) {
	db, err := openDatabase(path, recordsFormat(setting), key)
	if err != nil {
		return nil, err
	}
	return &RecordFile{table{db: db, key: key, kind: kind}}, nil
}

// Close closes the database. Nothing else may be running.
func (f *RecordFile) Close() error { return f.db.close() }

func (t *table) Key(name string) records.Key {
	return records.Key(t.key.topic(topic.Name(string(t.kind) + " " + name)).tag) // the space keeps it apart from any topic's tag
}

// context ties a sealed record to its row, so that rows cannot be swapped.
func (t *table) context(key records.Key) []byte { return append([]byte(t.kind+" "), key[:]...) }

func (t *table) Follow(apply func(records.Change)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.apply = apply
	return eachRow(t.db.readers, `SELECT key, sealed FROM records WHERE kind = ?`, func(row *sql.Rows) error {
		var key tagColumn
		var sealed []byte
		if err := row.Scan(&key, &sealed); err != nil {
			return err
		}
		value, err := t.key.records.open(sealed, t.context(records.Key(key.Tag)))
		if err != nil {
			return fmt.Errorf("a %s: %w", t.kind, err)
		}
		apply(records.Change{Key: records.Key(key.Tag), Value: append([]byte{}, value...)})
		return nil
	}, t.kind)
}

func (t *table) Save(changes ...records.Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.db.transact(func(tx *sql.Tx) (err error) {
		for _, c := range changes {
			if c.Value == nil {
				_, err = tx.Exec(`DELETE FROM records WHERE kind = ? AND key = ?`, t.kind, c.Key[:])
			} else {
				_, err = tx.Exec(`INSERT OR REPLACE INTO records VALUES (?, ?, ?)`, t.kind, c.Key[:], t.key.records.seal(c.Value, t.context(c.Key)))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("storing a %s: %w", t.kind, err)
	}
	for _, c := range changes {
		if t.apply != nil {
			t.apply(c)
		}
	}
	if slices.ContainsFunc(changes, func(c records.Change) bool { return c.Value == nil }) {
		_ = t.db.scrub() // the change stands; the next one, or closing, empties the log
	}
	return nil
}
