package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/observe/audit"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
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
	err = daemon.StorageOptions(settings).AsOwner(func() error {
		out, err = callWith(ctx, settings, op, in)
		return err
	})
	return out, err
}

func callWith[In, Out any](ctx context.Context, settings *config.Config, op admin.Op[In, Out], in In) (out Out, err error) {
	stores, err := storage.Open(ctx, daemon.StorageOptions(settings), slog.New(slog.DiscardHandler))
	if err != nil {
		return out, err
	}
	err = daemon.WhileInUse(ctx, func() error {
		if stores.Exclusive() && daemon.Answers(ctx, settings) {
			out, err = op.Call(ctx, admin.Remote(daemon.AdminSocket(settings)), in)
			return err
		}
		access, err := stores.Access(settings.Auth.DefaultAccess)
		if err != nil {
			return err
		}
		if err = access.As(acl.Actor{Door: audit.Settings}).Declare(&settings.Auth.Declared); err == nil {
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
	if !daemon.Answers(ctx, settings) {
		return out, fmt.Errorf(`%w: start it with "tacet serve", or give its settings with --config`, admin.ErrNotRunning)
	}
	return op.Call(ctx, admin.Remote(daemon.AdminSocket(settings)), in)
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
