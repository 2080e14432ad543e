// Package secretfile writes files that only their owner may read.
package secretfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Create writes a new file with mode 0600, making its folder if need be. After
// a crash the file is whole or absent. An existing file is left alone, and
// gives an error that is fs.ErrExist.
func Create(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write is Create for content that is written piece by piece.
func Write(path string, write func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err = write(f); err == nil {
		err = f.Sync()
	}
	if err := cmp.Or(err, f.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces. Not every file system has links.
	if err = os.Link(f.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return err
	}
	return SyncName(path)
}

// Copy is Create for another file's content.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return Write(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

// RemoveLeftovers removes what a crash left of writing the files whose paths begin
// with a prefix. None of them may be being written.
func RemoveLeftovers(prefix string) error {
	dir := filepath.Dir(prefix)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "."+filepath.Base(prefix)) && endsInNumber.MatchString(name) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

var endsInNumber = regexp.MustCompile(`-\d+$`)

// Rename gives a file or folder a name that outlasts a power cut.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return SyncName(to)
}

// SyncName makes it durable that a file has this name, or no longer has it.
func SyncName(path string) error {
	f, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
