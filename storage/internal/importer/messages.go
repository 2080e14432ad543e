package importer

import (
	"database/sql"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/files"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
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
	store sqlite.Loader
	db    *sqlite.Database
	files *files.Attachments // nil if they are off
	now   time.Time

	batch []ntfy.Message
	ids   map[broker.ID]bool // in the batch
	bytes int
}

func (r *importer) messages(from *ntfy.Database, to *sqlite.Database) (err error) {
	c := &cacheImport{importer: r, db: to, now: time.Now(), ids: make(map[broker.ID]bool)}
	if r.AttachmentDir != "" {
		if c.files, err = files.OpenForImport(r.AttachmentDir, r.key); err != nil {
			return err
		}
	}
	if c.store, err = sqlite.NewLoader(to, r.key); err != nil {
		return err
	}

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
	return c.store.SetPublished(published)
}

func (c *cacheImport) add(m ntfy.Message) error {
	if loaded, err := c.store.Has(m.ID); err != nil {
		return err
	} else if loaded || c.ids[m.ID] {
		c.Skipped["messages that repeat an ID, which the apps would drop"]++
		return nil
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
	if err := c.store.Commit(&broker.Batch{Now: c.now, Readings: []*broker.Reading{reading}}); err != nil {
		return err
	}
	if reading.Err != nil {
		return reading.Err
	}
	before := c.store.Head()
	if err := c.store.Commit(&broker.Batch{Now: c.now, Publications: publications}); err != nil {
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

// keepCursors makes the ID of a message that got no place stand for the place before it.
func (c *cacheImport) keepCursors(place broker.Seq) error {
	return c.db.Transact(func(tx *sql.Tx) error {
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

// upload seals a copy of a message's file beside it. Its ID is the message's, as in its URL.
func (c *cacheImport) upload(m ntfy.Message) error {
	id, info := upload.ID(m.ID), upload.Info{
		Name: m.Attachment.Name, Type: m.Attachment.Type,
		Expires: time.Unix(m.Attachment.Expires, 0), Payer: acl.Payer{User: c.names[m.Publisher]},
	}
	switch {
	case !info.Expires.After(c.now):
		c.Skipped["attachments that have expired"]++
		return nil
	case c.files == nil:
		c.Skipped["attachments, because attachment-cache-dir is not set"]++
		return nil
	}
	original, err := os.Open(filepath.Join(c.AttachmentDir, string(id)))
	if errors.Is(err, fs.ErrNotExist) {
		c.Skipped["attachments whose files are missing"]++
		return nil
	} else if err != nil {
		return err
	}
	defer original.Close()
	_, err = c.files.Save(id, m.Topic, info, original, acl.AttachmentQuota{FileSize: math.MaxInt64, TotalSize: math.MaxInt64})
	if errors.Is(err, upload.ErrNoRoom) {
		c.Skipped["attachments beyond the most files that tacet keeps"]++
		return nil
	} else if err != nil && !errors.Is(err, fs.ErrExist) { // an earlier run's file is whole
		return err
	}
	c.Carried["attachments"]++
	return nil
}
