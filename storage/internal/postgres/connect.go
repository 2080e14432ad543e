package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// parseURL refuses the values with which the driver would panic, spin, fill the memory or fail every statement.
func parseURL(url string) (*pgxpool.Config, error) {
	pool, err := pgxpool.ParseConfig(url)
	if err != nil { // its text may quote the password
		return nil, errors.New("it is malformed, has a parameter with a wrong value, or names a file that cannot be read")
	}
	conn := pool.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, silenceLimit)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "tacet")
	conn.OnNotice = onNotice
	pool.PingTimeout = cmp.Or(pool.PingTimeout, pingTimeout)

	const shortest = 100 * time.Millisecond
	const longEnough, withinPool, cacheSizes = "at least 100ms", "from 0 to pool_max_conns", "from 1 to 65536"
	fits := func(capacity int, neededIn pgx.QueryExecMode) bool {
		return capacity <= 1<<16 && (capacity > 0 || conn.DefaultQueryExecMode != neededIn)
	}
	for _, p := range []struct {
		name, want string
		valid      bool
	}{
		{"pool_health_check_period", longEnough, pool.HealthCheckPeriod >= shortest},
		{"pool_ping_timeout", longEnough, pool.PingTimeout >= shortest},
		{"pool_conn_max_lifetime (or pool_max_conn_lifetime)", longEnough, pool.MaxConnLifetime >= shortest || pool.MaxConnLifetime == 0},
		{"pool_conn_max_idle_time (or pool_max_conn_idle_time)", "0s or more", pool.MaxConnIdleTime >= 0},
		{"pool_max_conn_lifetime_jitter", "0s or more", pool.MaxConnLifetimeJitter >= 0},
		{"pool_max_conns", "at most 262143, which is PostgreSQL's own limit", pool.MaxConns < 1<<18},
		{"pool_min_conns", withinPool, pool.MinConns >= 0 && pool.MinConns <= pool.MaxConns},
		{"pool_min_idle_conns", withinPool, pool.MinIdleConns >= 0 && pool.MinIdleConns <= pool.MaxConns},
		{"statement_cache_capacity", cacheSizes, fits(conn.StatementCacheCapacity, pgx.QueryExecModeCacheStatement)},
		{"description_cache_capacity", cacheSizes, fits(conn.DescriptionCacheCapacity, pgx.QueryExecModeCacheDescribe)},
	} {
		if !p.valid {
			return nil, fmt.Errorf("%s must be %s; leave it out for the default", p.name, p.want)
		}
	}
	return pool, nil
}

// Plans are kept for as long as a connection, so one that was made for an empty
// table must not scan it. The server must also drop a node that has vanished or stopped
// reading: its listener would keep a lock, and fill the queue that every commit needs.
const sessionSettings = `
	SET default_transaction_isolation = 'read committed';
	SET idle_in_transaction_session_timeout = '1min';
	SET enable_seqscan = off;
	SET jit = off;
	SET tcp_keepalives_idle = '30s';
	SET tcp_keepalives_interval = '10s';
	SET tcp_user_timeout = '1min';
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`

func setSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	_, err := conn.Exec(ctx, sessionSettings)
	return err
}

var errSharedSessions = errors.New("it leads to a pooler such as PgBouncer in transaction or statement mode, and tacet needs sessions of its own " +
	"for LISTEN, locks and settings: connect to PostgreSQL directly, or set pool_mode = session")

// refuseSharedSessions fails if two connections do not each keep a server process to themselves.
func refuseSharedSessions(ctx context.Context, settings *pgx.ConnConfig) error {
	var others uint32
	for range 2 {
		conn, err := pgx.ConnectConfig(ctx, settings)
		if err != nil {
			return err
		}
		asking, cancel := context.WithTimeout(ctx, silenceLimit)
		defer cancel()
		defer conn.Close(asking)
		var first, second uint32
		for _, process := range []*uint32{&first, &second} {
			if err := conn.QueryRow(asking, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(process); err != nil {
				return err
			}
		}
		switch {
		case first == conn.PgConn().PID(): // a pooler would have made one up
			return nil
		case first != second, first == others:
			return errSharedSessions
		}
		others = first
	}
	return nil
}
