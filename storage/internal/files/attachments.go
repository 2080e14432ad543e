// Package files keeps sealed attachments in a folder or an S3 bucket.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

const (
	maxFiles = 500000
	scanners = 8 // files whose headers are read at once
	// maxFailures in a row end a round of removals, and so does one stall.
	maxFailures = 3
	// strayAge is when a file that this key cannot open, or that a crash left
	// unfinished, is removed. Until then it may be another server's.
	strayAge = 7 * 24 * time.Hour
)

// Attachments is an upload.Store in a folder or a bucket, which nodes may share.
// It touches only files of its own kind.
type Attachments struct {
	blobs blobStore
	key   seal.Key

	mu    sync.Mutex
	files map[string]storedFile // by name
	room  room                  // counts the uploads under way too
}

type storedFile struct {
	size    int64
	expires time.Time
	payer   acl.Payer
	topic   topic.Tag
}

// OpenAttachments opens attachment-cache-dir, and makes it if it is missing.
func OpenAttachments(dir string, key seal.Key, sizeLimit int64, log *slog.Logger) (*Attachments, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("attachment-cache-dir: %w", err)
	}
	return openBlobs(folder(dir), key, sizeLimit, log)
}

// OpenForImport opens a folder with no size limit, and removes the file that a killed import was writing.
func OpenForImport(dir string, key seal.Key) (*Attachments, error) {
	a, err := OpenAttachments(dir, key, math.MaxInt64, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	for name := range a.files {
		if strings.HasPrefix(name, ".") {
			err = errors.Join(err, a.remove(name))
		}
	}
	return a, err
}

func openBlobs(s blobStore, key seal.Key, sizeLimit int64, log *slog.Logger) (*Attachments, error) {
	a := &Attachments{blobs: s, key: key, files: make(map[string]storedFile), room: newRoom(space{sizeLimit, maxFiles})}
	strays, err := a.scan()
	if err != nil {
		return nil, fmt.Errorf("attachment-cache-dir: %w", err)
	}
	if strays > 0 {
		log.Warn("Some attachments are unfinished, damaged or sealed with another key; they are removed once a week old", "files", strays)
	}
	return a, nil
}

// KeepHalfForAccounts confines anonymous uploads to half of the bytes and of the files.
func (a *Attachments) KeepHalfForAccounts() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.room.anonymous.limit = space{a.room.all.limit.bytes / 2, a.room.all.limit.files / 2}
}

// scan learns of the files that other nodes have added and removed, and counts
// the new ones that it cannot read.
func (a *Attachments) scan() (strays int64, _ error) {
	a.mu.Lock()
	unseen := maps.Clone(a.files)
	a.mu.Unlock()
	names, err := a.blobs.list()
	if err != nil {
		return 0, err
	}
	var unreadable atomic.Int64
	reading, stalled := errgroup.WithContext(context.Background()) // after one stall, the rest wait for the next scan
	reading.SetLimit(scanners)
	for _, name := range names {
		if _, known := unseen[name]; !known && strings.Contains(name, fileSuffix) {
			reading.Go(func() error {
				if err := context.Cause(stalled); err != nil {
					return err
				}
				switch err := a.index(name); {
				case errors.Is(err, errStalled):
					return err
				case err != nil && !errors.Is(err, fs.ErrNotExist):
					unreadable.Add(1)
				}
				return nil
			})
		}
		delete(unseen, name)
	}
	for name := range unseen {
		a.forget(name)
	}
	err = reading.Wait()
	return unreadable.Load(), err
}

// index leaves a file that cannot be read just now to the next scan.
func (a *Attachments) index(name string) error {
	f, err := a.blobs.open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	file := storedFile{expires: f.modified.Add(strayAge)}
	record, chunks, err := readFile(a.key, f.SectionReader, name)
	if err == nil {
		info := record.info(chunks)
		file = storedFile{info.Size, info.Expires, info.Payer, record.Topic}
	} else if !errors.Is(err, seal.ErrDamaged) {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, known := a.files[name]; !known {
		a.files[name] = file
		a.room.count(file.payer, space{file.size, 1})
	}
	return err
}

// Save implements upload.Store.
func (a *Attachments) Save(id upload.ID, name topic.Name, info upload.Info, body io.Reader, quota acl.AttachmentQuota) (int64, error) {
	fileName, sealer := fileKey(a.key, id)
	file := storedFile{expires: info.Expires, payer: info.Payer, topic: a.key.Topic(name).Tag}
	header := fileHeader(a.key, fileName, fileRecord{info.Name, info.Type, info.Expires.Unix(), info.Payer.User, info.Payer.UserID, file.topic})
	a.mu.Lock()
	a.room.count(file.payer, space{files: 1})
	a.mu.Unlock()
	err := a.blobs.write(fileName, func(w io.Writer) error {
		if _, err := w.Write(header); err != nil {
			return err
		}
		return writeChunks(w, sealer, body, func(size int64) error { return a.grow(&file, size, quota) })
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.room.count(file.payer, space{-file.size, -1})
		return 0, explainFolder(err)
	}
	a.uncount(fileName) // a scan may have found it first
	a.files[fileName] = file
	return file.size, nil
}

// grow takes room chunk by chunk, so that uploads at the same time cannot overbook it.
func (a *Attachments) grow(file *storedFile, size int64, quota acl.AttachmentQuota) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case file.size+size > quota.FileSize:
		return upload.ErrTooLarge
	case a.room.usedBy[file.payer].bytes+size > quota.TotalSize, !a.room.fits(file.payer, size):
		return upload.ErrNoRoom
	}
	file.size += size
	a.room.count(file.payer, space{bytes: size})
	return nil
}

// uncount needs a.mu.
func (a *Attachments) uncount(name string) {
	if file, known := a.files[name]; known {
		a.room.count(file.payer, space{-file.size, -1})
	}
}

// Open implements upload.Store.
func (a *Attachments) Open(id upload.ID) (io.ReadSeekCloser, upload.Info, error) {
	name, sealer := fileKey(a.key, id)
	f, err := a.blobs.open(name) // another node may have saved it since the last scan
	if errors.Is(err, fs.ErrNotExist) {
		return nil, upload.Info{}, upload.ErrNotFound
	} else if err != nil {
		return nil, upload.Info{}, explainFolder(err)
	}
	record, chunks, err := readFile(a.key, f.SectionReader, name)
	if err == nil && time.Now().Unix() >= record.Expires {
		err = upload.ErrNotFound
	}
	if err != nil {
		return nil, upload.Info{}, errors.Join(err, f.Close())
	}
	info := record.info(chunks)
	a.mu.Lock()
	defer a.mu.Unlock()
	info.Payer = cmp.Or(a.files[name].payer, info.Payer) // memory also knows an anonymous one
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(&chunkReader{sealed: chunks, sealer: sealer}, 0, info.Size), f}, info, nil
}

// Remove implements upload.Store.
func (a *Attachments) Remove(id upload.ID) error {
	name, _ := fileKey(a.key, id)
	return a.remove(name)
}

// Erase implements upload.Store.
func (a *Attachments) Erase(names ...topic.Name) error {
	erased := make(map[topic.Tag]bool)
	for _, name := range names {
		erased[a.key.Topic(name).Tag] = true
	}
	return a.removeAll(func(f storedFile) bool { return erased[f.topic] })
}

// Expire removes the files that have expired. Open never returns one.
func (a *Attachments) Expire(now time.Time) error {
	return a.removeAll(func(f storedFile) bool { return !now.Before(f.expires) })
}

func (a *Attachments) removeAll(match func(storedFile) bool) error {
	_, err := a.scan()
	if errors.Is(err, errStalled) {
		return err
	}
	var names []string
	a.mu.Lock()
	for name, file := range a.files {
		if match(file) {
			names = append(names, name)
		}
	}
	a.mu.Unlock()
	failures := 0 // in a row
	for _, name := range names {
		failure := a.remove(name)
		err = cmp.Or(err, failure)
		if failure == nil {
			failures = 0
		} else if failures++; failures == maxFailures || errors.Is(failure, errStalled) {
			break
		}
	}
	return err
}

func (a *Attachments) remove(name string) error {
	err := a.blobs.remove(name)
	if err == nil {
		a.forget(name)
	}
	return err
}

func (a *Attachments) forget(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.uncount(name)
	delete(a.files, name)
}

// Used implements upload.Store.
func (a *Attachments) Used(payer acl.Payer) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.room.usedBy[payer].bytes
}

// Size returns the size of all files.
func (a *Attachments) Size() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.room.all.used.bytes
}
