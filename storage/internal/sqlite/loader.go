package sqlite

import (
	"database/sql"
	"errors"
	"log/slog"
	"math"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// A Loader fills a new cache-file with another program's messages. No size limit applies.
type Loader struct{ *Messages }

// NewLoader returns a Loader for a database that is open already.
func NewLoader(db *Database, key seal.Key) (Loader, error) {
	s, err := messagesIn(db, key, math.MaxInt64, slog.New(slog.DiscardHandler))
	return Loader{s}, err
}

// Has reports whether a message with this ID has been loaded.
func (l Loader) Has(id broker.ID) (bool, error) {
	err := l.alias.QueryRow(string(id)).Scan(new(broker.Seq))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// Commit releases no scheduled message, since an overdue one must come after every cursor.
func (l Loader) Commit(batch *broker.Batch) error {
	l.nextDue.Store(0)
	return l.Messages.Commit(batch)
}

// SetPublished stores the number of messages ever published.
func (l Loader) SetPublished(n int64) error {
	l.published.Store(n)
	return l.savePublished()
}
