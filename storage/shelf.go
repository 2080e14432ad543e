package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
)

// A shelf is where sealed files lie. Other nodes may use it too.
type shelf interface {
	list() ([]string, error)
	// write returns once the file is durable. Until then it is absent.
	write(name string, content func(io.Writer) error) error
	// open fails with fs.ErrNotExist for a file that is absent.
	open(name string) (shelved, error)
	// remove succeeds for a file that is absent.
	remove(name string) error
}

// A shelved file is open, for one goroutine.
type shelved struct {
	*io.SectionReader
	io.Closer
	modified time.Time
}

// A folder is a shelf in the file system.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) list() ([]string, error) {
	entries, err := os.ReadDir(string(f))
	return column(entries, func(e *fs.DirEntry) string { return (*e).Name() }), err
}

func (f folder) write(name string, content func(io.Writer) error) error {
	return secretfile.Write(f.path(name), content)
}

func (f folder) open(name string) (shelved, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return shelved{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return shelved{}, errors.Join(err, file.Close())
	}
	return shelved{io.NewSectionReader(file, 0, info.Size()), file, info.ModTime()}, nil
}

func (f folder) remove(name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
