package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// toPostgres is a migration to PostgreSQL under way.
type toPostgres struct {
	Migration
	ctx context.Context
	tx  pgx.Tx
	key seal.Key
}

// ToPostgres fills an empty database, in one transaction.
func (m Migration) ToPostgres(ctx context.Context) error {
	return m.exclusively(ctx, func(tx pgx.Tx, used bool) error {
		if used {
			return errors.New(`the database has been used, and is left untouched: name an empty one, or empty it with "DROP SCHEMA tacet CASCADE"`)
		}
		a := toPostgres{m, ctx, tx, m.Database.key}
		sources := []sqliteFile{{m.CacheFile, "", sqlite.MessagesFormat, a.messages}, {m.AuthFile, "", sqlite.AccountsFormat, a.accounts}}
		for _, place := range m.RecordFiles {
			sources = append(sources, sqliteFile{place.Path, place.KeyFile, sqlite.RecordsFormat(place.Setting), a.records})
		}
		sources = slices.DeleteFunc(sources, func(s sqliteFile) bool { return s.path == "" || !sqlite.Exists(s.path) })
		if len(sources) == 0 {
			return errors.New("the settings name no SQLite file that exists, so there is nothing to move")
		}
		for _, s := range sources {
			db, err := m.open(s.path, s)
			if err != nil {
				return err
			}
			defer db.Close() // its lock keeps a server away until the end
			if err := s.copy(db); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyRows copies what a query on SQLite gives, after adjust has seen each row.
func (a toPostgres) copyRows(from *sqlite.Database, what, statement, table, columns string, adjust func(row []any)) error {
	var total int64
	if err := from.Readers.QueryRow(`SELECT count(*) FROM (` + statement + `)`).Scan(&total); err != nil {
		return copying(what, err)
	}
	rows, err := from.Readers.Query(statement)
	if err != nil {
		return copying(what, err)
	}
	defer rows.Close()
	names, count := strings.Split(columns, ", "), a.counter(what, total)
	_, err = a.tx.CopyFrom(a.ctx, pgx.Identifier{"tacet", table}, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		row := make([]any, len(names))
		err := rows.Scan(column(row, func(value *any) any { return value })...)
		count()
		if err == nil && adjust != nil {
			adjust(row)
		}
		return row, err
	}))
	return copying(what, err)
}

func (a toPostgres) messages(from *sqlite.Database) error {
	storeID := func(row []any) {
		if id, ok := row[0].(string); ok {
			row[0] = a.key.StoredID(broker.ID(id))
		}
	}
	cost := fmt.Sprint("length(sealed) + ", rules.RowOverhead)
	var highWater, published int64
	if err := from.Readers.QueryRow(`SELECT high_water, published FROM counters`).Scan(&highWater, &published); err != nil {
		return err
	}
	if err := a.copyRows(from, "messages",
		`SELECT id, push, count_only, seq, tag, time, expires, kept_until, label, sealed, `+cost+` FROM messages`,
		"messages", "id, push, count_only, seq, tag, time, expires, kept_until, label, sealed, cost",
		func(row []any) { storeID(row); row[1], row[2] = row[1] != int64(0), row[2] != int64(0) }); err != nil {
		return err
	}
	if err := a.copyRows(from, "aliases", `SELECT id, seq FROM aliases`, "aliases", "id, seq", storeID); err != nil {
		return err
	}
	if err := a.copyRows(from, "scheduled messages", `SELECT id, due, tag, sequence, sealed, `+cost+` FROM scheduled ORDER BY arrival`,
		"scheduled", "id, due, tag, sequence, sealed, cost", storeID); err != nil {
		return err
	}
	if err := a.copyRows(from, "endpoints", `SELECT tag, last_read, arrived, 0 FROM endpoints`, "endpoints", "tag, last_read, arrived, seq", nil); err != nil {
		return err
	}
	if !sqlite.Exists(a.AuthFile) { // or else these are no longer in use
		if err := a.records(from); err != nil {
			return err
		}
	}
	// A SQLite store starts at the clock's floor, and marks may stand for that.
	_, err := a.tx.Exec(a.ctx, `
		UPDATE tacet.head SET seq = $1, published = $2, next_due = coalesce((SELECT min(due) FROM tacet.scheduled), 0)`,
		max(broker.Seq(highWater), rules.ClockFloor(time.Now()), 1), published)
	if err != nil {
		return err
	}
	_, err = a.tx.Exec(a.ctx, `SELECT tacet.recount()`)
	return err
}

func (a toPostgres) records(from *sqlite.Database) error {
	return a.copyRows(from, "records", `SELECT kind, key, sealed, 1 FROM records`, "records", "kind, key, sealed, revision", nil)
}

func (a toPostgres) accounts(from *sqlite.Database) error {
	accounts := sqlite.AccountsIn(from, a.key)
	tiers, tiersErr := accounts.Tiers()
	users, usersErr := accounts.Users()
	owners, ownersErr := accounts.Owners()
	if err := errors.Join(tiersErr, usersErr, ownersErr); err != nil {
		return err
	}
	var rows [][]any
	add := func(kind seal.Kind, row recordRow) {
		rows = append(rows, []any{kind, row.Key[:], row.parent, a.key.SealRecord(kind, row.Change), 1})
	}
	for _, tier := range tiers {
		add(seal.KindTier, tierRow(a.key, tier))
	}
	for _, user := range users {
		var place int64
		more, err := userRows(a.key, acl.CompareUsers(nil, user), func(records.Key) int64 { place++; return place })
		if err != nil {
			return err
		}
		for _, row := range more {
			add(cmp.Or(row.kind, seal.KindUser), row)
		}
	}
	for tag, owner := range owners {
		add(seal.KindOwner, ownerRow(a.key, tag, owner))
	}
	count := a.counter(accountRecords, int64(len(rows)))
	_, err := a.tx.CopyFrom(a.ctx, pgx.Identifier{"tacet", "records"}, []string{"kind", "key", "parent", "sealed", "revision"},
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) { count(); return rows[i], nil }))
	if err := copying(accountRecords, err); err != nil {
		return err
	}
	if err := a.records(from); err != nil {
		return err
	}
	return a.copyRows(from, "set-up steps", `SELECT step FROM done`, "done", "step", nil)
}
