package wake

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// A keyFile is a Keyring that looks at its file for every call, so that a key
// which is dropped opens nothing more. While the file is unusable, the last keys serve.
type keyFile struct {
	file     *smallfile.Follower[keys]
	warnings logging.Warnings
}

// Keyring returns the folder's keys, and follows their changes.
func (f Folder) Keyring(log *slog.Logger) (Keyring, error) {
	file, err := smallfile.Follow(f.keys, f.locate(keyringName))
	return &keyFile{file: file, warnings: logging.Warnings{Log: log.With("tag", "wake")}}, err
}

func (f Folder) keys() (keys, error) { return load(f, keyringName, parseKeys) }

func (k *keyFile) current() keys {
	ring, err := k.file.Current()
	if err != nil {
		k.warnings.Warn("The keyring cannot be read, so the EARLIER keys are still in use", slog.Any("error", err))
	}
	return ring
}

func (k *keyFile) Seal(nonce, plain, associated []byte) (uint32, []byte, error) {
	return k.current().Seal(nonce, plain, associated)
}

func (k *keyFile) Open(keyID uint32, nonce, sealed, associated []byte) ([]byte, error) {
	return k.current().Open(keyID, nonce, sealed, associated)
}

// Keys describes the keyring, oldest first.
func (f Folder) Keys() ([]KeyInfo, error) {
	ring, err := f.keys()
	return ring.describe(), err
}

// Rotate adds a key that seals from now on. It removes the keys that are named,
// and those whose capabilities have all expired.
func (f Folder) Rotate(drop ...uint32) error {
	path := f.locate(keyringName)
	if path != f.path(keyringName) {
		return fmt.Errorf(`%s is a systemd credential; run "tacet wake rotate" on the file that it is loaded from, and restart`, path)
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
	ring, err := f.keys()
	if err != nil {
		return err
	}
	if ring, err = ring.rotated(drop); err != nil {
		return err
	}
	return replace(path, ring.encode())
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
	return secretfile.Rename(next, path)
}
