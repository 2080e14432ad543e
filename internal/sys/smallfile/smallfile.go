// Package smallfile reads the files that an operator names: settings, keys and
// certificates. Its errors leave the path out, since people paste keys in its place.
package smallfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/tacet-push/tacet/internal/parse/lenient"
)

// maxSize leaves room for some ten thousand declared users.
const maxSize = 4 << 20

// Exists also holds for a file that cannot be looked at, which must not pass for a missing one.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns a file of up to 4 MiB.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("the file is larger than %d MiB; check that it is the right one", maxSize>>20)
	}
	return data, nil
}

// ReadKey returns a key or a certificate, however an editor or a mail program has left it.
func ReadKey(path string) ([]byte, error) {
	data, err := Read(path)
	return lenient.Key(data), err
}

func unreadable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read the file (%w); check its path and permissions", err)
}
