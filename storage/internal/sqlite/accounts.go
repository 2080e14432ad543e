package sqlite

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// AccountsFormat is that of auth-file.
var AccountsFormat = Format{
	Setting:       "auth-file",
	BackupName:    "auth.db",
	applicationID: 0x74637441, // "tctA"
	migrations: []string{`
		CREATE TABLE users (name TEXT PRIMARY KEY, sealed BLOB NOT NULL) STRICT;
		CREATE TABLE owners (
			tag       BLOB PRIMARY KEY,
			user      TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
			last_read INTEGER NOT NULL
		) STRICT, WITHOUT ROWID;
		CREATE INDEX owners_by_user ON owners (user);
		CREATE TABLE done (step TEXT PRIMARY KEY) STRICT;`, `
		CREATE TABLE tiers (code TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;`,
		createRecords, `
		CREATE TABLE tokens (
			user   TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
			key    BLOB NOT NULL,
			sealed BLOB NOT NULL,
			PRIMARY KEY (user, key)
		) STRICT;`,
	},
}

// Accounts is the store of the acl package.
type Accounts struct {
	db  *Database
	key seal.Key
	log *slog.Logger
}

// OpenAccounts opens auth-file, or a store in memory if the path is empty.
func OpenAccounts(path string, key seal.Key) (*Accounts, error) {
	db, err := OpenDatabase(path, AccountsFormat, key)
	if err != nil {
		return nil, err
	}
	return AccountsIn(db, key), nil
}

// AccountsIn returns the accounts in a database that is open already.
func AccountsIn(db *Database, key seal.Key) *Accounts { return &Accounts{db: db, key: key} }

// SaveAudit implements audit.Store.
func (s *Accounts) SaveAudit(changes ...records.Change) error {
	return s.Table(seal.KindAudit).Save(changes...)
}

// Audit implements audit.Store.
func (s *Accounts) Audit() (all []records.Change, _ error) {
	err := s.Table(seal.KindAudit).Follow(func(c records.Change) { all = append(all, c) })
	return all, err
}

// Tiers implements acl.Store.
func (s *Accounts) Tiers() (tiers []*acl.Tier, err error) {
	err = EachRow(s.db.Readers, `SELECT code, record FROM tiers`, func(row *sql.Rows) error {
		var code string
		var text []byte
		if err := row.Scan(&code, &text); err != nil {
			return err
		}
		var record seal.TierRecord
		if json.Unmarshal(text, &record) != nil {
			seal.ReportUnreadable(s.log, seal.KindTier)
			record = seal.UnreadableTier
		}
		tiers = append(tiers, record.Tier(code))
		return nil
	})
	return tiers, explain(s.db.path, err)
}

// SaveTiers implements acl.Store.
func (s *Accounts) SaveTiers(changed []*acl.Tier, removed []string) error {
	return s.change(false, func(tx *sql.Tx) error {
		for _, tier := range changed {
			text, err := json.Marshal(seal.TierRecordOf(tier))
			if err != nil {
				return err
			}
			if _, err := tx.Exec(`INSERT OR REPLACE INTO tiers VALUES (?, ?)`, tier.Code, string(text)); err != nil {
				return err
			}
		}
		for _, code := range removed {
			if _, err := tx.Exec(`DELETE FROM tiers WHERE code = ?`, code); err != nil {
				return err
			}
		}
		return nil
	})
}

// Tag implements acl.Store.
func (s *Accounts) Tag(name topic.Name) topic.Tag { return s.key.Topic(name).Tag }

// Owners implements acl.Store.
func (s *Accounts) Owners() (map[topic.Tag]acl.Ownership, error) {
	owners := make(map[topic.Tag]acl.Ownership)
	err := EachRow(s.db.Readers, `SELECT tag, user, last_read FROM owners`, func(row *sql.Rows) error {
		var tag seal.TagColumn
		var owner acl.Ownership
		err := row.Scan(&tag, &owner.User, &owner.LastRead)
		owners[tag.Tag] = owner
		return err
	})
	return owners, explain(s.db.path, err)
}

// SaveOwners implements acl.Store.
func (s *Accounts) SaveOwners(changed map[topic.Tag]acl.Ownership, removed []topic.Tag) error {
	return s.change(len(removed) > 0, func(tx *sql.Tx) error {
		for tag, owner := range changed {
			if _, err := tx.Exec(`INSERT OR REPLACE INTO owners VALUES (?, ?, ?)`, tag[:], owner.User, owner.LastRead); err != nil {
				return err
			}
		}
		for _, tag := range removed {
			if _, err := tx.Exec(`DELETE FROM owners WHERE tag = ?`, tag[:]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Once runs a set-up step, unless it has ever succeeded with this database.
// After a crash it may run again.
func (s *Accounts) Once(step string, do func() error) error {
	var done bool
	if err := s.db.Readers.QueryRow(`SELECT count(*) FROM done WHERE step = ?`, step).Scan(&done); err != nil || done {
		return explain(s.db.path, err)
	}
	if err := do(); err != nil {
		return err
	}
	_, err := s.db.Writer.Exec(`INSERT INTO done VALUES (?)`, step)
	return explain(s.db.path, err)
}

func (s *Accounts) change(erases bool, do func(*sql.Tx) error) error {
	if err := s.db.Transact(do); err != nil {
		return fmt.Errorf("writing auth-file: %w", err)
	}
	if erases || !s.db.logErased.Load() {
		_ = s.db.TruncateLog() // the change stands; the next one, or closing, empties the log
	}
	return nil
}

// Close closes the database. Nothing else may be running.
func (s *Accounts) Close() error { return s.db.Close() }

// LogTo has the store report the records that it cannot read. It must come before they are read.
func (s *Accounts) LogTo(log *slog.Logger) { s.log = log }
