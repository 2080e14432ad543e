package storage

import (
	"cmp"
	"context"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

// ErrInUse means that another tacet process has a database open.
var ErrInUse = errors.New("in use by another tacet process")

// Why a file cannot be opened before an import has finished.
var (
	errNtfy      = errors.New(`belongs to ntfy and is left untouched: stop ntfy, and run "tacet import" with these settings`)
	errImporting = errors.New(`is being imported: if that was interrupted, run "tacet import" again with these settings`)
)

// A format is one kind of database file, and how it came to be as it is.
type format struct {
	setting       string // the key that names such a file
	applicationID int32
	migrations    []string // the format version is their number
}

// A database is one SQLite file, which no other tacet process has open.
type database struct {
	path    string
	writer  *sql.DB // one connection
	readers *sql.DB
	lock    *flock.Flock // nil in memory
}

const maxReaders = 4

// openDatabase opens a file, or memory if the path is empty. A file that cannot
// be used is refused before anything is written to it.
func openDatabase(path string, f format, key Key) (_ *database, err error) {
	d := &database{path: path}
	defer func() {
		if err != nil {
			_ = d.close()
		}
	}()
	if path != "" {
		if d.lock, err = claimFile(path, f, key); err != nil {
			return nil, err
		}
	}
	_, _ = sqlite.Fdatasync(true) // as durable as fsync, which remains where this fails
	d.writer = connect(path, 1, "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=fullfsync(ON)&_pragma=secure_delete(ON)&_pragma=foreign_keys(ON)"+
		"&_pragma=journal_size_limit(8388608)") // or the log would keep the size that it reached during a backup
	d.readers = d.writer
	if path != "" {
		d.readers = connect(path, maxReaders, "_query_only=1&_pragma=cache_size(64)")
	}
	if err := d.transact(func(tx *sql.Tx) error { return f.migrate(tx, key) }); err != nil {
		return nil, fmt.Errorf("opening %s: %w", f.setting, err)
	}
	return d, nil
}

// claimFile takes the file's lock, checks what it holds, and makes it if it is
// missing. SQLite would make it readable by all.
func claimFile(path string, f format, key Key) (*flock.Flock, error) {
	lock, err := lockFile(path)
	if err != nil {
		return nil, err
	}
	found, err := inspect(path)
	if err != nil {
		return lock, err
	}
	if found.version != 0 {
		return lock, cmp.Or(f.accepts(path, found, key), checkWritable(path))
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return lock, fmt.Errorf("making %s: %w", f.setting, err)
	}
	return lock, file.Close()
}

// checkWritable is needed because SQLite opens for reading what it cannot write,
// and keeps it so after the cause has passed.
func checkWritable(path string) error {
	path = followLinks(path)
	for _, part := range []string{path, path + "-wal", path + "-shm"} {
		if file, err := os.OpenFile(part, os.O_WRONLY, 0); err == nil {
			_ = file.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("a database must be writable: %w", err)
		}
	}
	return nil
}

func lockFile(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("making the folder of %s: %w", path, err)
	}
	lock := flock.New(followLinks(path) + ".lock")
	if free, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	} else if !free {
		return nil, fmt.Errorf("%s is %w", path, ErrInUse)
	}
	return lock, nil
}

func connect(path string, connections int, options string) *sql.DB {
	name := ":memory:"
	if path != "" {
		name = (&url.URL{Path: filepath.Clean(path)}).EscapedPath()
	}
	db := must(sql.Open("sqlite", "file:"+name+"?_pragma=busy_timeout(5000)&_pragma=temp_store(MEMORY)&"+options))
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// A header is what a file says about itself. Version 0 is an empty file or none.
type header struct {
	applicationID int32
	version       int
	keyCheck      []byte
}

// inspect reads a file's header without writing to it.
func inspect(path string) (h header, err error) {
	file := followLinks(path)
	if path != "" && exists(file+importingSuffix) {
		return h, fmt.Errorf("%s %w", path, errImporting)
	}
	if path != "" && exists(path+migratingSuffix) {
		return h, fmt.Errorf(`%s is being migrated: if that was interrupted, run "tacet migrate to-sqlite" again`, path)
	}
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return h, nil
	}
	options := "mode=ro"
	if !exists(file + "-wal") {
		options += "&immutable=1" // or SQLite would make a log, and stop at the journal that a crash left
	}
	db := connect(path, 1, options)
	defer db.Close()
	var tables int
	var ours, ntfys bool
	err = db.QueryRow(`SELECT count(*), total(name = 'master_key') > 0, total(name = 'schemaVersion') > 0 FROM sqlite_schema`).
		Scan(&tables, &ours, &ntfys)
	switch {
	case ntfys && !ours, err != nil && exists(file+"-journal"): // killed in a commit, and tacet keeps no journal
		return h, fmt.Errorf("%s %w", path, errNtfy)
	case err != nil:
	case ours:
		err = db.QueryRow(`SELECT application_id, user_version, key_check FROM pragma_application_id, pragma_user_version, master_key`).
			Scan(&h.applicationID, &h.version, &h.keyCheck)
	case tables > 0:
		return h, fmt.Errorf("%s is another program's database and is left untouched", path)
	}
	if err != nil {
		return h, fmt.Errorf("reading a database: %w", explain(path, err))
	}
	return h, nil
}

func (f format) accepts(path string, h header, key Key) error {
	switch {
	case h.applicationID != f.applicationID:
		return fmt.Errorf("%s is a tacet database, but not one for %s", path, f.setting)
	case h.version > len(f.migrations):
		return fmt.Errorf("%s has format %d, and this tacet reads up to %d: run a newer tacet", path, h.version, len(f.migrations))
	case subtle.ConstantTimeCompare(h.keyCheck, key.check) != 1:
		return fmt.Errorf("%s was sealed with a different key: name its own key file in storage-key-file", path)
	}
	return nil
}

// keepNtfyOut stops an ntfy that is started by mistake after an import. It would
// otherwise take the file for a very old one of its own, and migrate it.
const keepNtfyOut = `CREATE VIEW schemaVersion (id, version, min_version) AS VALUES (1, 1000000, 1000000);`

func (f format) migrate(tx *sql.Tx, key Key) error {
	var version int
	if err := tx.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == len(f.migrations) {
		return err
	}
	if version == 0 {
		_, err := tx.Exec(keepNtfyOut+`CREATE TABLE master_key (key_check BLOB NOT NULL) STRICT; INSERT INTO master_key VALUES (?)`, key.check)
		if err != nil {
			return err
		}
	}
	for _, migration := range f.migrations[version:] {
		if _, err := tx.Exec(migration); err != nil {
			return err
		}
	}
	_, err := tx.Exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, f.applicationID, len(f.migrations)))
	return err
}

func (d *database) transact(do func(*sql.Tx) error) (err error) {
	defer func() { err = explain(d.path, err) }()
	tx, err := d.writer.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // SQLite has rolled back already after some errors
		return err
	}
	return tx.Commit()
}

// scrub empties the write-ahead log, where deleted rows would otherwise linger.
// It does not wait out a long read, such as a backup's, since commits wait for it.
func (d *database) scrub() error {
	ctx := context.Background()
	conn, err := d.writer.Conn(ctx) // so that no other change meets the short timeout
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

// eachRow runs a query and calls do for each row.
func eachRow(db querier, query string, do func(*sql.Rows) error, parameters ...any) error {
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

func (d *database) close() error {
	var err error
	if d.writer != nil {
		err = errors.Join(d.readers.Close(), d.writer.Close())
	}
	if d.lock != nil {
		err = errors.Join(err, d.lock.Close())
	}
	return err
}
