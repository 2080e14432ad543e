package storage

import (
	"database/sql"
	"fmt"
	"log/slog"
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
	log  *slog.Logger

	mu    sync.Mutex // held from writing a change to applying it
	apply func(records.Change)
}

// Table returns the records of a kind that are kept beside the accounts.
func (s *Accounts) Table(kind Kind) records.Table {
	return &table{db: s.db, key: s.key, kind: kind, log: s.log}
}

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

func (k Key) record(kind Kind, name string) records.Key {
	return records.Key(k.topic(topic.Name(string(kind) + " " + name)).tag) // the space keeps it apart from any topic's tag
}

// recordContext ties a sealed record to its row, so that rows cannot be swapped.
func recordContext(kind Kind, key records.Key) []byte { return append([]byte(kind+" "), key[:]...) }

// sealRecord returns nil for a removal.
func (k Key) sealRecord(kind Kind, c records.Change) []byte {
	if c.Value == nil {
		return nil
	}
	return k.records.seal(c.Value, recordContext(kind, c.Key))
}

// openRecord never returns nil for a value, which would mean a removal.
func (k Key) openRecord(kind Kind, key records.Key, sealed []byte, log *slog.Logger) []byte {
	value, err := k.records.open(sealed, recordContext(kind, key))
	if err != nil {
		reportUnreadable(log, kind)
		return []byte(records.Unreadable)
	}
	return append([]byte{}, value...)
}

func (t *table) Key(name string) records.Key { return t.key.record(t.kind, name) }

func (t *table) Follow(apply func(records.Change)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.apply = apply
	err := eachRow(t.db.readers, `SELECT key, sealed FROM records WHERE kind = ?`, func(row *sql.Rows) error {
		var key tagColumn
		var sealed []byte
		if err := row.Scan(&key, &sealed); err != nil {
			return err
		}
		c := records.Change{Key: records.Key(key.Tag)}
		c.Value = t.key.openRecord(t.kind, c.Key, sealed, t.log)
		apply(c)
		return nil
	}, t.kind)
	return explain(t.db.path, err)
}

func (*table) Refresh() error { return nil }

// revisedAtOnce keeps each transaction of a Revise short.
const revisedAtOnce = 1000

func (t *table) Revise(plan func() []records.Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for some := range slices.Chunk(plan(), revisedAtOnce) {
		if err := t.save(some); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) Save(changes ...records.Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.save(changes)
}

func (t *table) save(changes []records.Change) error {
	err := t.db.transact(func(tx *sql.Tx) (err error) {
		for _, c := range changes {
			if c.Value == nil {
				_, err = tx.Exec(`DELETE FROM records WHERE kind = ? AND key = ?`, t.kind, c.Key[:])
			} else {
				_, err = tx.Exec(`INSERT OR REPLACE INTO records VALUES (?, ?, ?)`, t.kind, c.Key[:], t.key.sealRecord(t.kind, c))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("storing the %s: %w", t.kind, err)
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
