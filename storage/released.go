package storage

import (
	"context"
	"io"
	"log/slog"

	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/records"
	"github.com/tacet-push/tacet/internal/upload"
	"github.com/tacet-push/tacet/storage/internal/files"
	"github.com/tacet-push/tacet/storage/internal/importer"
	"github.com/tacet-push/tacet/storage/internal/postgres"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// The single parts, which programs written against a release may use. Each is
// described in the package that it comes from.
//
//nolint:revive // one comment serves the whole group
type (
	Accounts       = sqlite.Accounts
	Messages       = sqlite.Messages
	RecordFile     = sqlite.RecordFile
	SharedAccounts = postgres.SharedAccounts
	SharedMessages = postgres.SharedMessages
	RecordPlace    = postgres.RecordPlace
	Attachments    = files.Attachments
	Import         = importer.Import
	ImportSummary  = importer.ImportSummary
	Kind           = seal.Kind
)

// The kinds of record.
const (
	KindBrowser    = seal.KindBrowser
	KindBinding    = seal.KindBinding
	KindRevocation = seal.KindRevocation
)

// ErrInUse means that another tacet process has a database open.
var ErrInUse = sqlite.ErrInUse

// A Key is the master key. It is no alias, so that only storage can seal and open with it.
type Key struct{ key seal.Key }

// NewKey returns a key that lives only as long as the process.
func NewKey() Key { return Key{seal.NewKey()} }

// LoadKey reads the master key. A missing file is made, if none of the databases holds anything.
func LoadKey(path string, databases ...string) (Key, error) {
	key, err := sqlite.LoadKey(path, databases...)
	return Key{key}, err
}

// Tunnel returns the server's WireGuard key.
func (k Key) Tunnel() wgkey.Private { return k.key.Tunnel() }

// OpenAccounts opens auth-file, or a store in memory if the path is empty.
func OpenAccounts(path string, key Key) (*Accounts, error) { return sqlite.OpenAccounts(path, key.key) }

// OpenMessages opens cache-file, or a store in memory if the path is empty.
func OpenMessages(path string, key Key, sizeLimit int64, log *slog.Logger) (*Messages, error) {
	return sqlite.OpenMessages(path, key.key, sizeLimit, log)
}

// OpenRecords opens the file that a setting names, or memory if the path is empty.
func OpenRecords(setting, path string, kind Kind, key Key) (*RecordFile, error) {
	return sqlite.OpenRecords(setting, path, kind, key.key)
}

// OpenAttachments opens attachment-cache-dir, and makes it if it is missing.
func OpenAttachments(dir string, key Key, sizeLimit int64, log *slog.Logger) (*Attachments, error) {
	return files.OpenAttachments(dir, key.key, sizeLimit, log)
}

// OpenBucket is OpenAttachments for S3. The bucket must exist.
func OpenBucket(b upload.Bucket, key Key, sizeLimit int64, log *slog.Logger) (*Attachments, error) {
	return files.OpenBucket(b, key.key, sizeLimit, log)
}

// Postgres is one node's link to the database that all nodes share.
type Postgres struct{ *node }

type node = postgres.Postgres

// OpenPostgres connects, and makes the tables if they are missing.
func OpenPostgres(ctx context.Context, url, keyFile string, log *slog.Logger) (*Postgres, error) {
	p, err := postgres.Open(ctx, url, keyFile, log)
	if err != nil {
		return nil, err
	}
	return &Postgres{p}, nil
}

// Key returns the key that the database is sealed with.
func (p *Postgres) Key() Key { return Key{p.node.Key()} }

// Adopt returns the shared table that takes the place of a RecordFile.
func (p *Postgres) Adopt(setting, path string, kind Kind, key Key) (records.Table, error) {
	return p.node.Adopt(setting, path, kind, key.key)
}

// A Migration moves an installation between SQLite and PostgreSQL.
type Migration struct {
	Database            *Postgres
	CacheFile, AuthFile string // either may be empty
	RecordFiles         []RecordPlace
	Progress            func(what string, done, total int64)
}

func (m Migration) inner() postgres.Migration {
	return postgres.Migration{Database: m.Database.node, CacheFile: m.CacheFile, AuthFile: m.AuthFile, RecordFiles: m.RecordFiles, Progress: m.Progress}
}

// ToPostgres fills an empty database, in one transaction.
func (m Migration) ToPostgres(ctx context.Context) error { return m.inner().ToPostgres(ctx) }

// ToSQLite makes new files. They get their names only once all are whole.
func (m Migration) ToSQLite(ctx context.Context) error { return m.inner().ToSQLite(ctx) }

// CheckKey reports whether a key file opens every database that exists among these.
func CheckKey(keyFile string, databases ...string) error {
	return sqlite.CheckKey(keyFile, databases...)
}

// Verify checks that a database is whole, and that the key opens it.
func Verify(path string, key Key) error { return sqlite.Verify(context.Background(), path, key.key) }

// Lock keeps servers and commands away from a database until the result is closed.
func Lock(path string) (io.Closer, error) { return sqlite.LockFile(path) }

// CopyDatabase writes a consistent copy of a database to a new file.
func CopyDatabase(from, to string) error { return sqlite.CopyDatabase(context.Background(), from, to) }

// CopyAttachments copies the sealed files that the other folder lacks, and counts them.
func CopyAttachments(from, to string) (copied int, _ error) { return files.CopyAttachments(from, to) }

// SkipAhead keeps a copy of cache-file from issuing an ID that the original has issued since.
func SkipAhead(path string) error { return sqlite.SkipAhead(path) }
