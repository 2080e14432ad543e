package storage

import (
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/ntfy"
)

// openAttachments also removes the file that a killed import was writing.
func (r *importer) openAttachments() (*Attachments, error) {
	if r.AttachmentDir == "" {
		return nil, nil
	}
	files, err := OpenAttachments(r.AttachmentDir, r.key, math.MaxInt64, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	for name := range files.files {
		if strings.HasPrefix(name, ".") {
			err = errors.Join(err, files.remove(name))
		}
	}
	return files, err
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
