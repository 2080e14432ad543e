package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/tacet-push/tacet/internal/sys/smallfile"
	"github.com/tacet-push/tacet/internal/topic"
	"github.com/tacet-push/tacet/storage/internal/postgres"
	"github.com/tacet-push/tacet/storage/internal/seal"
	"github.com/tacet-push/tacet/storage/internal/sqlite"
)

// ToPostgres copies the SQLite files into an empty database.
func (o Options) ToPostgres(ctx context.Context, progress func(what string, done, total int64)) error {
	// The key is checked first, or the database would be marked with one that may be wrong.
	return o.migrate(ctx, postgres.Migration.ToPostgres, progress, o.CacheFile, o.AuthFile)
}

// ToSQLite copies the database into new SQLite files.
func (o Options) ToSQLite(ctx context.Context, progress func(what string, done, total int64)) error {
	return o.migrate(ctx, postgres.Migration.ToSQLite, progress)
}

func (o Options) migrate(ctx context.Context, move func(postgres.Migration, context.Context) error, progress func(string, int64, int64), sealed ...string) error {
	switch {
	case o.DatabaseURL == "":
		return errors.New("database-url is not set: give it beside cache-file and auth-file, for instance as the variable TACET_DATABASE_URL")
	case !smallfile.Exists(o.KeyFile):
		return fmt.Errorf("the key file %s is missing: name the installation's key in storage-key-file", o.KeyFile)
	case len(sealed) > 0:
		if err := sqlite.CheckKey(o.KeyFile, sealed...); err != nil {
			return err
		}
	}
	database, err := postgres.Open(ctx, o.DatabaseURL, o.KeyFile, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer database.Close()
	return move(postgres.Migration{Database: database, CacheFile: o.CacheFile, AuthFile: o.AuthFile, Progress: progress, RecordFiles: []postgres.RecordPlace{
		{Setting: "web-push-file", Path: o.WebPushFile, Kind: seal.KindBrowser},
		{Setting: "wake-dir", Path: o.RevocationsFile, KeyFile: o.RevocationsKeyFile, Kind: seal.KindRevocation},
	}}, ctx)
}

// Import takes over ntfy's files. Messages to topics that match endpoints may become pushes.
func (o Options) Import(endpoints topic.Patterns, progress func(path string, done, total int64)) (ImportSummary, error) {
	if o.DatabaseURL != "" || o.AttachmentBucket != nil {
		return ImportSummary{}, errors.New(`ntfy's SQLite files and its folder of attachments are imported where they are: ` +
			`run this without database-url or S3, and then "tacet migrate". ntfy's PostgreSQL tables cannot be imported`)
	}
	return Import{
		AuthFile: o.AuthFile, CacheFile: o.CacheFile, WebPushFile: o.WebPushFile,
		AttachmentDir: o.AttachmentDir, KeyFile: o.KeyFile, Endpoints: endpoints, Progress: progress,
	}.Run()
}
