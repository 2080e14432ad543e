package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/storage"
)

func storageOptions(settings *config.Config) storage.Options {
	o := storage.Options{
		DatabaseURL: settings.Cluster.DatabaseURL, KeyFile: settings.StorageKeyFile,
		AuthFile: settings.Auth.File, CacheFile: settings.CacheFile, WebPushFile: settings.WebPush.File, CacheSizeLimit: settings.CacheSizeLimit,
		AttachmentDir: settings.Attachments.Dir, AttachmentBucket: settings.Attachments.Bucket, AttachmentSizeLimit: settings.Attachments.TotalSize,
	}
	if settings.Wake.Dir != "" {
		o.RevocationsFile, o.RevocationsKeyFile = wakeFolder(settings).Revocations()
	}
	return o
}

// openDatabase comes before all that keeps records, and needs no broker.
func (d *daemon) openDatabase(ctx context.Context) (err error) {
	if d.stores, err = storage.Open(ctx, storageOptions(d.settings), d.log); err != nil {
		return err
	}
	d.onClose(d.stores.Close)
	d.start(d.stores.Run)
	return nil
}

func (d *daemon) openStores(ctx context.Context) (err error) {
	if d.key, err = d.stores.Key(); err != nil {
		return err
	}
	if err := d.openAccess(ctx); err != nil {
		return err
	}
	if d.messages, err = d.stores.Messages(); err != nil {
		return err
	}
	d.attachments, err = d.stores.Attachments()
	return err
}

// openAccess also makes the accounts that the settings ask for.
func (d *daemon) openAccess(ctx context.Context) error {
	err := whileInUse(ctx, func() (err error) {
		if d.stores.Exclusive() && serverAnswers(ctx, d.settings) {
			return fmt.Errorf("another tacet server is running on %s", d.settings.Auth.File)
		}
		d.access, err = d.stores.Access(d.settings.Auth.DefaultAccess)
		return err
	})
	if err != nil || !d.settings.HasAccounts() {
		return err
	}
	if err := d.access.Reconcile(&d.settings.Auth.Declared); err != nil {
		return err
	}
	if err := bootstrap(d.settings, d.stores, d.access); err != nil {
		return fmt.Errorf("auth-bootstrap-user: %w", err)
	}
	return nil
}

// whileInUse tries again while another command, or a server that is starting or
// stopping, has the database.
func whileInUse(ctx context.Context, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for {
		err := try()
		if !errors.Is(err, storage.ErrInUse) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}
