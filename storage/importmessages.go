package storage

import (
	"cmp"
	"database/sql"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/ntfy"
)

// An import holds one batch in memory.
const (
	importBatchRows  = 4096
	importBatchBytes = 4 << 20
)

// A cacheImport publishes ntfy's messages again, a batch at a time. No limit
// applies, since ntfy has accepted them.
type cacheImport struct {
	*importer
	store *Messages
	files *Attachments // nil if they are off
	now   time.Time

	batch []ntfy.Message
	ids   map[broker.ID]bool // in the batch
	bytes int
}

func (r *importer) messages(from *ntfy.Database, to string) (err error) {
	c := &cacheImport{importer: r, now: time.Now(), ids: make(map[broker.ID]bool)}
	if c.files, err = r.openAttachments(); err != nil {
		return err
	}
	if c.store, err = OpenMessages(to, r.key, math.MaxInt64, slog.New(slog.DiscardHandler)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.store.Close()) }()

	var done int64
	for m, err := range from.Messages() {
		if errors.Is(err, ntfy.ErrMalformed) {
			r.Skipped["messages that are malformed"]++
		} else if err != nil {
			return err
		} else if err := c.add(m); err != nil {
			return err
		}
		done++
		r.Progress(r.CacheFile, done, from.Len())
	}
	published, err := from.Published()
	if err != nil {
		return err
	}
	if err := c.flush(); err != nil {
		return err
	}
	r.CacheSize = c.store.Size()
	c.store.published.Store(published)
	return cmp.Or(c.store.savePublished(), c.store.db.scrub())
}

func (c *cacheImport) add(m ntfy.Message) error {
	err := c.store.alias.QueryRow(string(m.ID)).Scan(new(broker.Seq))
	if err == nil || c.ids[m.ID] {
		c.Skipped["messages that repeat an ID, which the apps would drop"]++
		return nil
	} else if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if m.HasUpload {
		if err := c.upload(m); err != nil {
			return err
		}
	}
	m.Push = c.Endpoints.Matches(m.Topic) && m.LooksLikePush()
	c.batch, c.ids[m.ID], c.bytes = append(c.batch, m), true, c.bytes+len(m.Encoded())
	if len(c.batch) < importBatchRows && c.bytes < importBatchBytes {
		return nil
	}
	return c.flush()
}

func (c *cacheImport) flush() error {
	var endpoints []topic.Name
	var publications []*broker.Publication
	for _, m := range c.batch {
		if m.Push && !c.store.WasRead(m.Topic) {
			endpoints = append(endpoints, m.Topic)
		}
		if p := c.publication(m); p != nil {
			publications = append(publications, p)
		}
	}
	// Endpoints count as read before their pushes come. A phone's first read
	// would otherwise release them all, whatever its cursor.
	reading := &broker.Reading{Endpoints: endpoints}
	if err := c.commit(&broker.Batch{Readings: []*broker.Reading{reading}}); err != nil {
		return err
	}
	if reading.Err != nil {
		return reading.Err
	}
	before := c.store.Head()
	if err := c.commit(&broker.Batch{Publications: publications}); err != nil {
		return err
	}
	err := c.keepCursors(before)
	clear(c.ids)
	c.batch, c.bytes = c.batch[:0], 0
	return err
}

// publication returns nil for a message that has expired.
func (c *cacheImport) publication(m ntfy.Message) *broker.Publication {
	expires := time.Unix(m.Expires, 0)
	switch {
	case m.Scheduled: // ntfy delivers one however late it is
		c.Carried["scheduled messages"]++
		due := time.Unix(m.Time, 0)
		return &broker.Publication{Message: m.Message, Due: due, TTL: expires.Sub(due)}
	case !expires.After(c.now):
		c.Skipped["messages that have expired; their IDs still work as cursors"]++
		return nil
	case m.Push:
		c.Carried["pushes"]++
	default:
		c.Carried["messages"]++
	}
	return &broker.Publication{Message: m.Message, TTL: expires.Sub(c.now.Truncate(time.Second))}
}

// commit releases nothing: an overdue message must come after every cursor.
func (c *cacheImport) commit(batch *broker.Batch) error {
	batch.Now = c.now
	c.store.nextDue.Store(0)
	return c.store.Commit(batch)
}

// keepCursors makes the ID of a message that got no place stand for the place before it.
func (c *cacheImport) keepCursors(place broker.Seq) error {
	return c.store.db.transact(func(tx *sql.Tx) error {
		for _, m := range c.batch {
			if m.Seq != 0 {
				place = m.Seq
			} else if _, err := tx.Exec(`INSERT INTO aliases VALUES (?, ?)`, m.ID, place); err != nil {
				return err
			}
		}
		return nil
	})
}
