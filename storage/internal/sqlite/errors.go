package sqlite

import (
	"cmp"
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tacet-push/tacet/storage/internal/rules"
)

const (
	diskFull     = "the disk is full"
	fileDamaged  = `it is damaged: stop the server, and use "tacet restore --replace" or move the file away`
	primaryCodes = 0xff
)

// causes are by SQLite's extended or primary code. Its own texts name few of them.
var causes = map[int]string{
	sqlite3.SQLITE_FULL:          diskFull,
	sqlite3.SQLITE_IOERR_SHMSIZE: diskFull,
	sqlite3.SQLITE_IOERR_FSYNC:   "the disk did not confirm a write, and may be failing",
	sqlite3.SQLITE_IOERR_WRITE:   "writing failed: the disk may be read-only, over its quota or failing",
	sqlite3.SQLITE_IOERR:         "the disk may be failing",
	sqlite3.SQLITE_READONLY:      "it is read-only",
	sqlite3.SQLITE_CANTOPEN:      "its folder may be read-only, or too many files are open",
	sqlite3.SQLITE_BUSY:          "another program has locked it",
	sqlite3.SQLITE_CORRUPT:       fileDamaged,
	sqlite3.SQLITE_NOTADB:        fileDamaged,
}

// explain says what an error of SQLite's means for a file, and leaves other errors as they are.
func explain(path string, err error) error {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	where := cmp.Or(path, "the database in memory")
	if cause := cmp.Or(causes[e.Code()], causes[e.Code()&primaryCodes]); cause != "" {
		return rules.Unavailable(where+": "+cause, err)
	}
	return fmt.Errorf("%s: %w", where, err)
}
