package storage

import (
	"database/sql"
	"encoding/json"
	"time"

	"github.com/tacet-push/tacet/internal/topic"
)

var browsersFormat = format{
	setting:       "web-push-file",
	applicationID: 0x74637442, // "tctB"
	migrations:    []string{`CREATE TABLE browsers (tag BLOB PRIMARY KEY, sealed BLOB NOT NULL) STRICT;`},
}

// A Browser is a Web Push subscription to some topics. It is stored as JSON, so
// fields may be added, never renamed.
type Browser struct {
	Endpoint string       `json:"endpoint"`
	Auth     string       `json:"auth"` // this and P256DH are as the browser sent them
	P256DH   string       `json:"p256dh"`
	User     string       `json:"user,omitempty"`
	Topics   []topic.Name `json:"topics"`
	Updated  time.Time    `json:"updated"`
	Warned   time.Time    `json:"warned,omitzero"` // when it was told that it will expire
}

// Browsers keeps subscriptions, each sealed under the master key alone.
type Browsers struct {
	db  *database
	key Key
}

// OpenBrowsers opens web-push-file, or a store in memory if the path is empty.
func OpenBrowsers(path string, key Key) (*Browsers, error) {
	db, err := openDatabase(path, browsersFormat, key)
	if err != nil {
		return nil, err
	}
	return &Browsers{db: db, key: key}, nil
}

// Save adds subscriptions, or replaces those with the same endpoints.
func (s *Browsers) Save(browsers ...Browser) error {
	return s.db.transact(func(tx *sql.Tx) error {
		for _, b := range browsers {
			plain, err := json.Marshal(b)
			if err != nil {
				return err
			}
			tag := s.key.topic(topic.Name("browser " + b.Endpoint)).tag // the space keeps it apart from any topic's
			if _, err := tx.Exec(`INSERT OR REPLACE INTO browsers VALUES (?, ?)`, tag[:], s.key.records.seal(plain, tag[:])); err != nil {
				return err
			}
		}
		return nil
	})
}

// All returns every subscription.
func (s *Browsers) All() (browsers []Browser, err error) {
	err = eachRow(s.db.readers, `SELECT tag, sealed FROM browsers`, func(row *sql.Rows) error {
		var tag, sealed []byte
		if err := row.Scan(&tag, &sealed); err != nil {
			return err
		}
		var b Browser
		if plain, err := s.key.records.open(sealed, tag); err != nil || json.Unmarshal(plain, &b) != nil {
			return errDamaged
		}
		browsers = append(browsers, b)
		return nil
	})
	return browsers, err
}

// Close closes the database. Nothing else may be running.
func (s *Browsers) Close() error { return s.db.close() }
