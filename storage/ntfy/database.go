// Package ntfy reads the SQLite files of the ntfy server, for importing them.
// It never writes to an original, and leaves the client addresses in it unread.
package ntfy

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // the driver

	"github.com/tacet-push/tacet/internal/sys/secretfile"
)

// Parts are the suffixes of the files that hold one database's data.
var Parts = []string{"", "-wal", "-journal"}

// A Kind is one of ntfy's databases.
type Kind struct {
	table          string // has a row for each thing to import
	oldest, newest int64  // the schemas whose meaning is known
}

// The kinds, from ntfy 2.0 on.
var (
	Cache   = Kind{"messages", 10, 17}
	Auth    = Kind{"user", 2, 9}
	WebPush = Kind{"subscription", 1, 1}
)

// A Database is a private copy of one of ntfy's.
type Database struct {
	db      *sql.DB
	tables  []string
	version int64
	rows    int64
}

// Open copies a database into a folder and opens the copy. After a crash SQLite
// has to write before it can read, which the original must be spared.
func Open(path string, kind Kind, scratch string) (*Database, error) {
	private := filepath.Join(scratch, "copy.db")
	for _, suffix := range Parts {
		if err := secretfile.Copy(path+suffix, private+suffix); err != nil && (suffix == "" || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: private}).EscapedPath()+"?_pragma=synchronous(OFF)")
	if err != nil {
		return nil, err
	}
	d := &Database{db: db}
	if err := d.check(kind); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// check accepts a newer schema unless its min_version forbids it, since ntfy only adds to them.
func (d *Database) check(kind Kind) error {
	for r, err := range d.query(`SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		if err != nil {
			return err
		}
		d.tables = append(d.tables, r.text("name"))
	}
	if !slices.Contains(d.tables, kind.table) {
		return fmt.Errorf("it has no table %q, so it is another of ntfy's databases: check the settings", kind.table)
	}
	var needed int64
	err := d.each("schemaVersion", func(r row) {
		if r.number("id") == 1 {
			d.version, needed = r.number("version"), r.number("min_version")
		}
	})
	switch {
	case err != nil:
		return err
	case d.version < kind.oldest:
		return fmt.Errorf("its schema %d is too old: start ntfy 2.0 or later on it once", d.version)
	case needed > kind.newest:
		return fmt.Errorf("it needs a reader of schema %d, and this tacet knows up to %d: run a newer tacet", needed, kind.newest)
	}
	return d.db.QueryRow(`SELECT count(*) FROM ` + kind.table).Scan(&d.rows)
}

// Len returns the number of messages, users or subscriptions.
func (d *Database) Len() int64 { return d.rows }

// Close leaves the copy in its folder.
func (d *Database) Close() error { return d.db.Close() }

// table yields a table's rows, oldest first. One that the schema lacks has none.
func (d *Database) table(name string) iter.Seq2[row, error] {
	if !slices.Contains(d.tables, name) {
		return func(func(row, error) bool) {}
	}
	return d.query(`SELECT * FROM ` + name + ` ORDER BY rowid`)
}

func (d *Database) each(table string, do func(row)) error {
	for r, err := range d.table(table) {
		if err != nil {
			return err
		}
		do(r)
	}
	return nil
}
