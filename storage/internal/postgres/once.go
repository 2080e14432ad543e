package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// turnLimit is how long a node waits while another takes a set-up step.
const turnLimit = 2 * time.Minute

// Once runs a set-up step, unless it has ever succeeded with this database.
// Nodes that start together take turns.
func (s *SharedAccounts) Once(step string, do func() error) error { return s.db.once(step, do) }

// once sets the step itself no limit, since a million records may have to be copied.
func (p *Postgres) once(step string, do func() error) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	waiting := time.AfterFunc(turnLimit, cancel)
	defer waiting.Stop()
	return pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return err
		}
		// The insertion waits for any other node's, and is undone if the step fails.
		inserted, err := tx.Exec(ctx, `INSERT INTO tacet.done VALUES ($1) ON CONFLICT DO NOTHING`, step)
		if err != nil || inserted.RowsAffected() == 0 {
			return err
		}
		waiting.Stop()
		defer waiting.Reset(silenceLimit)
		return do()
	})
}

// Adopt returns the shared table that takes the place of a RecordFile. The first
// node to ask copies the file's records into it, and no later one opens the file.
func (p *Postgres) Adopt(setting, path string, kind seal.Kind, key seal.Key) (records.Table, error) {
	shared := &sharedTable{db: p, key: key, kind: kind}
	return shared, p.once("adopt "+setting, func() error {
		file, err := sqlite.OpenRecords(setting, path, kind, key)
		if err != nil {
			return err
		}
		defer file.Close()
		var all []records.Change
		if err := file.Follow(func(c records.Change) { all = append(all, c) }); err != nil {
			return err
		}
		for some := range slices.Chunk(all, rules.RevisedAtOnce) {
			if err := shared.Save(some...); err != nil {
				return err
			}
		}
		return nil
	})
}
