// Package importer replaces ntfy's SQLite files by tacet's.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
	"github.com/tacet-push/tacet/storage/ntfy"
)

// An Import replaces ntfy's databases by tacet's, under the same names. A path
// may be empty, or name a file that is missing or is tacet's already.
type Import struct {
	AuthFile, CacheFile, WebPushFile string
	AttachmentDir, KeyFile           string
	Endpoints                        topic.Patterns

	// Progress is told how many of a file's rows have been read.
	Progress func(path string, done, total int64)
}

// An ImportSummary says what an import did.
type ImportSummary struct {
	Carried, Skipped map[string]int64 // counts by what, and for Skipped also why
	Originals        []string         // where ntfy's databases are kept, by this run or an earlier one
	Replaced         int              // databases, by this run
	Earlier          []string         // the databases that were tacet's already

	CacheSize    int64 // what the messages count against cache-size-limit
	CaseMatters  bool  // ntfy may have matched the rules regardless of case
	OwnerChanged bool  // ntfy's files belong to another user than the new ones
}

// An importer is an Import under way.
type importer struct {
	Import
	ImportSummary
	key   seal.Key
	names map[ntfy.UserID]string // of the users that are carried over
}

// A conversion is one database to import.
type conversion struct {
	*handover
	format  sqlite.Format
	kind    ntfy.Kind
	convert func(from *ntfy.Database, to *sqlite.Database) error
}

func (im Import) start() *importer {
	return &importer{Import: im, ImportSummary: ImportSummary{Carried: make(map[string]int64), Skipped: make(map[string]int64)}}
}

// conversions begin with auth-file, whose users the others refer to. It is
// replaced last, so that a second run still finds them.
func (r *importer) conversions() []conversion {
	return slices.DeleteFunc([]conversion{
		{newHandover(r.AuthFile), sqlite.AccountsFormat, ntfy.Auth, r.accounts},
		{newHandover(r.CacheFile), sqlite.MessagesFormat, ntfy.Cache, r.messages},
		{newHandover(r.WebPushFile), sqlite.RecordsFormat("web-push-file"), ntfy.WebPush, r.browsers},
	}, func(c conversion) bool { return c.path == "" })
}

// Run builds all the new databases, and only then puts them in place. It can be
// killed at any point and run again.
func (im Import) Run() (_ ImportSummary, err error) {
	r := im.start()
	var pending, earlier []conversion
	for _, c := range r.conversions() {
		defer func() { err = errors.Join(err, c.release()) }()
		switch found, err := c.claim(); {
		case err != nil:
			return r.ImportSummary, err
		case found == heldByNtfy:
			pending = append(pending, c)
		case found == heldByTacet:
			earlier, r.Earlier = append(earlier, c), append(r.Earlier, c.path)
		}
	}
	if len(pending) > 0 {
		if err = r.loadKey(earlier); err == nil {
			err = r.replace(pending)
		}
	}
	for _, c := range r.conversions() {
		if sqlite.Exists(c.aside()) {
			r.Originals = append(r.Originals, c.aside())
		}
	}
	return r.ImportSummary, err
}

// loadKey makes sure that one key will open the old databases and the new.
func (r *importer) loadKey(earlier []conversion) (err error) {
	if r.KeyFile == "" {
		return errors.New("set storage-key-file: without auth-file or cache-file the key has no place of its own")
	}
	if r.key, err = sqlite.LoadKey(r.KeyFile, r.Earlier...); err != nil {
		return err
	}
	for _, c := range earlier {
		found, err := sqlite.Inspect(c.path)
		if err := cmp.Or(err, c.format.Accepts(c.path, found, r.key)); err != nil {
			return err
		}
	}
	return nil
}

func (r *importer) replace(pending []conversion) error {
	for _, c := range pending {
		if err := r.build(c); err != nil {
			return fmt.Errorf("importing %s: %w", c.path, err)
		}
	}
	for _, c := range pending {
		if err := c.untouched(); err != nil {
			return err
		}
	}
	for _, c := range slices.Backward(pending) {
		r.OwnerChanged = r.OwnerChanged || ownersDiffer(c.path, c.built())
		for _, step := range c.steps() {
			if err := step(); err != nil {
				return fmt.Errorf("replacing %s: %w", c.path, err)
			}
		}
		r.Replaced++
	}
	return nil
}

func (r *importer) build(c conversion) error {
	if err := os.Mkdir(c.workDir(), 0o700); err != nil {
		return err
	}
	from, err := ntfy.Open(c.path, c.kind, c.workDir())
	if err != nil {
		return err
	}
	to, err := sqlite.OpenDatabase(c.built(), c.format, r.key)
	if err != nil {
		return errors.Join(err, from.Close())
	}
	return errors.Join(secretfile.SyncName(c.path), c.convert(from, to), to.TruncateLog(), to.Close(), from.Close())
}
