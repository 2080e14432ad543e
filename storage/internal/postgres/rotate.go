package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// Rotate adds a master key to the key file, and seals the database with it. If that is
// interrupted, whatever next opens the database with the new file does the rest.
func (p *Postgres) Rotate(ctx context.Context, keyFile string, tunnel bool) error {
	return pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		if err := keepNodesOut(ctx, tx); err != nil {
			return err
		}
		key, err := p.key.Rotate(keyFile, tunnel)
		if err != nil {
			return err
		}
		return reseal(ctx, tx, key)
	})
}

// keepNodesOut fails if a node runs, and lets none start before the transaction ends.
func keepNodesOut(ctx context.Context, tx pgx.Tx) error {
	var free bool
	err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1), pg_advisory_xact_lock($2)`, lockRunning, lockSetUp).Scan(&free, nil)
	if err != nil {
		return err
	} else if !free {
		return errors.New("a node is running on database-url: stop them all first")
	}
	// These locks keep a command from changing anything meanwhile.
	_, err = tx.Exec(ctx, `
		SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL enable_seqscan = on;
		SELECT FROM tacet.head FOR UPDATE; SELECT FROM tacet.revision FOR UPDATE`)
	return err
}

// reseal brings all that the master key alone seals from an earlier key to the newest.
func reseal(ctx context.Context, tx pgx.Tx, key seal.Key) error {
	err := resealRows(ctx, tx, key, "records", "kind, key", func(kind string, rowKey []byte) []byte {
		var row records.Key
		copy(row[:], rowKey)
		return seal.RecordContext(seal.Kind(kind), row)
	})
	if err != nil {
		return err
	}
	err = resealRows(ctx, tx, key, "scheduled", "id, NULL::bytea", func(id string, _ []byte) []byte { return seal.ScheduledContext(key.PublicID(id)) })
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE tacet.format SET key_check = $1`, key.Check)
	return err
}

func resealRows(ctx context.Context, tx pgx.Tx, key seal.Key, table, columns string, context func(string, []byte) []byte) error {
	// The cursor does not see the rows' new versions, so each comes once.
	if _, err := tx.Exec(ctx, fmt.Sprintf(`DECLARE old_%[1]s CURSOR FOR SELECT ctid, %[2]s, sealed FROM tacet.%[1]s WHERE sealed IS NOT NULL`, table, columns)); err != nil {
		return err
	}
	for {
		var place pgtype.TID
		var name string
		var rowKey, sealed []byte
		var updates pgx.Batch
		rows, _ := tx.Query(ctx, fmt.Sprintf(`FETCH %d FROM old_%s`, rules.RowsPerStep, table)) // ForEachRow reports its error
		_, err := pgx.ForEachRow(rows, []any{&place, &name, &rowKey, &sealed}, func() error {
			updates.Queue(`UPDATE tacet.`+table+` SET sealed = $1 WHERE ctid = $2`, key.Reseal(sealed, context(name, rowKey)), place)
			return nil
		})
		if err != nil {
			return err
		} else if updates.Len() == 0 {
			_, err = tx.Exec(ctx, `CLOSE old_`+table)
			return err
		}
		if err := tx.SendBatch(ctx, &updates).Close(); err != nil {
			return err
		}
	}
}
