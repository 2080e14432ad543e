package storage

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
)

// A HandOver is a sealed file that a stopping server leaves for the next one. It is
// no record in a database, so that no backup and no other node gets it.
type HandOver struct {
	Path string
	Key  Key
}

var handOverContext = []byte("hand-over")

// Leave writes the file, unless there is nothing to hand over.
func (h HandOver) Leave(content []byte) error {
	if len(content) == 0 {
		return nil
	}
	return secretfile.Create(h.Path, h.Key.key.Records.Seal(content, handOverContext))
}

// Take overwrites and removes the file. It returns nothing if there was none, if it
// was older than maxAge, or if another key had sealed it.
func (h HandOver) Take(maxAge time.Duration) ([]byte, error) {
	file, err := os.OpenFile(h.Path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, secretfile.RemoveLeftovers(h.Path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	sealed := make([]byte, info.Size())
	_, readErr := file.ReadAt(sealed, 0)
	_, writeErr := file.Write(make([]byte, len(sealed)))
	err = errors.Join(readErr, writeErr, file.Sync(), os.Remove(h.Path))
	content, openErr := h.Key.key.Records.Open(sealed, handOverContext)
	if openErr != nil || time.Since(info.ModTime()) > maxAge {
		content = nil
	}
	return content, err
}
