package daemon

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage"
)

// BootstrapFile is where the first account's password is written.
func BootstrapFile(settings *config.Config) string {
	return filepath.Join(filepath.Dir(cmp.Or(settings.Auth.File, settings.StorageKeyFile)), "bootstrap-password")
}

// bootstrap makes the first account, once: if the operator removes it, it stays removed.
func bootstrap(settings *config.Config, stores *storage.Stores, access *acl.Manager) error {
	name, path := settings.Auth.BootstrapUser, BootstrapFile(settings)
	if name == "" {
		return nil
	}
	return stores.Once("bootstrap "+name, func() error {
		if access.Snapshot().User(name) != nil {
			return nil
		}
		password := rand.Text()
		hash, err := acl.HashPassword(password)
		if err != nil {
			return err
		}
		// The file comes first, so that no crash leaves an account nobody can use.
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := secretfile.Create(path, []byte(password+"\n")); err != nil {
			return err
		}
		var rules []acl.Rule
		for _, pattern := range settings.UnifiedPush.Topics {
			rules = append(rules, acl.Rule{Pattern: pattern, Permission: acl.Read})
		}
		return access.AddUser(name, acl.RoleUser, hash, rules...)
	})
}
