package wake

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/tacet-push/tacet/internal/logging"
	"github.com/tacet-push/tacet/internal/secretfile"
)

// A keyFile is a Keyring that looks at its file for every call, so that a key
// which is dropped opens nothing more. While the file is unusable, the last keys serve.
type keyFile struct {
	folder   Folder
	warnings logging.Warnings

	mu   sync.Mutex
	read os.FileInfo
	keys keys
}

// Keyring returns the folder's keys, and follows their changes.
func (f Folder) Keyring(log *slog.Logger) (Keyring, error) {
	k := &keyFile{folder: f, warnings: logging.Warnings{Log: log.With("tag", "wake")}}
	return k, k.refresh()
}

func (k *keyFile) refresh() error {
	info, _ := os.Stat(k.folder.locate(keyringName)) // reading will say what is wrong
	if os.SameFile(info, k.read) && info.ModTime().Equal(k.read.ModTime()) && info.Size() == k.read.Size() {
		return nil
	}
	ring, err := load(k.folder, keyringName, parseKeys)
	if err == nil {
		k.keys, k.read = ring, info
	}
	return err
}

func (k *keyFile) current() keys {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.refresh(); err != nil {
		k.warnings.Warn("The keyring cannot be read, so the EARLIER keys are still in use", slog.Any("error", err))
	}
	return k.keys
}

func (k *keyFile) Seal(nonce, plain, associated []byte) (uint32, []byte, error) {
	return k.current().Seal(nonce, plain, associated)
}

func (k *keyFile) Open(keyID uint32, nonce, sealed, associated []byte) ([]byte, error) {
	return k.current().Open(keyID, nonce, sealed, associated)
}

// Keys describes the keyring, oldest first.
func (f Folder) Keys() ([]KeyInfo, error) {
	ring, err := load(f, keyringName, parseKeys)
	return ring.describe(), err
}

// Rotate adds a key that seals from now on. It removes the keys that are named,
// and those whose capabilities have all expired.
func (f Folder) Rotate(drop ...uint32) error {
	path := f.locate(keyringName)
	if path != f.path(keyringName) {
		return fmt.Errorf("%s is a systemd credential; rotate the file that it is loaded from, and restart", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("locking %s: %w", folder.Name(), err)
	}
	ring, err := load(f, keyringName, parseKeys)
	if err != nil {
		return err
	}
	if ring, err = ring.rotated(drop); err != nil {
		return err
	}
	if err := replace(path, ring.encode()); err != nil {
		return err
	}
	return folder.Sync()
}

// replace keeps a file's owner, since the gateway could not read one of root's.
func replace(path string, content []byte) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	next := path + ".next"
	_ = os.Remove(next) // left by a rotation that was interrupted
	// Such a copy would keep the keys that are dropped from now on.
	if err := secretfile.RemoveLeftovers(path); err != nil {
		return err
	}
	if err := secretfile.Create(next, content); err != nil {
		return err
	}
	defer os.Remove(next)
	if err := os.Lchown(next, int(old.Sys().(*syscall.Stat_t).Uid), -1); err != nil {
		return err
	}
	return os.Rename(next, path)
}
