package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tacet-push/tacet/storage/internal/seal"
)

// Why a file cannot be opened before an import has finished.
var (
	ErrNtfy      = errors.New(`belongs to ntfy and is left untouched: stop ntfy, and run "tacet import" with these settings`)
	ErrImporting = errors.New(`is being imported: if that was interrupted, run "tacet import" again with these settings`)
)

// A file beside a database with one of these suffixes marks work that is not finished.
const (
	ImportingSuffix = ".importing"
	MigratingSuffix = ".migrating"
)

// A Format is one kind of database file, and how it came to be as it is.
type Format struct {
	Setting       string // the key that names such a file
	BackupName    string // that of its copy in a backup
	applicationID int32
	migrations    []string // the format version is their number
}

// A Header is what a file says about itself. Version 0 is an empty file or none.
type Header struct {
	applicationID int32
	Version       int
	KeyCheck      []byte
}

// Inspect reads a file's header without writing to it.
func Inspect(path string) (h Header, err error) {
	file := FollowLinks(path)
	if path != "" && Exists(file+ImportingSuffix) {
		return h, fmt.Errorf("%s %w", path, ErrImporting)
	}
	if path != "" && Exists(path+MigratingSuffix) {
		return h, fmt.Errorf(`%s is being migrated: if that was interrupted, run "tacet migrate to-sqlite" again`, path)
	}
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return h, nil
	}
	options := "mode=ro"
	if !Exists(file + "-wal") {
		options += "&immutable=1" // or SQLite would make a log, and stop at the journal that a crash left
	}
	db := Connect(path, 1, options)
	defer db.Close()
	var tables int
	var ours, ntfys bool
	err = db.QueryRow(`SELECT count(*), total(name = 'master_key') > 0, total(name = 'schemaVersion') > 0 FROM sqlite_schema`).
		Scan(&tables, &ours, &ntfys)
	switch {
	case ntfys && !ours, err != nil && Exists(file+"-journal"): // killed in a commit, and tacet keeps no journal
		return h, fmt.Errorf("%s %w", path, ErrNtfy)
	case err != nil:
	case ours:
		err = db.QueryRow(`SELECT application_id, user_version, key_check FROM pragma_application_id, pragma_user_version, master_key`).
			Scan(&h.applicationID, &h.Version, &h.KeyCheck)
	case tables > 0:
		return h, fmt.Errorf("%s is another program's database and is left untouched", path)
	}
	if err != nil {
		return h, fmt.Errorf("reading a database: %w", explain(path, err))
	}
	return h, nil
}

// Accepts says why a file with this header cannot be opened, or returns nil.
func (f Format) Accepts(path string, h Header, key seal.Key) error {
	switch {
	case h.applicationID != f.applicationID:
		return fmt.Errorf("%s is a tacet database, but not one for %s", path, f.Setting)
	case h.Version > len(f.migrations):
		return fmt.Errorf("%s has format %d, and this tacet reads up to %d: run a newer tacet", path, h.Version, len(f.migrations))
	case !key.Matches(h.KeyCheck):
		return fmt.Errorf("%s was sealed with a different key: name its own key file in storage-key-file", path)
	}
	return nil
}

// keepNtfyOut stops an ntfy that is started by mistake after an import. It would
// otherwise take the file for a very old one of its own, and migrate it.
const keepNtfyOut = `CREATE VIEW schemaVersion (id, version, min_version) AS VALUES (1, 1000000, 1000000);`

func (f Format) migrate(tx *sql.Tx, key seal.Key) error {
	var version int
	if err := tx.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == len(f.migrations) {
		return err
	}
	if version == 0 {
		_, err := tx.Exec(keepNtfyOut+`CREATE TABLE master_key (key_check BLOB NOT NULL) STRICT; INSERT INTO master_key VALUES (?)`, key.Check)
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

// LoadKey reads the master key. If the file is missing it is made, but only
// while none of the databases holds anything: a new key would not open them.
func LoadKey(path string, databases ...string) (seal.Key, error) {
	key, err := seal.ReadKey(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	for _, database := range databases {
		found, err := Inspect(database)
		if err != nil {
			return seal.Key{}, err
		}
		if found.Version != 0 {
			return seal.Key{}, fmt.Errorf("%s is sealed, and its key file %s is missing: put the file back or name it in "+
				"storage-key-file; without it the database cannot be read, and must be moved away to start afresh", database, path)
		}
	}
	return seal.MakeKey(path)
}
