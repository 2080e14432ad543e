package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"

	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// CopyDatabase writes a consistent copy of a database, which a server may be
// using, to a new file. It needs no key.
func CopyDatabase(from, to string) error {
	if found, err := Inspect(from); err != nil || found.Version == 0 {
		return cmp.Or(err, fmt.Errorf("%s: %w", from, fs.ErrNotExist))
	}
	if err := secretfile.Create(to, nil); err != nil {
		return err
	}
	db := Connect(from, 1, "mode=ro&_pragma=synchronous(FULL)")
	defer db.Close()
	if _, err := db.Exec(`VACUUM INTO ?`, to); err != nil {
		return fmt.Errorf("copying %s: %w", from, err)
	}
	return nil
}

// Verify checks that a database is whole, and that the key opens it.
func Verify(path string, key seal.Key) error {
	found, err := Inspect(path)
	if err != nil {
		return err
	}
	if !key.Matches(found.KeyCheck) {
		return fmt.Errorf("%s was sealed with a different key", path)
	}
	db := Connect(path, 1, "mode=ro")
	defer db.Close()
	var verdict string
	if err := db.QueryRow(`PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict != "ok" {
		return errors.Join(fmt.Errorf("%s is damaged", path), err)
	}
	return nil
}

// SkipAhead moves the high-water mark of a copy of cache-file past anything that
// the original can have issued since, even on a box whose clock is wrong. The
// distance is random, so that two restores of one copy do not meet.
func SkipAhead(path string) error {
	db := Connect(path, 1, "_pragma=synchronous(FULL)")
	_, err := db.Exec(`UPDATE counters SET high_water = high_water + ?`, 1<<36+rand.Int64N(1<<36))
	return errors.Join(err, db.Close())
}

// CheckKey reports whether a key file opens every database that exists among these.
func CheckKey(keyFile string, databases ...string) error {
	key, err := seal.ReadKey(keyFile)
	for _, path := range databases {
		if err == nil && Exists(path) {
			err = Verify(path, key)
		}
	}
	return err
}
