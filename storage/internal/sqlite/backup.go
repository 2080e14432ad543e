package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage/internal/seal"
)

// CopyDatabase writes a consistent copy of a database, which a server may be
// using, to a new file. It needs no key.
func CopyDatabase(ctx context.Context, from, to string) error {
	if found, err := Inspect(from); err != nil || found.Version == 0 {
		return cmp.Or(err, fmt.Errorf("%s: %w", from, fs.ErrNotExist))
	}
	if err := secretfile.Create(to, nil); err != nil {
		return err
	}
	db := Connect(from, 1, "mode=ro&_pragma=synchronous(FULL)")
	defer db.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, to); err != nil {
		return fmt.Errorf("copying %s: %w", from, explain(from, err))
	}
	return nil
}

// OldFormatMark and a version follow a database's name in that of the copy which a migration keeps.
const OldFormatMark = ".format-"

// keepOldFormat copies a database that is about to be migrated. The copy is a backup
// of that one file, so that the release which wrote it can restore it.
func (f Format) keepOldFormat(path string, version int) error {
	if version == len(f.migrations) {
		return nil
	}
	folder := path + OldFormatMark + strconv.Itoa(version)
	unfinished := folder + ".unfinished"
	defer os.RemoveAll(unfinished)
	err := os.RemoveAll(unfinished)
	if err == nil {
		err = CopyDatabase(context.Background(), path, filepath.Join(unfinished, f.BackupName))
	}
	if err == nil {
		err = os.RemoveAll(folder) // from an upgrade that was taken back
	}
	if err == nil {
		err = secretfile.Rename(unfinished, folder)
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged, because the copy to go back to could not be made before its migration: %w", f.Setting, err)
	}
	return nil
}

// Verify checks that a database is whole, and that the key opens it.
func Verify(ctx context.Context, path string, key seal.Key) error {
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
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict != "ok" {
		return errors.Join(fmt.Errorf("%s is damaged", path), err)
	}
	return nil
}

// skip returns a distance that takes a copy of cache-file past anything that the
// original can have issued since, even on a box whose clock is wrong. It is
// random, so that two restores of one copy do not meet.
func skip() broker.Seq { return leastSkip + rand.N(leastSkip) }

const leastSkip broker.Seq = 1 << 36

// SkipAhead moves the high-water mark of a copy of cache-file, and needs no key.
func SkipAhead(path string) error {
	db := Connect(path, 1, "_pragma=synchronous(FULL)")
	_, err := db.Exec(`UPDATE counters SET high_water = high_water + ?`, skip())
	return errors.Join(err, db.Close())
}

// CheckKey reports whether a key file opens every database that exists among these.
func CheckKey(keyFile string, databases ...string) error {
	key, err := seal.ReadKey(keyFile)
	for _, path := range databases {
		if err == nil && Exists(path) {
			err = Verify(context.Background(), path, key)
		}
	}
	return err
}
