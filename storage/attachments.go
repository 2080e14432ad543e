package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/secretfile"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
)

const (
	maxFiles = 500000
	// strayAge is when a file that this key cannot open, or that a crash left
	// unfinished, is removed. Until then it may be another server's.
	strayAge = 7 * 24 * time.Hour
)

// Attachments is an upload.Store in a folder. It touches only files of its own kind.
type Attachments struct {
	dir   string
	key   Key
	limit int64

	mu     sync.Mutex
	files  map[string]storedFile // by name
	used   int64                 // with the uploads under way
	usedBy map[acl.Payer]int64
}

type storedFile struct {
	size    int64
	expires time.Time
	payer   acl.Payer
	topic   topic.Tag
}

// OpenAttachments opens attachment-cache-dir, and makes it if it is missing.
func OpenAttachments(dir string, key Key, sizeLimit int64, log *slog.Logger) (*Attachments, error) {
	a := &Attachments{dir: dir, key: key, limit: sizeLimit, files: make(map[string]storedFile), usedBy: make(map[acl.Payer]int64)}
	err := os.MkdirAll(dir, 0o700)
	list, listErr := os.ReadDir(dir)
	if err := errors.Join(err, listErr); err != nil {
		return nil, fmt.Errorf("attachment-cache-dir: %w", err)
	}
	strays := 0
	for _, entry := range list {
		if info, err := entry.Info(); err == nil && strings.Contains(entry.Name(), fileSuffix) && a.index(entry.Name()) != nil {
			strays++
			a.files[entry.Name()] = storedFile{expires: info.ModTime().Add(strayAge)}
		}
	}
	if strays > 0 {
		log.Warn("Some attachments are unfinished, damaged or sealed with another key; they are removed once a week old", "files", strays)
	}
	return a, nil
}

func (a *Attachments) index(name string) error {
	f, err := os.Open(filepath.Join(a.dir, name))
	if err != nil {
		return err
	}
	defer f.Close()
	record, chunks, err := a.key.readFile(f, name)
	if err == nil {
		info := record.info(chunks)
		a.files[name] = storedFile{info.Size, info.Expires, info.Payer, record.Topic}
		a.count(info.Payer, info.Size)
	}
	return err
}

// Save implements upload.Store.
func (a *Attachments) Save(id upload.ID, name topic.Name, info upload.Info, body io.Reader, quota acl.AttachmentQuota) (int64, error) {
	fileName, sealer := a.key.file(id)
	file := storedFile{expires: info.Expires, payer: info.Payer, topic: a.key.topic(name).tag}
	header := a.key.fileHeader(fileName, fileRecord{info.Name, info.Type, info.Expires.Unix(), info.Payer.User, file.topic})
	err := secretfile.Write(filepath.Join(a.dir, fileName), func(w io.Writer) error {
		if _, err := w.Write(header); err != nil {
			return err
		}
		return writeChunks(w, sealer, body, func(size int64) error { return a.grow(&file, size, quota) })
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.count(file.payer, -file.size)
		return 0, err
	}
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
	case a.usedBy[file.payer]+size > quota.TotalSize, a.used+size > a.limit, len(a.files) >= maxFiles:
		return upload.ErrNoRoom
	}
	file.size += size
	a.count(file.payer, size)
	return nil
}

func (a *Attachments) count(payer acl.Payer, size int64) {
	a.used += size
	if a.usedBy[payer] += size; a.usedBy[payer] == 0 {
		delete(a.usedBy, payer)
	}
}

// Open implements upload.Store.
func (a *Attachments) Open(id upload.ID) (io.ReadSeekCloser, upload.Info, error) {
	name, sealer := a.key.file(id)
	a.mu.Lock()
	stored := a.files[name]
	a.mu.Unlock()
	if !time.Now().Before(stored.expires) {
		return nil, upload.Info{}, upload.ErrNotFound
	}
	f, err := os.Open(filepath.Join(a.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, upload.Info{}, upload.ErrNotFound
	} else if err != nil {
		return nil, upload.Info{}, err
	}
	record, chunks, err := a.key.readFile(f, name)
	if err != nil {
		return nil, upload.Info{}, errors.Join(err, f.Close())
	}
	info := record.info(chunks)
	info.Payer = stored.payer // memory also knows an anonymous one
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(&chunkReader{sealed: chunks, sealer: sealer}, 0, info.Size), f}, info, nil
}

// Remove implements upload.Store.
func (a *Attachments) Remove(id upload.ID) error {
	name, _ := a.key.file(id)
	return a.remove(name)
}

// Erase implements upload.Store.
func (a *Attachments) Erase(name topic.Name) error {
	tag := a.key.topic(name).tag
	return a.removeAll(func(f storedFile) bool { return f.topic == tag })
}

// Expire removes the files that have expired. Open never returns one.
func (a *Attachments) Expire(now time.Time) error {
	return a.removeAll(func(f storedFile) bool { return !now.Before(f.expires) })
}

func (a *Attachments) removeAll(match func(storedFile) bool) (err error) {
	var names []string
	a.mu.Lock()
	for name, file := range a.files {
		if match(file) {
			names = append(names, name)
		}
	}
	a.mu.Unlock()
	for _, name := range names {
		err = cmp.Or(err, a.remove(name))
	}
	return err
}

func (a *Attachments) remove(name string) error {
	if err := os.Remove(filepath.Join(a.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.count(a.files[name].payer, -a.files[name].size)
	delete(a.files, name)
	return nil
}

// Used implements upload.Store.
func (a *Attachments) Used(payer acl.Payer) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.usedBy[payer]
}

// Size returns the size of all files.
func (a *Attachments) Size() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}
