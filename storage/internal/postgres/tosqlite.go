package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// toSQLite is a migration to SQLite under way.
type toSQLite toPostgres

func (t sqliteFile) unfinished() string { return t.path + sqlite.MigratingSuffix }

// place keeps the file's first name, by which a later run knows it for its own.
func (t sqliteFile) place() error {
	if os.Link(t.unfinished(), t.path) != nil { // not every file system has links
		if err := os.Rename(t.unfinished(), t.path); err != nil {
			return err
		}
	}
	return secretfile.SyncName(t.path)
}

// undoInterrupted clears away what an earlier run left. If that had placed every
// file, they stay.
func undoInterrupted(targets []sqliteFile) error {
	partly := slices.ContainsFunc(targets, func(t sqliteFile) bool { return !sqlite.Exists(t.path) })
	for _, t := range targets {
		if partly && sqlite.SameFile(t.path, t.unfinished()) {
			if err := os.Remove(t.path); err != nil {
				return err
			}
		}
		if err := t.discard(); err != nil {
			return err
		}
	}
	return nil
}

// ToSQLite makes new files. They get their names only once all are whole.
func (m Migration) ToSQLite(ctx context.Context) error {
	if m.CacheFile == "" || m.AuthFile == "" {
		return errors.New("set cache-file and auth-file to the files that are to be made")
	}
	return m.exclusively(ctx, func(tx pgx.Tx, used bool) error {
		if !used {
			return errors.New("the database is empty, so there is nothing to move")
		}
		targets, err := toSQLite{m, ctx, tx, m.Database.key}.targets()
		if err != nil {
			return err
		}
		for _, t := range targets {
			lock, err := sqlite.LockFile(t.path)
			if err != nil {
				return err
			}
			defer lock.Close()
		}
		if err := undoInterrupted(targets); err != nil {
			return err
		}
		for _, t := range targets {
			if sqlite.Exists(t.path) || sqlite.Exists(t.path+"-wal") {
				return fmt.Errorf("%s exists, and is left untouched: move it away with its -wal file, or name a new file in %s", t.path, t.format.Setting)
			}
		}
		defer undoInterrupted(targets) //nolint:errcheck // the next run tries again
		for _, t := range targets {
			if err := t.make(m); err != nil {
				return err
			}
		}
		for _, t := range targets {
			if err := t.place(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d toSQLite) targets() ([]sqliteFile, error) {
	elsewhere := []seal.Kind{seal.KindUser, seal.KindToken, seal.KindTier, seal.KindOwner}
	targets := []sqliteFile{{d.CacheFile, "", sqlite.MessagesFormat, d.messages}}
	for _, place := range d.RecordFiles {
		elsewhere = append(elsewhere, place.Kind)
		var wanted bool
		err := d.tx.QueryRow(d.ctx, `SELECT EXISTS (SELECT FROM tacet.records WHERE kind = $1 AND sealed IS NOT NULL)`, place.Kind).Scan(&wanted)
		switch {
		case err != nil:
			return nil, err
		case place.Path != "":
			fill := func(to *sqlite.Database) error { return d.records(to, `kind = $1`, place.Kind) }
			targets = append(targets, sqliteFile{place.Path, place.KeyFile, sqlite.RecordsFormat(place.Setting), fill})
		case wanted:
			return nil, fmt.Errorf("the database has records of the kind %q, which would be lost: set %s", place.Kind, place.Setting)
		}
	}
	return append(targets, sqliteFile{d.AuthFile, "", sqlite.AccountsFormat, func(to *sqlite.Database) error {
		if err := d.accounts(to); err != nil {
			return err
		}
		if err := d.records(to, `kind <> ALL ($1)`, kindNames(elsewhere)); err != nil {
			return err
		}
		return d.copyRows(to, "set-up steps", "done", "step", `SELECT step FROM tacet.done`)
	}}), nil
}

func (t sqliteFile) make(m Migration) error {
	db, err := m.open(t.unfinished(), t)
	if err != nil {
		return err
	}
	return errors.Join(t.copy(db), db.TruncateLog(), db.Close())
}

func (t sqliteFile) discard() error {
	for _, suffix := range []string{"", "-wal", "-shm", ".lock"} {
		if err := os.Remove(t.unfinished() + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// copyRows copies what a query on PostgreSQL gives into a table's columns.
func (d toSQLite) copyRows(to *sqlite.Database, what, table, columns, statement string, parameters ...any) error {
	var total int64
	if err := d.tx.QueryRow(d.ctx, `SELECT count(*) FROM (`+statement+`) AS wanted`, parameters...).Scan(&total); err != nil {
		return copying(what, err)
	}
	names, count := strings.Split(columns, ", "), d.counter(what, total)
	id := slices.Index(names, "id")
	return copying(what, to.Transact(func(tx *sql.Tx) error {
		insert, err := tx.Prepare(`INSERT INTO ` + table + ` (` + columns + `) VALUES (?` + strings.Repeat(", ?", len(names)-1) + `)`)
		if err != nil {
			return err
		}
		row := make([]any, len(names))
		rows, _ := d.tx.Query(d.ctx, statement, parameters...) // ForEachRow reports its error
		_, err = pgx.ForEachRow(rows, column(row, func(value *any) any { return value }), func() error {
			if id >= 0 && row[id] != nil {
				row[id] = string(d.key.PublicID(row[id].(string)))
			}
			count()
			_, err := insert.Exec(row...)
			return err
		})
		return err
	}))
}

func (d toSQLite) messages(to *sqlite.Database) error {
	for _, t := range []struct{ what, name, columns, order string }{
		{"messages", "messages", "seq, tag, time, expires, kept_until, push, count_only, label, id, sealed", "seq"},
		{"aliases", "aliases", "id, seq", "seq"},
		{"scheduled messages", "scheduled", "id, due, tag, sequence, sealed", "arrival"},
		{"endpoints", "endpoints", "tag, last_read, arrived", "tag"},
	} {
		if err := d.copyRows(to, t.what, t.name, t.columns, `SELECT `+t.columns+` FROM tacet.`+t.name+` ORDER BY `+t.order); err != nil {
			return err
		}
	}
	var head, published int64
	if err := d.tx.QueryRow(d.ctx, `SELECT seq, published FROM tacet.head`).Scan(&head, &published); err != nil {
		return err
	}
	_, err := to.Writer.Exec(`UPDATE counters SET high_water = ?, published = ?`, head, published)
	return err
}

func (d toSQLite) records(to *sqlite.Database, condition string, parameter any) error {
	return d.copyRows(to, "records", "records", "kind, key, sealed", `SELECT kind, key, sealed FROM tacet.records WHERE sealed IS NOT NULL AND `+condition, parameter)
}

func (d toSQLite) accounts(file *sqlite.Database) error {
	from, err := d.Database.Accounts()
	if err != nil {
		return err
	}
	tiers, tiersErr := from.Tiers()
	users, usersErr := from.Users()
	owners, ownersErr := from.Owners()
	to := sqlite.AccountsIn(file, d.key)
	err = cmp.Or(tiersErr, usersErr, ownersErr)
	if err == nil {
		err = to.SaveTiers(tiers, nil)
	}
	if err == nil {
		err = to.SaveUsers(users, nil)
	}
	if err == nil {
		err = to.SaveOwners(owners, nil)
	}
	if total := int64(len(tiers) + len(users) + len(from.tokens) + len(owners)); err == nil && total > 0 {
		d.Progress(accountRecords, total, total)
	}
	return copying(accountRecords, err)
}
