// Package storage is the one place that picks a database. Given [Options], it opens,
// backs up, restores, migrates and imports an installation's data, which is sealed so
// that it shows no message, topic name, token or address.
//
// It is not meant for new use outside this module.
package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/internal/observe/audit"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/postgres"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// Options say where an installation keeps its data. With DatabaseURL it is in
// PostgreSQL, and otherwise in the SQLite files. An empty CacheFile or WebPushFile
// means memory, and an empty AuthFile means that there are no accounts.
type Options struct {
	DatabaseURL                      string
	AuthFile, CacheFile, WebPushFile string
	KeyFile                          string // if empty, the key lasts as long as the process
	CacheSizeLimit                   int64
	Endpoints                        topic.Patterns // which the audit trail never names
	LongestWait                      time.Duration  // of a push that has not arrived

	// The wake gateway's revocations have a key of their own, so that its folder is all that it needs.
	RevocationsFile, RevocationsKeyFile string
	// Its other files are only backed up: the keyring, and those that never change.
	GatewayKeyring  string
	GatewayIdentity []string

	AttachmentDir       string
	AttachmentBucket    *upload.Bucket
	AttachmentSizeLimit int64
}

// LoadKey returns the installation's key without opening a database.
func (o Options) LoadKey() (Key, error) {
	if o.KeyFile == "" {
		return NewKey(), nil
	}
	return LoadKey(o.KeyFile, o.AuthFile, o.CacheFile, o.WebPushFile)
}

// ErrNtfy says that a database is still ntfy's, and has to be imported.
var ErrNtfy = sqlite.ErrNtfy

// Check says why the SQLite files that exist could not be opened, and changes nothing.
func (o Options) Check() error {
	if o.DatabaseURL != "" {
		return nil
	}
	return cmp.Or(
		sqlite.AccountsFormat.Check(o.AuthFile, o.KeyFile),
		sqlite.MessagesFormat.Check(o.CacheFile, o.KeyFile),
		sqlite.RecordsFormat("web-push-file").Check(o.WebPushFile, o.KeyFile),
	)
}

// A MessageStore is the broker's store, with its upkeep and its figures.
type MessageStore interface {
	broker.Store
	Expire(context.Context, time.Time) error
	Len() int64
	Size() int64
	Held() int64
	Endpoints() int64
	Lost() map[broker.Loss]int64
	Backlogs([]topic.Tag) (map[topic.Tag]broker.Backlog, error)
}

// Stores is an installation's data. Each part is opened when it is asked for, so a
// command or a lone wake gateway touches only what it uses. A caller that wants
// Access asks for it first, and for each part once, from one goroutine.
type Stores struct {
	options Options
	log     *slog.Logger
	key     Key                // the zero Key until it is loaded
	shared  *postgres.Postgres // nil with SQLite
	access  *acl.Manager
	trail   *audit.Trail
	once    func(step string, do func() error) error
	table   func(seal.Kind) records.Table // beside the accounts, or else the messages
	closers []func() error
}

// Open picks the database, and connects to it if it is PostgreSQL.
func Open(ctx context.Context, o Options, log *slog.Logger) (_ *Stores, err error) {
	s := &Stores{options: o, log: log}
	if o.DatabaseURL == "" {
		return s, nil
	}
	if s.shared, err = postgres.Open(ctx, o.DatabaseURL, o.KeyFile, log); err != nil {
		return nil, err
	}
	s.key = Key{s.shared.Key()}
	s.closers = append(s.closers, func() error { s.shared.Close(); return nil })
	return s, nil
}

// Exclusive reports whether one process at a time can have the accounts open.
// Access then fails with ErrInUse for any other.
func (s *Stores) Exclusive() bool { return s.shared == nil && s.options.AuthFile != "" }

// Key returns the key that the data is sealed with.
func (s *Stores) Key() (_ Key, err error) {
	if s.key == (Key{}) {
		s.key, err = s.options.LoadKey()
	}
	return s.key, err
}

// Access reads the accounts. If there are none, it returns a manager that allows everything.
func (s *Stores) Access(byDefault acl.Permission) (*acl.Manager, error) {
	if s.shared != nil {
		accounts, err := s.shared.Accounts()
		if err != nil {
			return nil, fmt.Errorf("reading the accounts: %w", err)
		}
		if s.access, err = acl.NewManager(accounts, byDefault); err != nil {
			return nil, err
		}
		s.keepTrail(accounts)
		s.shared.FollowAccounts(s.access.Refresh)
		s.once, s.table = accounts.Once, s.shared.Table
		return s.access, nil
	}
	if s.options.AuthFile == "" {
		return acl.Unrestricted(), nil
	}
	key, err := s.Key()
	if err != nil {
		return nil, err
	}
	accounts, err := OpenAccounts(s.options.AuthFile, key)
	if err != nil {
		return nil, err
	}
	accounts.LogTo(s.log)
	s.once, s.table, s.closers = accounts.Once, accounts.Table, append(s.closers, accounts.Close)
	if s.access, err = acl.NewManager(accounts, byDefault); err != nil {
		return nil, fmt.Errorf("reading auth-file: %w", err)
	}
	s.keepTrail(accounts)
	return s.access, nil
}

func (s *Stores) keepTrail(accounts audit.Store) {
	s.trail = audit.New(accounts, s.options.Endpoints)
	s.access.KeepJournal(s.trail)
}

// Trail returns the audit trail, or nil if Access has opened no accounts.
func (s *Stores) Trail() *audit.Trail { return s.trail }

// Once runs a set-up step, unless it has ever succeeded with these accounts.
// After a crash it may run again. It needs accounts, opened by Access.
func (s *Stores) Once(step string, do func() error) error { return s.once(step, do) }

// Bindings returns the table of wake bindings. It needs accounts, opened by Access.
func (s *Stores) Bindings() records.Table { return s.table(seal.KindBinding) }

// Health returns the table of when devices were last seen. It needs accounts, opened by Access.
func (s *Stores) Health() records.Table { return s.table(seal.KindHealth) }

// Certificates returns the table of what ACME has given. It needs accounts, opened by Access.
func (s *Stores) Certificates() records.Table { return s.table(seal.KindACME) }

// Channels returns the table of autopush channels. It needs Access and Messages to have been called.
func (s *Stores) Channels() records.Table { return s.table(seal.KindChannel) }

// Messages opens the broker's store.
func (s *Stores) Messages() (MessageStore, error) {
	if s.shared != nil {
		messages, err := s.shared.Messages(s.options.CacheSizeLimit)
		if err != nil {
			return nil, err
		}
		if s.access != nil {
			messages.OnReturn(s.access.Refresh)
		}
		messages.LimitWaits(s.options.LongestWait)
		s.closers = append(s.closers, func() error { _ = messages.SaveArrivals(); return nil }) // if that fails, pushes only stay longer
		return messages, nil
	}
	key, err := s.Key()
	if err != nil {
		return nil, err
	}
	messages, err := OpenMessages(s.options.CacheFile, key, s.options.CacheSizeLimit, s.log)
	if err == nil {
		messages.LimitWaits(s.options.LongestWait)
		s.closers = append(s.closers, messages.Close)
		if s.table == nil {
			s.table = messages.Table
		}
	}
	return messages, err
}

// Attachments opens the folder or the bucket. It returns nil if there is neither.
func (s *Stores) Attachments() (files *Attachments, _ error) {
	key, err := s.Key()
	switch o := s.options; {
	case err != nil:
	case o.AttachmentBucket != nil:
		files, err = OpenBucket(*o.AttachmentBucket, key, o.AttachmentSizeLimit, s.log)
	case o.AttachmentDir != "":
		files, err = OpenAttachments(o.AttachmentDir, key, o.AttachmentSizeLimit, s.log)
	}
	if files != nil && s.access != nil {
		files.KeepHalfForAccounts()
	}
	return files, err
}

// Browsers opens the table of browsers' subscriptions.
func (s *Stores) Browsers() (records.Table, error) {
	if s.shared != nil {
		return s.shared.Table(seal.KindBrowser), nil
	}
	key, err := s.Key()
	if err != nil {
		return nil, err
	}
	return s.openRecords("web-push-file", s.options.WebPushFile, seal.KindBrowser, key.key)
}

// Revocations opens the wake gateway's table.
func (s *Stores) Revocations() (records.Table, error) {
	path, keyFile := s.options.RevocationsFile, s.options.RevocationsKeyFile
	used := smallfile.Exists(path)
	if used && !smallfile.Exists(keyFile) {
		return nil, fmt.Errorf("%s is missing: put it back; without it %s cannot be read, and revoked capabilities would work again", keyFile, path)
	}
	key, err := sqlite.LoadKey(keyFile, path)
	if err != nil {
		return nil, err
	}
	if s.shared == nil {
		return s.openRecords("wake-dir", path, seal.KindRevocation, key)
	}
	if !used { // the file stays empty, and marks the gateway's folder as used
		file, err := sqlite.OpenRecords("wake-dir", path, seal.KindRevocation, key)
		if err == nil {
			err = file.Close()
		}
		if err != nil {
			return nil, err
		}
	}
	return s.shared.Adopt("wake-dir", path, seal.KindRevocation, key)
}

func (s *Stores) openRecords(setting, path string, kind seal.Kind, key seal.Key) (records.Table, error) {
	file, err := sqlite.OpenRecords(setting, path, kind, key)
	if err != nil {
		return nil, err
	}
	file.LogTo(s.log)
	s.closers = append(s.closers, file.Close)
	return file, nil
}

// Run keeps a server in step with the other nodes until ctx is done. With SQLite
// there are none, and it returns at once. Commands do not call it.
func (s *Stores) Run(ctx context.Context) {
	if s.shared != nil {
		s.shared.Run(ctx)
	}
}

// Close closes all that was opened. Nothing else may be running.
func (s *Stores) Close() (err error) {
	for _, do := range slices.Backward(s.closers) {
		err = errors.Join(err, do())
	}
	return err
}
