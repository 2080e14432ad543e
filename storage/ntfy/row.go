package ntfy

import (
	"database/sql"
	"iter"
	"strconv"
	"time"
)

// A row gives its columns by name, and the zero value for one that is null or
// that the schema lacks. It is valid until the next row is read.
type row map[string]*sql.NullString

func (r row) text(column string) string {
	if value := r[column]; value != nil {
		return value.String
	}
	return ""
}

func (r row) number(column string) int64 {
	n, _ := strconv.ParseInt(r.text(column), 10, 64)
	return n
}

func (r row) flag(column string) bool { return r.number(column) != 0 }

func (r row) time(column string) time.Time {
	if seconds := r.number(column); seconds > 0 {
		return time.Unix(seconds, 0)
	}
	return time.Time{}
}

func (d *Database) query(query string, parameters ...any) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		rows, err := d.db.Query(query, parameters...)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		columns, _ := rows.Columns() // fails only once they are closed
		r, values := make(row), make([]any, len(columns))
		for i, name := range columns {
			r[name] = new(sql.NullString)
			values[i] = r[name]
		}
		for rows.Next() {
			if err := rows.Scan(values...); !yield(r, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}
