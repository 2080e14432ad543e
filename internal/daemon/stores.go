package daemon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/storage"
)

// StorageOptions says where the settings put the data.
func StorageOptions(settings *config.Config) storage.Options {
	o := storage.Options{
		DatabaseURL: settings.Cluster.DatabaseURL, KeyFile: settings.StorageKeyFile,
		AuthFile: settings.Auth.File, CacheFile: settings.CacheFile, WebPushFile: settings.WebPush.File, CacheSizeLimit: settings.CacheSizeLimit,
		Endpoints: settings.UnifiedPush.Topics, LongestWait: settings.UnifiedPush.Retention,
		AttachmentDir: settings.Attachments.Dir, AttachmentBucket: settings.Attachments.Bucket, AttachmentSizeLimit: settings.Attachments.TotalSize,
	}
	if settings.Wake.Dir != "" {
		o.RevocationsFile, o.RevocationsKeyFile = WakeFolder(settings).Revocations()
		o.GatewayKeyring, o.GatewayIdentity = WakeFolder(settings).KeyFiles()
	}
	return o
}

// openMessages also opens their attachments, which are nil if they are off.
func (d *Daemon) openMessages(stores *storage.Stores) (storage.MessageStore, *storage.Attachments, error) {
	messages, err := stores.Messages()
	if err != nil {
		return nil, nil, err
	}
	attachments, err := stores.Attachments()
	uploaded := func() int64 { return 0 }
	if attachments != nil {
		uploaded = attachments.Size
	}
	d.Metrics.Gauge("ntfy_messages_cached_total", "Stored messages.", messages.Len)
	d.Metrics.Gauge("tacet_cache_bytes", "What stored messages count against cache-size-limit.", messages.Size)
	d.Metrics.Gauge("ntfy_attachments_total_size", "Bytes of stored attachments.", uploaded)
	for _, why := range broker.Losses {
		d.Metrics.Lost(string(why), func() int64 { return messages.Lost()[why] })
	}
	return messages, attachments, err
}

// openAccess also makes the accounts that the settings ask for.
func openAccess(ctx context.Context, settings *config.Config, stores *storage.Stores) (access *acl.Manager, err error) {
	err = WhileInUse(ctx, func() (err error) {
		if stores.Exclusive() && Answers(ctx, settings) {
			return fmt.Errorf("another tacet server is running on %s", settings.Auth.File)
		}
		access, err = stores.Access(settings.Auth.DefaultAccess)
		return err
	})
	if err != nil || !settings.HasAccounts() {
		return access, err
	}
	declared := access.As(acl.Actor{Door: audit.Settings})
	if err := declared.Reconcile(&settings.Auth.Declared); err != nil {
		return nil, err
	}
	if err := bootstrap(settings, stores, declared); err != nil {
		return nil, fmt.Errorf("auth-bootstrap-user: %w", err)
	}
	return access, nil
}

// WhileInUse tries again while another command, or a server that is starting or
// stopping, has the database.
func WhileInUse(ctx context.Context, try func() error) error {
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
