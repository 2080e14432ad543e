package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// silenceLimit is how long the database may stay silent before it counts as away.
const silenceLimit = 5 * time.Second

var errSilent = fmt.Errorf("the database did not answer within %s", silenceLimit)

// silenceKey names the timer of a connection's running statement in its custom data.
const silenceKey = "silence"

// onNotice restarts the timer of a long statement, which shows that it is alive by
// raising notices from tacet.working.
func onNotice(conn *pgconn.PgConn, _ *pgconn.Notice) {
	if silence, running := conn.CustomData()[silenceKey].(*time.Timer); running {
		silence.Reset(silenceLimit)
	}
}

// query runs a statement. For each row it scans into columns and calls do, if that
// is set. It gives up when the database has been silent for too long.
func query(db *pgxpool.Pool, statement string, parameters, columns []any, do func() error) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	silence := time.AfterFunc(silenceLimit, cancel)
	defer silence.Stop()
	err := db.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		// Giving up costs the connection. If the wait for it counted, a long queue would lose them all.
		silence.Reset(silenceLimit)
		data := conn.Conn().PgConn().CustomData()
		data[silenceKey] = silence
		defer delete(data, silenceKey)
		rows, _ := conn.Query(ctx, statement, parameters...) // ForEachRow reports its error
		_, err := pgx.ForEachRow(rows, columns, func() error {
			silence.Reset(silenceLimit)
			if do == nil {
				return nil
			}
			return do()
		})
		return err
	})
	if err != nil && ctx.Err() != nil {
		return errSilent
	}
	return err
}

// queryRow runs a statement that gives one row, or none.
func queryRow(db *pgxpool.Pool, statement string, parameters []any, columns ...any) error {
	return query(db, statement, parameters, columns, nil)
}

// column returns one value for each row.
func column[Row, T any](rows []Row, of func(*Row) T) []T {
	values := make([]T, len(rows))
	for i := range rows {
		values[i] = of(&rows[i])
	}
	return values
}
