package sqlite

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/rules"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// MessagesFormat is that of cache-file.
var MessagesFormat = Format{
	Setting:       "cache-file",
	BackupName:    "cache.db",
	applicationID: 0x7463744d, // "tctM"
	migrations: []string{`
		CREATE TABLE messages (
			seq     INTEGER PRIMARY KEY,
			tag     BLOB NOT NULL,
			time    INTEGER NOT NULL,
			expires INTEGER NOT NULL,
			push    INTEGER NOT NULL,
			label   INTEGER NOT NULL,
			id      TEXT, -- only if it is not the one that seq gives
			sealed  BLOB NOT NULL
		) STRICT;
		CREATE TABLE aliases (id TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT, WITHOUT ROWID;
		CREATE INDEX aliases_by_seq ON aliases (seq);
		CREATE TABLE endpoints (tag BLOB PRIMARY KEY, last_read INTEGER NOT NULL) STRICT, WITHOUT ROWID;
		CREATE TABLE scheduled (
			arrival  INTEGER PRIMARY KEY,
			id       TEXT NOT NULL UNIQUE,
			due      INTEGER NOT NULL,
			tag      BLOB NOT NULL,
			sequence INTEGER NOT NULL,
			sealed   BLOB NOT NULL
		) STRICT;
		CREATE INDEX scheduled_by_due ON scheduled (due);
		CREATE INDEX scheduled_by_topic ON scheduled (tag, due, id);
		CREATE INDEX scheduled_by_sequence ON scheduled (tag, sequence);
		CREATE TABLE counters (high_water INTEGER NOT NULL, published INTEGER NOT NULL) STRICT;
		INSERT INTO counters VALUES (0, 0);`, `
		ALTER TABLE messages ADD COLUMN kept_until INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE messages ADD COLUMN count_only INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE counters ADD COLUMN restored_at INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE counters ADD COLUMN lost_through INTEGER NOT NULL DEFAULT 0;
		ALTER TABLE endpoints ADD COLUMN arrived INTEGER NOT NULL DEFAULT 0;` + createRecords,
	},
}

// Messages is the broker's store.
//
// The table has no index by topic, because each message would then dirty a page
// of its own. That index is kept in memory instead, and rebuilt on opening.
type Messages struct {
	db  *Database
	key seal.Key
	log *slog.Logger

	warnings logging.Warnings

	insert, move, addAlias *sql.Stmt // on the writer
	page, alias            *sql.Stmt
	head                   atomic.Uint64
	nextDue, published     atomic.Int64

	restoredAt  broker.Seq // the last place of the backup that was last restored
	lostThrough broker.Seq // the end of the places that were lost then; 0 if the replaced file told of them

	// writing is held for each change. Its holder may read the index without mu.
	writing        sync.Mutex
	last           broker.Seq // the last place given out, committed or not
	reserved       broker.Seq // the durable high-water mark
	savedPublished int64
	usage          rules.Usage
	waiting        map[broker.ID]rules.Entry // the room that each scheduled message takes
	old            []oldPush                 // oldest first; some may have gone since the last expiry
	unswept        bool                      // rows were deleted since the log was last emptied

	mu        sync.RWMutex
	topics    map[topic.Tag]entries
	endpoints map[topic.Tag]topic.Day // those that have been read, and when last

	// These need mu even with writing held, since Arrived changes them.
	arrived, unsaved map[topic.Tag]broker.Seq // up to where an endpoint's pushes have arrived
	lost             map[broker.Loss]int64
	lostBy           map[topic.Tag]int64 // of endpoints that have been read

	sweeping   sync.Mutex
	expired    []broker.Seq // out of the index, but still in the table
	unerased   atomic.Int64 // the length of expired, for others to read
	oldestKept topic.Day    // endpoints last read before this day are gone
}

// OpenMessages opens cache-file, or a store in memory if the path is empty.
func OpenMessages(path string, key seal.Key, sizeLimit int64, log *slog.Logger) (*Messages, error) {
	db, err := OpenDatabase(path, MessagesFormat, key)
	if err != nil {
		return nil, err
	}
	s, err := messagesIn(db, key, sizeLimit, log)
	if err != nil {
		_ = db.Close()
	}
	return s, err
}

func messagesIn(db *Database, key seal.Key, sizeLimit int64, log *slog.Logger) (*Messages, error) {
	s := &Messages{
		db: db, key: key, log: log, warnings: logging.Warnings{Log: log},
		usage:     rules.Usage{Limit: sizeLimit, ByHolder: make(map[rules.Holder]int64)},
		waiting:   make(map[broker.ID]rules.Entry),
		unswept:   true, // a crash may have left deleted rows in the log
		topics:    make(map[topic.Tag]entries),
		endpoints: make(map[topic.Tag]topic.Day),
		arrived:   make(map[topic.Tag]broker.Seq),
		unsaved:   make(map[topic.Tag]broker.Seq),
		lost:      make(map[broker.Loss]int64),
		lostBy:    make(map[topic.Tag]int64),
	}
	if err := errors.Join(s.prepare(), s.load()); err != nil {
		return nil, fmt.Errorf("reading cache-file: %w", explain(db.path, err))
	}
	s.last = max(s.reserved, rules.ClockFloor(time.Now()))
	s.head.Store(uint64(s.last))
	s.warnOfTheFuture()
	return s, nil
}

func (s *Messages) warnOfTheFuture() {
	var newest uint32
	for _, list := range s.topics {
		for _, e := range list {
			newest = max(newest, e.Time)
		}
	}
	if ahead := time.Until(time.Unix(int64(newest), 0)); ahead > time.Minute {
		s.log.Warn("Some stored messages are from the future, and expire that much later: the clock is wrong, or was", "ahead", ahead.Round(time.Second).String())
	}
}

func (s *Messages) prepare() (err error) {
	on := func(db *sql.DB, query string) (statement *sql.Stmt) {
		if err == nil {
			statement, err = db.Prepare(query)
		}
		return statement
	}
	s.insert = on(s.db.Writer, insertMessage)
	s.move = on(s.db.Writer, `UPDATE messages SET seq = ?, id = coalesce(id, ?) WHERE seq = ?`)
	s.addAlias = on(s.db.Writer, `INSERT OR REPLACE INTO aliases SELECT id, seq FROM messages WHERE seq = ?`)
	s.page = on(s.db.Readers, selectPage)
	s.alias = on(s.db.Readers, `SELECT seq FROM aliases WHERE id = ?`)
	return err
}

func (s *Messages) load() error {
	err := s.db.Readers.QueryRow(`SELECT high_water, published, restored_at, lost_through FROM counters`).
		Scan(&s.reserved, &s.savedPublished, &s.restoredAt, &s.lostThrough)
	var nextDue int64
	if err := cmp.Or(err, s.db.Readers.QueryRow(selectNextDue).Scan(&nextDue)); err != nil {
		return err
	}
	s.nextDue.Store(nextDue)
	s.published.Store(s.savedPublished)
	// Senders are not stored, so what is found here counts only for its class and its endpoint.
	err = EachRow(s.db.Readers, `SELECT id, length(sealed) FROM scheduled`, func(row *sql.Rows) error {
		var id broker.ID
		e := rules.Entry{Class: rules.ClassAnonymous}
		err := row.Scan(&id, &e.Size)
		s.waiting[id] = e
		s.usage.Add(e.Charge(topic.Tag{}, 0))
		return err
	})
	if err != nil {
		return err
	}
	var tag seal.TagColumn
	err = EachRow(s.db.Readers, `SELECT tag, last_read, arrived FROM endpoints`, func(row *sql.Rows) error {
		var day topic.Day
		var arrived broker.Seq
		err := row.Scan(&tag, &day, &arrived)
		s.endpoints[tag.Tag], s.arrived[tag.Tag] = day, arrived
		return err
	})
	if err != nil {
		return err
	}
	var seq, created, expires, keptUntil, push, countOnly, label, size int64
	const columns = `seq, tag, time, expires, kept_until, push, count_only, label, length(sealed)`
	now := time.Now().Unix()
	err = EachRow(s.db.Readers, `SELECT `+columns+` FROM messages ORDER BY seq`, func(row *sql.Rows) error {
		if err := row.Scan(&seq, &tag, &created, &expires, &keptUntil, &push, &countOnly, &label, &size); err != nil {
			return err
		}
		e := rules.Entry{
			Seq: broker.Seq(seq), Label: uint64(label), Time: rules.Seconds(created), Expires: rules.Seconds(expires), KeptUntil: rules.Seconds(keptUntil),
			Size: uint32(size), Push: push != 0, CountOnly: countOnly != 0, Class: rules.ClassAnonymous,
		}
		switch _, read := s.endpoints[tag.Tag]; {
		case !e.Push:
		case !read:
			e.Class = rules.ClassHeld
		case e.Expired(now):
			e.Class = rules.ClassOld
			s.old = append(s.old, oldPush{tag.Tag, e.Seq})
		default:
			e.Class = rules.ClassKnown
		}
		s.topics[tag.Tag] = append(s.topics[tag.Tag], e)
		s.usage.Add(e.Charge(tag.Tag, 0))
		return nil
	})
	maps.DeleteFunc(s.arrived, func(tag topic.Tag, _ broker.Seq) bool { return s.topics[tag] == nil })
	return err
}

// Head implements broker.Store.
func (s *Messages) Head() broker.Seq { return broker.Seq(s.head.Load()) }

// Mark implements broker.Store.
func (s *Messages) Mark(seq broker.Seq) broker.ID { return s.key.IDs.Mark(seq) }

// Locate implements broker.Store.
func (s *Messages) Locate(id broker.ID) (seq broker.Seq, err error) {
	if err := s.alias.QueryRow(string(id)).Scan(&seq); !errors.Is(err, sql.ErrNoRows) {
		return seq, explain(s.db.path, err)
	}
	switch seq = s.key.IDs.Place(id); {
	case seq <= s.Head():
		return seq, nil
	case seq <= s.Head()+8*leastSkip: // an earlier restore of the same backup skipped further
		return s.lostThrough, nil
	}
	return 0, nil
}

// WasRead implements broker.Store.
func (s *Messages) WasRead(endpoint topic.Name) bool {
	tag := s.key.Topic(endpoint).Tag
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, read := s.endpoints[tag]
	return read
}

// Len returns the number of messages that have not been erased.
func (s *Messages) Len() int64 { return s.usage.Messages.Load() + s.unerased.Load() }

// Size returns what the stored messages count against the size limit.
func (s *Messages) Size() int64 { return s.usage.Bytes.Load() }

// Held returns the number of pushes that wait for their endpoint's first read.
func (s *Messages) Held() int64 { return s.usage.HeldMessages.Load() }

// Endpoints returns the number of endpoints that have been read.
func (s *Messages) Endpoints() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return int64(len(s.endpoints))
}

// Published returns the number of messages ever published. A crash loses the
// count since the last expiry.
func (s *Messages) Published() int64 { return s.published.Load() }

// savePublished needs s.writing.
func (s *Messages) savePublished() error {
	published := s.published.Load()
	if published == s.savedPublished {
		return nil
	}
	_, err := s.db.Writer.Exec(`UPDATE counters SET published = ?`, published)
	if err == nil {
		s.savedPublished = published
	}
	return explain(s.db.path, err)
}

// Close closes the database. Nothing else may be running.
func (s *Messages) Close() (err error) {
	for done := false; !done && err == nil; {
		done, err = s.saveArrivals()
	}
	return errors.Join(err, s.savePublished(), s.db.Close())
}
