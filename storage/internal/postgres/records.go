package postgres

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const selectRevision = `SELECT latest FROM tacet.revision`

// selectChanges gives the records that changed after a revision. If that is too
// old to tell what has been removed since, it gives them all, and says so.
const selectChanges = `
	SELECT latest, whole, coalesce(revision, 0), coalesce(kind, ''), key, sealed
	FROM (SELECT latest, $2 NOT BETWEEN horizon AND latest AS whole FROM tacet.revision) AS state
	LEFT JOIN LATERAL (
		SELECT revision, kind, key, sealed FROM tacet.records WHERE kind = ANY ($1) AND revision > CASE WHEN whole THEN 0 ELSE $2 END
	) AS changed ON true`

// A follower reads the changes to the records of some kinds. It is not safe for concurrent use.
type follower struct {
	db    *Postgres
	key   seal.Key
	kinds []string
	apply func(seal.Kind, records.Change)

	seen  int64                     // the revision up to which all changes have been applied
	known map[records.Key]seal.Kind // to work out removals that have left no trace
}

func (p *Postgres) follower(key seal.Key, apply func(seal.Kind, records.Change), kinds ...seal.Kind) *follower {
	return &follower{db: p, key: key, kinds: kindNames(kinds), apply: apply, known: make(map[records.Key]seal.Kind)}
}

func kindNames(kinds []seal.Kind) []string {
	return column(kinds, func(k *seal.Kind) string { return string(*k) })
}

const anyRevision = math.MaxInt64

// refresh applies what has changed, up to a revision. If it fails, the next one
// starts at the same point.
func (m *follower) refresh(upTo int64) error {
	var latest, revision int64
	var whole bool
	var kind seal.Kind
	var key, sealed []byte
	var missing map[records.Key]seal.Kind
	err := query(m.db.pool, selectChanges, []any{m.kinds, m.seen}, []any{&latest, &whole, &revision, &kind, &key, &sealed}, func() error {
		if whole && missing == nil {
			missing = maps.Clone(m.known)
		}
		if len(key) != len(records.Key{}) { // nothing has changed
			return nil
		}
		c := records.Change{Key: records.Key(key)}
		delete(missing, c.Key)
		if revision > upTo {
			return nil
		}
		if sealed != nil {
			c.Value = m.key.OpenRecord(kind, c.Key, sealed, m.db.log)
		}
		m.change(kind, c)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w: %w", broker.ErrUnavailable, err)
	}
	for key, kind := range missing {
		m.change(kind, records.Change{Key: key})
	}
	m.seen = min(latest, upTo)
	return nil
}

func (m *follower) change(kind seal.Kind, c records.Change) {
	if c.Value != nil {
		m.known[c.Key] = kind
	} else if _, known := m.known[c.Key]; known {
		delete(m.known, c.Key)
	} else {
		return
	}
	m.apply(kind, c)
}

// A recordRow is a change, and the record that this one does not outlive, if any.
type recordRow struct {
	records.Change
	parent []byte
	kind   seal.Kind // if it is not that of the other rows
}

// saveRecords is tacet.save_records. With seen unset, it always saves.
func (p *Postgres) saveRecords(key seal.Key, kind seal.Kind, rows []recordRow, seen *int64, rivals ...seal.Kind) (saved bool, _ error) {
	err := queryRow(p.pool, `CALL tacet.save_records($1, $2, $3, $4, $5, $6)`, []any{
		column(rows, func(r *recordRow) string { return string(cmp.Or(r.kind, kind)) }),
		column(rows, func(r *recordRow) []byte { return r.Key[:] }),
		column(rows, func(r *recordRow) []byte { return r.parent }),
		column(rows, func(r *recordRow) []byte { return key.SealRecord(cmp.Or(r.kind, kind), r.Change) }),
		seen, kindNames(rivals),
	}, &saved)
	if err != nil {
		return false, fmt.Errorf("%w: storing the %s: %w", broker.ErrUnavailable, kind, err)
	}
	return saved, nil
}

// A sharedTable is the records of one kind on PostgreSQL.
type sharedTable struct {
	db   *Postgres
	key  seal.Key
	kind seal.Kind

	mu       sync.Mutex // held from reading or writing a change to applying it
	follower *follower  // nil until it is followed
}

// Table returns the records of a kind. Other nodes' changes arrive while Run runs.
func (p *Postgres) Table(kind seal.Kind) records.Table {
	return &sharedTable{db: p, key: p.key, kind: kind}
}

func (t *sharedTable) Key(name string) records.Key { return t.key.Record(t.kind, name) }

func (t *sharedTable) Follow(apply func(records.Change)) error {
	t.mu.Lock()
	t.follower = t.db.follower(t.key, func(_ seal.Kind, c records.Change) { apply(c) }, t.kind)
	t.mu.Unlock()
	if err := t.refresh(anyRevision); err != nil {
		return err
	}
	t.db.mu.Lock()
	t.db.tables = append(t.db.tables, t)
	t.db.mu.Unlock()
	return t.db.refreshAccounts()
}

// Refresh costs a node that is up to date one statement, and keeps no other change waiting.
func (t *sharedTable) Refresh() error {
	var latest int64
	if err := queryRow(t.db.readers, selectRevision, nil, &latest); err != nil {
		return fmt.Errorf("%w: %w", broker.ErrUnavailable, err)
	}
	t.mu.Lock()
	current := t.follower == nil || t.follower.seen == latest
	t.mu.Unlock()
	if current {
		return nil
	}
	return t.db.refreshTables(latest, t)
}

func (t *sharedTable) refresh(upTo int64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.follower.refresh(upTo)
}

func (t *sharedTable) Save(changes ...records.Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.save(changes, nil)
}

func (t *sharedTable) Revise(plan func() []records.Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for some := range slices.Chunk(plan(), rules.RevisedAtOnce) {
		if err := t.save(some, &t.follower.seen); err != nil {
			return err
		}
	}
	return nil
}

func (t *sharedTable) save(changes []records.Change, seen *int64) error {
	saved, err := t.db.saveRecords(t.key, t.kind, column(changes, func(c *records.Change) recordRow { return recordRow{Change: *c} }), seen)
	for _, c := range changes {
		if saved && err == nil && t.follower != nil {
			t.follower.change(t.kind, c)
		}
	}
	return err
}
