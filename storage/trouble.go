package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tacet-push/tacet/broker"
)

// A trouble is a failure of the disk or of a file, so the same request may succeed later.
type trouble struct {
	where string
	err   error
}

func (t trouble) Error() string        { return t.where + ": " + t.err.Error() }
func (t trouble) Unwrap() error        { return t.err }
func (t trouble) Is(target error) bool { return target == broker.ErrUnavailable }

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
		return trouble{where + ": " + cause, err}
	}
	return fmt.Errorf("%s: %w", where, err)
}

// explainFolder tells a failure of the attachments' folder from one of an upload's body.
func explainFolder(err error) error {
	_, onPath := errors.AsType[*fs.PathError](err)
	if _, onLink := errors.AsType[*os.LinkError](err); onPath || onLink {
		return trouble{"attachment-cache-dir", err}
	}
	return err
}

// explainBucket marks a failed request to S3 as one that may succeed later.
func explainBucket(err error) error {
	if err != nil {
		return trouble{"attachment-cache-dir", err}
	}
	return nil
}
