// Package postgres keeps messages, accounts and records in a database that several
// nodes share, and migrates to it from SQLite and back. The numbered files in sql
// make the tables, and sql/procedures.sql has all that runs in the database.
package postgres

import (
	"bytes"
	"context"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

var (
	//go:embed sql/1.sql
	postgresFormat1 string
	//go:embed sql/2.sql
	postgresFormat2 string
	//go:embed sql/procedures.sql
	postgresProcedures string
)

// The format version is the number of migrations.
var postgresMigrations = []string{postgresFormat1, postgresFormat2}

const dropProcedures = `
	DO $$ DECLARE old regprocedure; BEGIN
		FOR old IN SELECT p.oid FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = pronamespace WHERE nspname = 'tacet' LOOP
			EXECUTE 'DROP ROUTINE ' || old;
		END LOOP;
	END $$`

const (
	// ownConnections leaves room for each of a node's jobs, and for connections that
	// have vanished, whose places pgx keeps for 15 seconds. They open only when needed.
	ownConnections = 8
	// pingTimeout is for the test of an idle connection, which pgx would give a minute.
	pingTimeout = 2 * time.Second
)

// Advisory locks.
const (
	lockSetUp   = 0x7463745301 // held while the tables are made or filled
	lockRunning = 0x7463745302 // shared by the running nodes
)

// Postgres is one node's link to the database that all nodes share.
type Postgres struct {
	readers *pgxpool.Pool // for what clients ask, which has no bound
	writer  *pgxpool.Pool // the broker's
	pool    *pgxpool.Pool // for records and upkeep

	key      seal.Key
	node     int64 // tells this process from all others
	log      *slog.Logger
	warnings logging.Warnings

	messagesChanged, recordsChanged notifier
	witness                         witness
	reconnected                     atomic.Bool // since the broker's last commit

	mu       sync.Mutex
	accounts func() error // nil without a broker
	tables   []*sharedTable
}

// Open connects, and makes the tables if they are missing. The key file is
// made only while there are none. A database that cannot be used is left untouched.
func Open(ctx context.Context, url, keyFile string, log *slog.Logger) (*Postgres, error) {
	settings, err := parseURL(url)
	if err == nil {
		err = refuseSharedSessions(ctx, settings.ConnConfig)
	}
	if err != nil {
		return nil, fmt.Errorf("database-url: %w", err)
	}
	own := settings.Copy()
	own.MaxConns, own.MinConns, own.MinIdleConns = ownConnections, 0, 0
	newPool := func(c *pgxpool.Config, prepare func(context.Context, *pgx.Conn) error) *pgxpool.Pool {
		c = c.Copy()
		c.AfterConnect = prepare
		return must.Get(pgxpool.NewWithConfig(context.Background(), c))
	}

	p := &Postgres{node: rand.Int64(), log: log, warnings: logging.Warnings{Log: log}, messagesChanged: newNotifier(), recordsChanged: newNotifier()}
	p.readers, p.writer, p.pool = newPool(settings, p.resume), newPool(own, p.resume), newPool(own, setSession)
	if err := pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error { return p.setUp(ctx, tx, keyFile) }); err != nil {
		p.Close()
		return nil, fmt.Errorf("database-url: %w", err)
	}
	return p, nil
}

// setUp holds a lock, so that nodes which start together migrate once.
func (p *Postgres) setUp(ctx context.Context, tx pgx.Tx, keyFile string) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, lockSetUp); err != nil {
		return err
	}
	found, err := inspect(ctx, tx)
	if err != nil {
		return err
	}
	p.key, err = seal.ReadKey(keyFile)
	if missing := errors.Is(err, fs.ErrNotExist); missing && found.version == 0 {
		p.key, err = seal.MakeKey(keyFile)
	} else if missing {
		err = fmt.Errorf("the database is sealed, and the key file %s is missing: copy it from another node", keyFile)
	}
	switch {
	case err != nil:
		return err
	case found.version > len(postgresMigrations):
		return fmt.Errorf("the database has format %d, and this tacet reads up to %d: run a newer tacet", found.version, len(postgresMigrations))
	case found.version > 0 && !p.key.Matches(found.keyCheck):
		return fmt.Errorf("the database was sealed with a different key than the one in %s: all nodes need the same storage-key-file", keyFile)
	case found.version > 0 && !bytes.Equal(found.keyCheck, p.key.Check): // a rotation was interrupted, or an older dump restored
		if err := keepNodesOut(ctx, tx); err != nil {
			return fmt.Errorf("the key in %s is newer than the database's, and %w", keyFile, err)
		}
		if err := reseal(ctx, tx, p.key); err != nil {
			return err
		}
	}
	if found.version == len(postgresMigrations) {
		return nil
	}
	for _, migration := range slices.Concat([]string{dropProcedures}, postgresMigrations[found.version:], []string{postgresProcedures, `SELECT tacet.recount()`}) {
		if _, err := tx.Exec(ctx, migration); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `WITH old AS (DELETE FROM tacet.format) INSERT INTO tacet.format VALUES ($1, $2)`, len(postgresMigrations), p.key.Check)
	return err
}

// A header is what a database says about itself. Version 0 is one without tables.
type header struct {
	version  int
	keyCheck []byte
}

func inspect(ctx context.Context, tx pgx.Tx) (h header, _ error) {
	var ours, ntfys bool
	err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tacet' AND tablename = 'format'),
			EXISTS (SELECT FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid WHERE relname = 'schema_version' AND attname = 'store')`).
		Scan(&ours, &ntfys)
	switch {
	case err != nil:
		return h, err
	case ntfys:
		return h, errors.New("the database holds ntfy's tables and is left untouched: give tacet a database of its own")
	case ours:
		err = tx.QueryRow(ctx, `SELECT version, key_check FROM tacet.format`).Scan(&h.version, &h.keyCheck)
	}
	return h, err
}

// Key returns the key that the database is sealed with.
func (p *Postgres) Key() seal.Key { return p.key }

func (p *Postgres) pools() []*pgxpool.Pool { return []*pgxpool.Pool{p.readers, p.writer, p.pool} }

// Close disconnects. Nothing else may be running.
func (p *Postgres) Close() {
	var closing sync.WaitGroup // each may wait for a connection that has vanished
	for _, pool := range p.pools() {
		closing.Go(pool.Close)
	}
	closing.Wait()
}
