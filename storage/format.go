package storage

import (
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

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
