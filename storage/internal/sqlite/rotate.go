package sqlite

import (
	"bytes"
	"database/sql"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// sealedTables are those whose rows the master key alone seals. Each row is tied to a name and a key.
var sealedTables = []struct {
	table, name, key string
	context          func(name string, key []byte) []byte
}{
	{"users", "name", "NULL", func(name string, _ []byte) []byte { return userContext(name) }},
	{"tokens", "user", "key", tokenContext},
	{"scheduled", "id", "NULL", func(id string, _ []byte) []byte { return seal.ScheduledContext(broker.ID(id)) }},
	{"records", "kind", "key", func(kind string, key []byte) []byte {
		var row records.Key
		copy(row[:], key)
		return seal.RecordContext(seal.Kind(kind), row)
	}},
}

// Reseal brings a database from an earlier master key to the newest, in one transaction.
func (d *Database) Reseal(key seal.Key) error {
	var check []byte
	if err := d.Writer.QueryRow(`SELECT key_check FROM master_key`).Scan(&check); err != nil || bytes.Equal(check, key.Check) {
		return explain(d.path, err)
	}
	err := d.Transact(func(tx *sql.Tx) error {
		for _, t := range sealedTables {
			var exists bool
			err := tx.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name = ?`, t.table).Scan(&exists)
			if err == nil && exists {
				err = resealRows(tx, key, t.table, t.name+", "+t.key, t.context)
			}
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec(`UPDATE master_key SET key_check = ?`, key.Check)
		return err
	})
	if err != nil {
		return err
	}
	return d.TruncateLog() // until then the file still has the old pages
}

func resealRows(tx *sql.Tx, key seal.Key, table, columns string, context func(string, []byte) []byte) error {
	for last := int64(0); ; {
		page := make(map[int64][]byte)
		err := EachRow(tx, `SELECT rowid, `+columns+`, sealed FROM `+table+` WHERE rowid > ? ORDER BY rowid LIMIT ?`, func(row *sql.Rows) error {
			var name string
			var rowKey, sealed []byte
			err := row.Scan(&last, &name, &rowKey, &sealed)
			page[last] = key.Reseal(sealed, context(name, rowKey))
			return err
		}, last, rules.RowsPerStep)
		if err != nil || len(page) == 0 {
			return err
		}
		for rowid, sealed := range page {
			if _, err := tx.Exec(`UPDATE `+table+` SET sealed = ? WHERE rowid = ?`, sealed, rowid); err != nil {
				return err
			}
		}
	}
}
