package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/internal/sys/smallfile"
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
	Kind          Kind
}

// keyIn returns the key in a file, or the installation's if none is named.
func (m Migration) keyIn(file string) (Key, error) {
	if file == "" {
		return m.Database.key, nil
	}
	return readKey(file)
}

const accountRecords = "users, tiers and owners"

// CheckKey reports whether a key file opens every database that exists among these.
func CheckKey(keyFile string, databases ...string) error {
	key, err := readKey(keyFile)
	for _, path := range databases {
		if err == nil && exists(path) {
			err = Verify(path, key)
		}
	}
	return err
}

// alone runs a transaction while no node runs, or can start.
func (m Migration) alone(ctx context.Context, do func(_ pgx.Tx, used bool) error) error {
	return pgx.BeginFunc(ctx, m.Database.pool, func(tx pgx.Tx) error {
		var free bool
		err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1), pg_advisory_xact_lock($2)`, lockRunning, lockSetUp).Scan(&free, nil)
		if err != nil {
			return err
		} else if !free {
			return errors.New("a node is running on database-url: stop them all first")
		}
		// The locks keep a command from changing anything meanwhile.
		_, err = tx.Exec(ctx, `
			SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL enable_seqscan = on;
			SELECT FROM tacet.head FOR UPDATE; SELECT FROM tacet.revision FOR UPDATE`)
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

// ToPostgres copies the SQLite files into an empty database.
func (o Options) ToPostgres(ctx context.Context, progress func(what string, done, total int64)) error {
	// The key is checked first, or the database would be marked with one that may be wrong.
	return o.migrate(ctx, Migration.ToPostgres, progress, o.CacheFile, o.AuthFile)
}

// ToSQLite copies the database into new SQLite files.
func (o Options) ToSQLite(ctx context.Context, progress func(what string, done, total int64)) error {
	return o.migrate(ctx, Migration.ToSQLite, progress)
}

func (o Options) migrate(ctx context.Context, move func(Migration, context.Context) error, progress func(string, int64, int64), sealed ...string) error {
	switch {
	case o.DatabaseURL == "":
		return errors.New("database-url is not set: give it beside cache-file and auth-file, for instance as the variable TACET_DATABASE_URL")
	case !smallfile.Exists(o.KeyFile):
		return fmt.Errorf("the key file %s is missing: name the installation's key in storage-key-file", o.KeyFile)
	case len(sealed) > 0:
		if err := CheckKey(o.KeyFile, sealed...); err != nil {
			return err
		}
	}
	database, err := OpenPostgres(ctx, o.DatabaseURL, o.KeyFile, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer database.Close()
	return move(Migration{Database: database, CacheFile: o.CacheFile, AuthFile: o.AuthFile, Progress: progress, RecordFiles: []RecordPlace{
		{Setting: "web-push-file", Path: o.WebPushFile, Kind: KindBrowser},
		{Setting: "wake-dir", Path: o.RevocationsFile, KeyFile: o.RevocationsKeyFile, Kind: KindRevocation},
	}}, ctx)
}
