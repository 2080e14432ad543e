package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/sys/owner"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage/internal/removal"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

const (
	replacedMark = ".before-"   // and a time, in the name of a file that was moved aside
	workSuffix   = ".restoring" // the folder beside a file in which its successor is made
)

// A RestoreRequest says which backup to put in place.
type RestoreRequest struct {
	Folder  string
	Replace bool // files that exist are moved aside
	By      acl.Actor
}

// A restoration is a restore under way.
type restoration struct {
	Options
	request  RestoreRequest
	folder   string // the backup, or a copy of it
	keyFile  string
	key      seal.Key
	prepared []string // the paths whose successors are in their work folders
	notes    []string // for when all is in place
}

// Restore puts a backup in place. It prepares and checks everything before it changes
// anything. What the replaced databases had removed since the backup stays removed.
func (o Options) Restore(ctx context.Context, request RestoreRequest, report Report) error {
	if o.DatabaseURL != "" {
		return errNotInFiles
	}
	if _, err := os.ReadDir(request.Folder); err != nil {
		return fmt.Errorf("reading the backup: %w", err)
	}
	databases := slices.DeleteFunc(o.databases(), func(d database) bool { return !smallfile.Exists(filepath.Join(request.Folder, d.name)) })
	if len(databases) == 0 {
		return fmt.Errorf("%s holds no backup of a database that the settings name", request.Folder)
	}
	r, user := &restoration{Options: o, request: request, folder: request.Folder}, o.owner()
	readable := func() error { _, err := os.ReadDir(request.Folder); return err }
	if user.Do(readable) != nil { // only root can
		r.folder = databases[len(databases)-1].path + ".backup" + workSuffix
		defer func() { _ = user.Do(func() error { return os.RemoveAll(r.folder) }) }()
		if err := copyFor(user, request.Folder, r.folder); err != nil {
			return err
		}
	}
	return user.Do(func() error { return r.run(ctx, databases, report) })
}

// copyFor reads a folder's files as root, and writes them as a user.
func copyFor(user owner.User, from, to string) error {
	if err := user.Do(func() error { return os.RemoveAll(to) }); err != nil {
		return err
	}
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return fs.WalkDir(source.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := source.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return user.Do(func() error {
			return secretfile.Write(filepath.Join(to, name), func(w io.Writer) error { _, err := io.Copy(w, file); return err })
		})
	})
}

func (r *restoration) run(ctx context.Context, databases []database, report Report) error {
	for _, d := range databases {
		lock, err := Lock(d.path)
		if errors.Is(err, ErrInUse) {
			return fmt.Errorf("%w; stop the server first", err)
		} else if err != nil {
			return err
		}
		defer lock.Close()
	}
	defer func() {
		for _, path := range r.prepared {
			_ = os.RemoveAll(path + workSuffix) // the next restore tries again
		}
	}()
	if err := r.prepareGatewayKeys(); err != nil {
		return err
	}
	for _, d := range databases {
		if err := r.prepareDatabase(ctx, d); err != nil {
			return err
		}
	}
	if err := r.removeAgain(ctx); err != nil {
		return err
	}

	if r.keyFile != "" && r.keyFile != r.KeyFile {
		if err := secretfile.Copy(r.keyFile, r.KeyFile); err != nil {
			return err
		}
	}
	if dir := r.AttachmentDir; dir != "" {
		if _, err := CopyAttachments(filepath.Join(r.folder, backupAttachments), dir); err != nil {
			return err
		}
	}
	for _, path := range r.prepared {
		if err := putInPlace(path, report); err != nil {
			return err
		}
	}
	for _, note := range r.notes {
		report("%s", note)
	}
	return nil
}

func (r *restoration) say(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// loadKey reads the master key in place, or else the backup's.
func (r *restoration) loadKey() (err error) {
	if r.keyFile = r.KeyFile; !smallfile.Exists(r.keyFile) {
		if r.KeyFile == "" {
			return errors.New("the backup is sealed: name its key file in storage-key-file")
		}
		if r.keyFile = filepath.Join(r.folder, backupKey); !smallfile.Exists(r.keyFile) {
			return fmt.Errorf("the backup was made without its key: put the key file at %s first", r.KeyFile)
		}
	}
	r.key, err = seal.ReadKey(r.keyFile)
	return err
}

// successorOf is the file that will take a path's place.
func successorOf(path string) string { return filepath.Join(path+workSuffix, "new") }

// prepare returns where to make a file's successor.
func (r *restoration) prepare(path string) (string, error) {
	if smallfile.Exists(path) && !r.request.Replace {
		return "", fmt.Errorf("%s exists; with --replace it is moved aside", path)
	}
	r.prepared = append(r.prepared, path)
	return successorOf(path), os.RemoveAll(path + workSuffix) // left by a restore that was interrupted
}

// keyOf returns the key of a database in the backup, and the file that has it.
func (r *restoration) keyOf(path string) (seal.Key, string, error) {
	if path != r.RevocationsFile {
		err := r.loadKey()
		return r.key, r.keyFile, err
	}
	file := r.RevocationsKeyFile
	if slices.Contains(r.prepared, file) {
		file = successorOf(file)
	}
	key, err := seal.ReadKey(file)
	return key, file, err
}

func (r *restoration) prepareDatabase(ctx context.Context, d database) error {
	key, keyFile, err := r.keyOf(d.path)
	if err != nil {
		return err
	}
	successor, err := r.prepare(d.path)
	if err != nil {
		return err
	}
	if err := secretfile.Copy(filepath.Join(r.folder, d.name), successor); err != nil {
		return err
	}
	// The copy is verified, since SQLite may want to write beside what it reads.
	if err := sqlite.Verify(ctx, successor, key); err != nil {
		return fmt.Errorf("checking %s: %w; the key file is %s", filepath.Join(r.request.Folder, d.name), err, keyFile)
	}
	if d.path == r.CacheFile {
		return sqlite.Resume(successor, d.path, key)
	}
	return nil
}

// removeAgain edits the successors, so that there is no moment at which a server could start with a removed phone.
func (r *restoration) removeAgain(ctx context.Context) error {
	pair := func(path string) *removal.Pair {
		if !slices.Contains(r.prepared, path) {
			return nil
		}
		p := &removal.Pair{Restored: successorOf(path), Replaced: filepath.Join(path+workSuffix, "old")}
		p.Key, _, p.Unreadable = r.keyOf(path)
		// A copy is read, so that the file which is moved aside stays exactly as it is.
		if p.Unreadable == nil {
			p.Unreadable = sqlite.CopyDatabase(ctx, path, p.Replaced)
		}
		if p.Unreadable == nil {
			p.Unreadable = sqlite.Verify(ctx, p.Replaced, p.Key)
		}
		return p
	}
	return removal.Repeat{
		Accounts: pair(r.AuthFile), Browsers: pair(r.WebPushFile), Revocations: pair(r.RevocationsFile),
		By: r.request.By, Endpoints: r.Endpoints, Say: r.say,
	}.Run()
}

func putInPlace(path string, report Report) error {
	// A log that was left beside the old file would damage the new one.
	aside := path + replacedMark + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := secretfile.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := secretfile.Rename(successorOf(path), path); err != nil {
		return err
	}
	if smallfile.Exists(aside) {
		report("restored %s; the old one is now %s", path, aside)
	} else {
		report("restored %s", path)
	}
	return nil
}
