package seal

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tacet-push/tacet/internal/sys/owner"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// A keyFile has a line of hexadecimal digits for each master key, oldest first. The
// word "tunnel" follows the one that gives the WireGuard key, unless that is the first.
type keyFile struct {
	masters [][]byte
	tunnel  int
}

const (
	tunnelMark = "tunnel"
	maxMasters = 100 // an old message is tried with each
)

func (f keyFile) text() (text []byte) {
	for i, master := range f.masters {
		text = hex.AppendEncode(text, master)
		if i > 0 && i == f.tunnel {
			text = append(text, " "+tunnelMark...)
		}
		text = append(text, '\n')
	}
	return text
}

// ReadKey reads a key file.
func ReadKey(path string) (Key, error) {
	text, err := smallfile.ReadKey(path)
	if err != nil {
		return Key{}, fmt.Errorf("the key file %s: %w", path, err)
	}
	malformed := fmt.Errorf("the key file %s must hold exactly %d hexadecimal digits, and as many more for each rotation", path, 2*keySize)
	var f keyFile
	for word := range strings.FieldsSeq(string(text)) {
		master, err := hex.DecodeString(word)
		switch {
		case word == tunnelMark && f.masters != nil:
			f.tunnel = len(f.masters) - 1
		case err != nil || len(master) != keySize:
			return Key{}, malformed
		default:
			f.masters = append(f.masters, master)
		}
	}
	if f.masters == nil {
		return Key{}, malformed
	}
	return f.derive(), nil
}

// MakeKey writes a key file, unless another process has just done so, and reads it.
func MakeKey(path string) (Key, error) {
	err := secretfile.Create(path, NewKey().file.text())
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return Key{}, fmt.Errorf("making the key file: %w", err)
	}
	return ReadKey(path)
}

// Rotate adds a new master key to the file that this key was read from, in one step. Each
// database is sealed anew when it is next opened, so a crash at any moment loses nothing.
func (k Key) Rotate(path string, tunnel bool) (Key, error) {
	if len(k.file.masters) >= maxMasters {
		return Key{}, fmt.Errorf("the key file %s has %d keys, which is the most", path, maxMasters)
	}
	next := keyFile{masters: append(slices.Clone(k.file.masters), randomKey()), tunnel: k.file.tunnel}
	if tunnel {
		next.tunnel = len(next.masters) - 1
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Key{}, err
	}
	// What an interrupted rotation left has never sealed anything, but holds the older keys.
	incoming := path + ".next"
	_ = os.Remove(incoming)
	_ = secretfile.RemoveLeftovers(incoming)
	if err = secretfile.Create(incoming, next.text()); err == nil {
		err = owner.Inherit(incoming, path)
	}
	if err != nil {
		return Key{}, fmt.Errorf("the key file cannot be replaced, so nothing has changed: %w", err)
	}
	return next.derive(), secretfile.Rename(incoming, path)
}

// Reseal returns a record sealed with the newest key. One that is damaged, or has a key of its own, stays as it is.
func (k Key) Reseal(sealed, context []byte) []byte {
	plain, err := k.AnyRecords.Open(sealed, context)
	if err != nil {
		return sealed
	}
	return k.Records.Seal(plain, context)
}
