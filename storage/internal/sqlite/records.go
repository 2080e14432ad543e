package sqlite

import (
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const createRecords = `CREATE TABLE records (kind TEXT, key BLOB, sealed BLOB NOT NULL, PRIMARY KEY (kind, key)) STRICT;`

// RecordsFormat is that of a RecordFile.
func RecordsFormat(setting string) Format {
	names := map[string]string{"web-push-file": "web-push.db", "wake-dir": "wake/revocations.db"}
	return Format{Setting: setting, BackupName: names[setting], applicationID: 0x74637452, migrations: []string{createRecords}} // "tctR"
}

// A table is the records of one kind, each sealed under the master key alone.
type table struct {
	db   *Database
	key  seal.Key
	kind seal.Kind
	log  *slog.Logger

	mu    sync.Mutex // held from writing a change to applying it
	apply func(records.Change)
}

// Table returns the records of a kind that are kept beside the accounts.
func (s *Accounts) Table(kind seal.Kind) records.Table {
	return &table{db: s.db, key: s.key, kind: kind, log: s.log}
}

// Table returns the records of a kind that a server without accounts keeps beside its messages.
func (s *Messages) Table(kind seal.Kind) records.Table {
	return &table{db: s.db, key: s.key, kind: kind, log: s.log}
}

// TableIn returns the records of a kind in a database that is open already.
func TableIn(db *Database, kind seal.Kind, key seal.Key) records.Table {
	return &table{db: db, key: key, kind: kind}
}

// A RecordFile is a database that holds nothing but one table of records.
type RecordFile struct{ table }

// OpenRecords opens the file that a setting names, or memory if the path is empty.
func OpenRecords(setting, path string, kind seal.Kind, key seal.Key) (*RecordFile, error) {
	db, err := OpenDatabase(path, RecordsFormat(setting), key)
	if err != nil {
		return nil, err
	}
	return &RecordFile{table{db: db, key: key, kind: kind}}, nil
}

// Close closes the database. Nothing else may be running.
func (f *RecordFile) Close() error { return f.db.Close() }

func (t *table) Key(name string) records.Key { return t.key.Record(t.kind, name) }

func (t *table) Follow(apply func(records.Change)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.apply = apply
	err := EachRow(t.db.Readers, `SELECT key, sealed FROM records WHERE kind = ?`, func(row *sql.Rows) error {
		var key seal.TagColumn
		var sealed []byte
		if err := row.Scan(&key, &sealed); err != nil {
			return err
		}
		c := records.Change{Key: records.Key(key.Tag)}
		c.Value = t.key.OpenRecord(t.kind, c.Key, sealed, t.log)
		apply(c)
		return nil
	}, t.kind)
	return explain(t.db.path, err)
}

func (*table) Refresh() error { return nil }

func (t *table) Revise(plan func() []records.Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for some := range slices.Chunk(plan(), rules.RevisedAtOnce) {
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
	err := t.db.Transact(func(tx *sql.Tx) error { return writeRecords(tx, t.key, t.kind, changes) })
	if err != nil {
		return fmt.Errorf("storing the %s: %w", t.kind, err)
	}
	for _, c := range changes {
		if t.apply != nil {
			t.apply(c)
		}
	}
	if slices.ContainsFunc(changes, func(c records.Change) bool { return c.Value == nil }) {
		_ = t.db.TruncateLog() // the change stands; the next one, or closing, empties the log
	}
	return nil
}

func writeRecords(tx *sql.Tx, key seal.Key, kind seal.Kind, changes []records.Change) (err error) {
	for _, c := range changes {
		if c.Value == nil {
			_, err = tx.Exec(`DELETE FROM records WHERE kind = ? AND key = ?`, kind, c.Key[:])
		} else {
			_, err = tx.Exec(`INSERT OR REPLACE INTO records VALUES (?, ?, ?)`, kind, c.Key[:], key.SealRecord(kind, c))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LogTo is like that of Accounts.
func (f *RecordFile) LogTo(log *slog.Logger) { f.log = log }
