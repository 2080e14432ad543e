package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage/internal/rules"
)

// A blobStore keeps sealed files by name. Other nodes may use it too.
type blobStore interface {
	list() ([]string, error)
	// write returns once the file is durable. Until then it is absent.
	write(name string, content func(io.Writer) error) error
	// open fails with fs.ErrNotExist for a file that is absent.
	open(name string) (blob, error)
	// remove succeeds for a file that is absent.
	remove(name string) error
}

// A blob is an open file. One goroutine at a time may read it.
type blob struct {
	*io.SectionReader
	io.Closer
	modified time.Time
}

// A folder is a blobStore in the file system.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) list() (names []string, _ error) {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (f folder) write(name string, content func(io.Writer) error) error {
	return secretfile.Write(f.path(name), content)
}

func (f folder) open(name string) (blob, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return blob{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return blob{}, errors.Join(err, file.Close())
	}
	return blob{io.NewSectionReader(file, 0, info.Size()), file, info.ModTime()}, nil
}

func (f folder) remove(name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// explainFolder tells a failure of the attachments' folder from one of an upload's body.
func explainFolder(err error) error {
	_, onPath := errors.AsType[*fs.PathError](err)
	if _, onLink := errors.AsType[*os.LinkError](err); onPath || onLink {
		return rules.Unavailable("attachment-cache-dir", err)
	}
	return err
}

// CopyAttachments copies the sealed files that the other folder lacks, and
// counts them. One that expires meanwhile is left out.
func CopyAttachments(from, to string) (copied int, _ error) {
	list, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, entry := range list {
		if !strings.HasSuffix(entry.Name(), fileSuffix) {
			continue
		}
		switch err := secretfile.Copy(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); {
		case err == nil:
			copied++
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist):
			return copied, err
		}
	}
	return copied, nil
}
