package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// A Migration moves an installation between SQLite and PostgreSQL. Both use one
// key, so messages move sealed as they are. The source is left as it was.
type Migration struct {
	Database            *Postgres
	CacheFile, AuthFile string // either may be empty
	RecordFiles         []RecordPlace
	Progress            func(what string, done, total int64)
}

// A RecordPlace is a RecordFile, as the settings name it. The kinds that have
// none are kept in auth-file.
type RecordPlace struct {
	Setting, Path string
	KeyFile       string // if it is not the installation's
	Kind          seal.Kind
}

// open opens a file under a path, with its own key if it has one.
func (m Migration) open(path string, f sqliteFile) (_ *sqlite.Database, err error) {
	key := m.Database.key
	if f.keyFile != "" {
		if key, err = seal.ReadKey(f.keyFile); err != nil {
			return nil, err
		}
	}
	return sqlite.OpenDatabase(path, f.format, key)
}

const accountRecords = "users, tiers and owners"

// exclusively runs a transaction while no node runs, or can start.
func (m Migration) exclusively(ctx context.Context, do func(_ pgx.Tx, used bool) error) error {
	return pgx.BeginFunc(ctx, m.Database.pool, func(tx pgx.Tx) error {
		err := keepNodesOut(ctx, tx)
		var used bool
		if err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `SELECT seq > 0 OR EXISTS (SELECT FROM tacet.records) FROM tacet.head`).Scan(&used); err != nil {
			return err
		}
		return do(tx, used)
	})
}

// counter returns what to call after each of a number of rows.
func (m Migration) counter(what string, total int64) func() {
	var done int64
	return func() {
		done++
		m.Progress(what, done, total)
	}
}

func copying(what string, err error) error {
	if err != nil {
		return fmt.Errorf("copying %s: %w", what, err)
	}
	return nil
}

// A sqliteFile is one that a migration reads or makes.
type sqliteFile struct {
	path, keyFile string
	format        sqlite.Format
	copy          func(*sqlite.Database) error
}
