package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
	"github.com/tacet-push/tacet/storage/ntfy"
)

// A handover passes one file name from ntfy to tacet. The new database is built
// in a work folder beside the original, and tacet opens no file that has one. A
// single rename commits: whatever a killed import did before it is undone, since
// ntfy may have run again, and after it only that folder is left to remove.
type handover struct {
	path    string // with links followed
	lock    *flock.Flock
	claimed string // the original's fingerprint
}

func newHandover(path string) *handover { return &handover{path: sqlite.FollowLinks(path)} }

func (h *handover) workDir() string { return h.path + sqlite.ImportingSuffix }
func (h *handover) built() string   { return filepath.Join(h.workDir(), "tacet.db") }
func (h *handover) aside() string   { return h.path + ".ntfy" }

// An occupant is the program whose data is in a file.
type occupant int

const (
	heldByNobody occupant = iota
	heldByNtfy
	heldByTacet
)

// claim says whose the file is, and locks it only if there is work to do on it.
func (h *handover) claim() (occupant, error) {
	found, err := sqlite.Inspect(h.path)
	if errors.Is(err, sqlite.ErrNtfy) || errors.Is(err, sqlite.ErrImporting) {
		if h.lock, err = sqlite.LockFile(h.path); err != nil {
			return heldByNobody, err
		}
		if err := checkClosed(h.path); err != nil {
			return heldByNobody, err
		}
		if err := h.tidy(); err != nil {
			return heldByNobody, err
		}
		found, err = sqlite.Inspect(h.path)
	}
	switch {
	case errors.Is(err, sqlite.ErrNtfy):
		h.claimed = h.fingerprint()
		return heldByNtfy, h.checkRoomAside()
	case err != nil || found.Version == 0:
		return heldByNobody, err
	}
	return heldByTacet, nil
}

func (h *handover) checkRoomAside() error {
	for _, suffix := range ntfy.Parts {
		if sqlite.Exists(h.aside() + suffix) {
			return fmt.Errorf("%s is where ntfy's file would be kept: move it away first", h.aside()+suffix)
		}
	}
	return nil
}

func (h *handover) fingerprint() (text string) {
	for _, suffix := range ntfy.Parts {
		if info, err := os.Stat(h.path + suffix); err == nil {
			text += fmt.Sprintln(suffix, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text
}

// untouched also catches an ntfy that cannot be seen, such as one in another container.
func (h *handover) untouched() error {
	if h.fingerprint() != h.claimed {
		return fmt.Errorf(`%s changed during the import: stop ntfy, and run "tacet import" again`, h.path)
	}
	return checkClosed(h.path)
}

// steps put the new database in place. The original gets its second name first,
// so that the file is never missing, and its log must leave before the new
// database comes, or SQLite would apply it to that.
func (h *handover) steps() []func() error {
	steps := []func() error{func() error {
		if os.Link(h.path, h.aside()) != nil { // not every file system has links
			return os.Rename(h.path, h.aside())
		}
		return nil
	}}
	for _, suffix := range companions {
		steps = append(steps, func() error { return moveIfThere(h.path+suffix, h.aside()+suffix) })
	}
	return append(steps,
		func() error { return secretfile.SyncName(h.path) },
		func() error { return secretfile.Rename(h.built(), h.path) },
	)
}

// companions are the suffixes of the files that SQLite keeps beside a database.
var companions = []string{"-wal", "-journal", "-shm"}

// tidy undoes a handover that was not committed, and removes the work folder.
func (h *handover) tidy() error {
	if sqlite.Exists(h.built()) && sqlite.Exists(h.aside()) {
		if err := h.undo(); err != nil {
			return fmt.Errorf("putting ntfy's files back from %s: %w", h.aside(), err)
		}
	}
	return os.RemoveAll(h.workDir())
}

func (h *handover) undo() error {
	for _, suffix := range companions {
		if sqlite.Exists(h.aside()+suffix) && sqlite.Exists(h.path+suffix) {
			return fmt.Errorf("ntfy has run since and made another %s: keep only one of the two", h.path+suffix)
		}
		if err := moveIfThere(h.aside()+suffix, h.path+suffix); err != nil {
			return err
		}
	}
	switch {
	case !sqlite.Exists(h.path):
		return secretfile.Rename(h.aside(), h.path)
	case sqlite.SameFile(h.path, h.aside()):
		return cmp.Or(os.Remove(h.aside()), secretfile.SyncName(h.path))
	}
	return fmt.Errorf("%s has been replaced since: keep only one of the two", h.path)
}

func (h *handover) release() (err error) {
	if h.lock == nil {
		return nil
	}
	if h.claimed != "" {
		err = h.tidy()
	}
	return errors.Join(err, h.lock.Close())
}

func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
