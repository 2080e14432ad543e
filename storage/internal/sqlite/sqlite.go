// Package sqlite keeps messages, accounts and records in files that one process has open.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// A Database is one SQLite file, which no other tacet process has open.
type Database struct {
	path    string
	Writer  *sql.DB // one connection
	Readers *sql.DB
	lock    *flock.Flock // nil in memory

	// logErased is false while the log may have erased rows: after a failure to empty it, or a crash.
	logErased atomic.Bool
}

const maxReaders = 4

// OpenDatabase opens a file, or memory if the path is empty. A file that cannot
// be used is refused before anything is written to it.
func OpenDatabase(path string, f Format, key seal.Key) (_ *Database, err error) {
	d := &Database{path: path}
	defer func() {
		if err != nil {
			_ = d.Close()
		}
	}()
	if path != "" {
		if d.lock, err = claimFile(path, f, key); err != nil {
			return nil, err
		}
	}
	_, _ = sqlite.Fdatasync(true) // as durable as fsync, which remains where this fails
	d.Writer = Connect(path, 1, "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=fullfsync(ON)&_pragma=secure_delete(ON)&_pragma=foreign_keys(ON)"+
		"&_pragma=journal_size_limit(8388608)") // or the log would keep the size that it reached during a backup
	d.Readers = d.Writer
	if path != "" {
		d.Readers = Connect(path, maxReaders, "_query_only=1&_pragma=cache_size(64)")
	}
	if err := d.Transact(func(tx *sql.Tx) error { return f.migrate(tx, key) }); err != nil {
		return nil, fmt.Errorf("opening %s: %w", f.Setting, err)
	}
	if err := d.Reseal(key); err != nil {
		return nil, fmt.Errorf("sealing %s with the newest key: %w", f.Setting, err)
	}
	return d, nil
}

// claimFile takes the file's lock, checks what it holds, and copies it if it needs a
// migration. It makes a missing one, which SQLite would make readable by all.
func claimFile(path string, f Format, key seal.Key) (*flock.Flock, error) {
	lock, err := LockFile(path)
	if err != nil {
		return nil, err
	}
	found, err := Inspect(path)
	if err != nil {
		return lock, err
	}
	if found.Version != 0 {
		if err := cmp.Or(f.Accepts(path, found, key), checkWritable(path)); err != nil {
			return lock, err
		}
		return lock, f.keepOldFormat(path, found.Version)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return lock, fmt.Errorf("making %s: %w", f.Setting, err)
	}
	return lock, file.Close()
}

// Check is what claimFile would say of a file, which a server may have open. A missing one passes.
func (f Format) Check(path, keyFile string) error {
	found, err := Inspect(path)
	if err != nil || found.Version == 0 && !Exists(keyFile) {
		return err
	}
	key, err := LoadKey(keyFile, path) // makes none, since the key exists or the file is sealed
	if err != nil || found.Version == 0 {
		return err
	}
	return cmp.Or(f.Accepts(path, found, key), checkWritable(path))
}

// Connect opens a pool of connections, with no lock and no check of the format.
func Connect(path string, connections int, options string) *sql.DB {
	name := ":memory:"
	if path != "" {
		name = (&url.URL{Path: filepath.Clean(path)}).EscapedPath()
	}
	db := must.Get(sql.Open("sqlite", "file:"+name+"?_pragma=busy_timeout(5000)&_pragma=temp_store(MEMORY)&"+options))
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// Transact commits if do succeeds, and rolls back otherwise.
func (d *Database) Transact(do func(*sql.Tx) error) (err error) {
	defer func() { err = explain(d.path, err) }()
	tx, err := d.Writer.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite has rolled back already after some errors
		return err
	}
	return tx.Commit()
}

// TruncateLog empties the write-ahead log, where deleted rows would otherwise linger.
// It does not wait out a long read, such as a backup's, since commits wait for it.
func (d *Database) TruncateLog() (err error) {
	defer func() { d.logErased.Store(err == nil) }()
	ctx := context.Background()
	conn, err := d.Writer.Conn(ctx) // so that no other change meets the short timeout
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 100`); err != nil {
		return err
	}
	defer func() { _, _ = conn.ExecContext(ctx, `PRAGMA busy_timeout = 5000`) }()
	var busy, frames, moved int
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	if err == nil && busy != 0 {
		return errors.New("another program is reading the database, so its log cannot be emptied")
	}
	return err
}

// A querier is a database or a transaction.
type querier interface {
	Query(query string, parameters ...any) (*sql.Rows, error)
}

// EachRow runs a query and calls do for each row.
func EachRow(db querier, query string, do func(*sql.Rows) error, parameters ...any) error {
	rows, err := db.Query(query, parameters...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := do(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Close also gives up the lock.
func (d *Database) Close() error {
	var err error
	if d.Writer != nil {
		err = errors.Join(d.Readers.Close(), d.Writer.Close())
	}
	if d.lock != nil {
		err = errors.Join(err, d.lock.Close())
	}
	return err
}
