package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/storage"
)

// A messageStore is the broker's store, on SQLite or on PostgreSQL.
type messageStore interface {
	broker.Store
	Expire(context.Context, time.Time) error
	Len() int64
	Size() int64
	Held() int64
	Endpoints() int64
}

// An accountStore is the store of the accounts, on SQLite or on PostgreSQL.
type accountStore interface {
	acl.Store
	Once(step string, do func() error) error
}

// openDatabase comes before all that keeps records, and needs no broker.
func (d *daemon) openDatabase(ctx context.Context) (err error) {
	if !d.settings.IsCluster() {
		return nil
	}
	if d.database, err = openPostgres(ctx, d.settings, d.log); err != nil {
		return err
	}
	d.onClose(func() error { d.database.Close(); return nil })
	d.key = d.database.Key()
	d.start(d.database.Run)
	return nil
}

func openPostgres(ctx context.Context, settings *config.Config, log *slog.Logger) (*storage.Postgres, error) {
	return storage.OpenPostgres(ctx, settings.Cluster.DatabaseURL, settings.StorageKeyFile, log)
}

// bindingTable is in the shared database if there is one, and otherwise beside
// the accounts, once openStores has opened those.
func (d *daemon) bindingTable() records.Table {
	if d.database != nil {
		return d.database.Table(storage.KindBinding)
	}
	return d.accounts.Table(storage.KindBinding)
}

// recordFiles lists the kinds of record that have a SQLite file of their own.
func recordFiles(settings *config.Config) []storage.RecordPlace {
	revocations := storage.RecordPlace{Setting: "wake-dir", Kind: storage.KindRevocation}
	if settings.Wake.Dir != "" {
		revocations.Path, revocations.KeyFile = wakeFolder(settings).Revocations()
	}
	return []storage.RecordPlace{{Setting: "web-push-file", Path: settings.WebPush.File, Kind: storage.KindBrowser}, revocations}
}

func (d *daemon) openStores(ctx context.Context) (err error) {
	if d.database != nil {
		err = d.openSharedStores()
	} else {
		err = d.openFiles(ctx)
	}
	switch files := d.settings.Attachments; {
	case err != nil:
	case files.Bucket != nil:
		d.attachments, err = storage.OpenBucket(*files.Bucket, d.key, files.TotalSize, d.log)
	case files.Dir != "":
		d.attachments, err = storage.OpenAttachments(files.Dir, d.key, files.TotalSize, d.log)
	}
	if d.attachments != nil && d.settings.HasAccounts() {
		d.attachments.KeepHalfForAccounts()
	}
	return err
}

func (d *daemon) openSharedStores() error {
	accounts, access, err := openSharedAccounts(d.settings, d.database)
	if err != nil {
		return err
	}
	d.access = access
	d.database.FollowAccounts(access.Refresh)
	if err := d.provision(accounts); err != nil {
		return err
	}
	messages, err := d.database.Messages(d.settings.CacheSizeLimit)
	if err != nil {
		return err
	}
	messages.OnReturn(access.Refresh)
	d.messages = messages
	return nil
}

func openSharedAccounts(settings *config.Config, database *storage.Postgres) (*storage.SharedAccounts, *acl.Manager, error) {
	accounts, err := database.Accounts()
	if err != nil {
		return nil, nil, fmt.Errorf("reading the accounts: %w", err)
	}
	access, err := acl.NewManager(accounts, settings.Auth.DefaultAccess)
	return accounts, access, err
}

func (d *daemon) openFiles(ctx context.Context) (err error) {
	if d.key, err = loadKey(d.settings); err != nil {
		return err
	}
	if err := d.openAccess(ctx); err != nil {
		return err
	}
	messages, err := storage.OpenMessages(d.settings.CacheFile, d.key, d.settings.CacheSizeLimit, d.log)
	if err != nil {
		return err
	}
	d.messages = messages
	d.onClose(messages.Close)
	return nil
}

func (d *daemon) openAccess(ctx context.Context) error {
	if !d.settings.HasAccounts() {
		d.access = acl.Unrestricted()
		return nil
	}
	err := whileInUse(ctx, func() (err error) {
		if serverAnswers(ctx, d.settings) {
			return fmt.Errorf("another tacet server is running on %s", d.settings.Auth.File)
		}
		d.accounts, d.access, err = openAccounts(d.settings, d.key, d.log)
		return err
	})
	if err != nil {
		return err
	}
	d.onClose(d.accounts.Close)
	return d.provision(d.accounts)
}

// provision makes the accounts that the settings ask for.
func (d *daemon) provision(accounts accountStore) error {
	if err := d.access.Reconcile(&d.settings.Auth.Declared); err != nil {
		return err
	}
	if err := bootstrap(d.settings, accounts, d.access); err != nil {
		return fmt.Errorf("auth-bootstrap-user: %w", err)
	}
	return nil
}

func loadKey(settings *config.Config) (storage.Key, error) {
	if settings.StorageKeyFile == "" {
		return storage.NewKey(), nil
	}
	return storage.LoadKey(settings.StorageKeyFile, settings.Auth.File, settings.CacheFile, settings.WebPush.File)
}

func openAccounts(settings *config.Config, key storage.Key, log *slog.Logger) (*storage.Accounts, *acl.Manager, error) {
	accounts, err := storage.OpenAccounts(settings.Auth.File, key)
	if err != nil {
		return nil, nil, err
	}
	accounts.LogTo(log)
	access, err := acl.NewManager(accounts, settings.Auth.DefaultAccess)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("reading auth-file: %w", err), accounts.Close())
	}
	return accounts, access, nil
}
