package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/unixsocket"
	"github.com/tacet-push/tacet/server/admin"
	"github.com/tacet-push/tacet/storage"
)

// call runs an operation in the running server or, if there is none, on the
// database itself. The database's lock decides, so that no server can start
// between a command's look and its change.
func call[In, Out any](ctx context.Context, cmd *cli.Command, op admin.Op[In, Out], in In) (out Out, err error) {
	settings, err := config.Load(cmd)
	if err != nil {
		return out, err
	}
	if !settings.HasAccounts() {
		return out, errors.New("auth-file is not set, so there are no users: give the server's settings with --config, or --auth-file")
	}
	stores, err := storage.Open(ctx, storageOptions(settings), slog.New(slog.DiscardHandler))
	if err != nil {
		return out, err
	}
	err = whileInUse(ctx, func() error {
		if stores.Exclusive() && serverAnswers(ctx, settings) {
			out, err = op.Call(ctx, admin.Remote(adminSocket(settings)), in)
			return err
		}
		access, err := stores.Access(settings.Auth.DefaultAccess)
		if err != nil {
			return err
		}
		if err = access.Declare(&settings.Auth.Declared); err == nil {
			out, err = op.Call(ctx, admin.Local(access), in)
		}
		return err
	})
	return out, errors.Join(err, stores.Close())
}

// ask runs an operation that needs a running server.
func ask[In, Out any](ctx context.Context, cmd *cli.Command, op admin.LiveOp[In, Out], in In) (out Out, err error) {
	settings, err := config.Load(cmd)
	if err != nil {
		return out, err
	}
	if settings.StorageKeyFile == "" {
		return out, errors.New("only a broker with auth-file, cache-file or database-url has a socket for commands: give its settings with --config")
	}
	if !serverAnswers(ctx, settings) {
		return out, admin.ErrNotRunning
	}
	return op.Call(ctx, admin.Remote(adminSocket(settings)), in)
}

// change is call for an operation on one user that has no result.
func change[In any](ctx context.Context, cmd *cli.Command, user string, op admin.Op[In, admin.None], in In) error {
	_, err := call(ctx, cmd, op, in)
	return about(user, err)
}

func about(user string, err error) error {
	if err == nil || user == "" {
		return err
	}
	return fmt.Errorf("user %s: %w", user, err)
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

// adminSocket is beside the key file, and named after the database or the node that it serves.
func adminSocket(settings *config.Config) string {
	name := filepath.Base(cmp.Or(settings.Auth.File, settings.CacheFile, "tacet"))
	if settings.IsCluster() {
		name = nodeName(settings)
	}
	return filepath.Join(filepath.Dir(settings.StorageKeyFile), name+".sock")
}

// nodeName tells apart the nodes that share a key file's folder.
func nodeName(settings *config.Config) string {
	host, _ := os.Hostname()
	sum := sha256.Sum256(fmt.Append(nil, host, settings.Listen.HTTP, settings.Listen.HTTPS, settings.Listen.Unix))
	return fmt.Sprintf("node-%x", sum[:4])
}

func serverAnswers(ctx context.Context, settings *config.Config) bool {
	conn, err := unixsocket.Dial(ctx, adminSocket(settings))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
