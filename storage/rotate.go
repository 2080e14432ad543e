package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/storage/internal/postgres"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// RotateKey adds a new master key to the key file, and seals the accounts and other
// records with it. With tunnel, the WireGuard key changes too. No server may be running.
func (o Options) RotateKey(ctx context.Context, by acl.Actor, tunnel bool, log *slog.Logger) error {
	if err := o.rotateKey(ctx, tunnel, log); err != nil || o.DatabaseURL == "" && !smallfile.Exists(o.AuthFile) {
		return err
	}
	what := "key: rotated"
	if tunnel {
		what += ", with the tunnel's"
	}
	stores, err := Open(ctx, o, log)
	if err != nil {
		return err
	}
	if _, err = stores.Access(acl.Deny); err == nil {
		err = stores.trail.Note(by, what)
	}
	if err = errors.Join(err, stores.Close()); err != nil {
		return fmt.Errorf("the key is rotated, but the audit trail lacks that: %w", err)
	}
	return nil
}

func (o Options) rotateKey(ctx context.Context, tunnel bool, log *slog.Logger) (err error) {
	if !smallfile.Exists(o.KeyFile) {
		return errors.New("there is no key file to rotate: give the server's settings with --config")
	}
	if o.DatabaseURL != "" {
		shared, err := postgres.Open(ctx, o.DatabaseURL, o.KeyFile, log)
		if err != nil {
			return err
		}
		defer shared.Close()
		return shared.Rotate(ctx, o.KeyFile, tunnel)
	}
	key, err := seal.ReadKey(o.KeyFile)
	if err != nil {
		return err
	}
	// All are opened first: that checks the key, and their locks keep a server away.
	var databases []*sqlite.Database
	for path, format := range map[string]sqlite.Format{
		o.AuthFile: sqlite.AccountsFormat, o.CacheFile: sqlite.MessagesFormat, o.WebPushFile: sqlite.RecordsFormat("web-push-file"),
	} {
		if !smallfile.Exists(path) {
			continue
		}
		db, openErr := sqlite.OpenDatabase(path, format, key)
		if errors.Is(openErr, ErrInUse) {
			return fmt.Errorf("%w; stop the server first", openErr)
		} else if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		databases = append(databases, db)
	}
	if key, err = key.Rotate(o.KeyFile, tunnel); err != nil {
		return err
	}
	for _, db := range databases {
		if err := db.Reseal(key); err != nil {
			return fmt.Errorf("the key file is new, and the next start will seal the databases with it: %w", err)
		}
	}
	return nil
}
