package daemon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tacet-push/tacet/acl"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/unixsocket"
	"github.com/tacet-push/tacet/server/admin"
)

// AdminSocket is beside the key file, and named after the database or the node that it serves.
func AdminSocket(settings *config.Config) string {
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

// Answers reports whether a server is listening on the socket for commands.
func Answers(ctx context.Context, settings *config.Config) bool {
	conn, err := unixsocket.Dial(ctx, AdminSocket(settings))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// openAdminSocket replaces a socket that was left behind. No other server can be
// using it, since this one holds the databases' locks by now.
func (d *Daemon) openAdminSocket(access *acl.Manager, live *running) error {
	if d.settings.StorageKeyFile == "" {
		return nil
	}
	socket, err := unixsocket.Listen(AdminSocket(d.settings), 0o600)
	if err != nil && d.settings.IsCluster() { // a shared key often comes in a read-only folder
		d.log.Warn("There is no socket for commands beside the key file, so status, trace and doctor cannot reach this node", "error", err)
		return nil
	} else if err != nil {
		return fmt.Errorf("opening the socket for commands: %w", err)
	}
	if !d.settings.HasAccounts() {
		access = nil
	}
	d.sites.Add(socket, admin.Handler(access, live))
	return nil
}
