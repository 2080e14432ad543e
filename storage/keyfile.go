package storage

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
)

// LoadKey reads the master key. If the file is missing it is made, but only
// while none of the databases holds anything: a new key would not open them.
func LoadKey(path string, databases ...string) (Key, error) {
	key, err := readKey(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	for _, database := range databases {
		found, err := inspect(database)
		if err != nil {
			return Key{}, err
		}
		if found.version != 0 {
			return Key{}, fmt.Errorf("%s is sealed, and its key file %s is missing: put the file back or name it in "+
				"storage-key-file; without it the database cannot be read, and must be moved away to start afresh", database, path)
		}
	}
	err = secretfile.Create(path, fmt.Appendf(nil, "%x\n", randomKey()))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return Key{}, fmt.Errorf("making the key file: %w", err)
	}
	return readKey(path)
}

func readKey(path string) (Key, error) {
	text, err := smallfile.ReadKey(path)
	if err != nil {
		return Key{}, fmt.Errorf("the key file %s: %w", path, err)
	}
	master, err := hex.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil || len(master) != keySize {
		return Key{}, fmt.Errorf("the key file %s must hold exactly %d hexadecimal digits", path, 2*keySize)
	}
	return deriveKey(master), nil
}
