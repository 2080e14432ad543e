package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage"
)

// demoEndpoint is in the lines to paste. It is no secret, so it may be printed.
const demoEndpoint = "upQuickStart01"

func bootstrapFile(settings *config.Config) string {
	return filepath.Join(filepath.Dir(cmp.Or(settings.Auth.File, settings.StorageKeyFile)), "bootstrap-password")
}

// bootstrap makes the first account, once: if the operator removes it, it stays removed.
func bootstrap(settings *config.Config, stores *storage.Stores, access *acl.Manager) error {
	name, path := settings.Auth.BootstrapUser, bootstrapFile(settings)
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

// printQuickStart offers two commands, for as long as they can work.
func printQuickStart(cmd *cli.Command, settings *config.Config, access *acl.Manager) {
	name, snapshot := settings.Auth.BootstrapUser, access.Snapshot()
	path, _ := filepath.Abs(bootstrapFile(settings))
	if _, err := os.Stat(path); err != nil || settings.BaseURL.IsZero() ||
		!snapshot.Decide(name, demoEndpoint).Permission.Allows(acl.Read) ||
		!snapshot.Decide(acl.Everyone, demoEndpoint).Permission.Allows(acl.Write) {
		return
	}
	endpoint := settings.BaseURL.String() + "/" + demoEndpoint
	where := ""
	if settings.Private.Public != config.ReachAll {
		where = ", from inside private-networks"
		if settings.Tunnel.Listen != "" {
			where = `, from a device inside the tunnel ("tacet device add NAME" makes one)`
		}
	}
	say(cmd, "\nSubscribe as a phone would%s:\n  curl -sSN -u \"%s:$(cat %s)\" %s", where, name, shellQuote(path), shellQuote(endpoint+"/json"))
	say(cmd, "Push from another terminal:\n  curl -sS -d hello %s\n", shellQuote(endpoint+"?up=1"))
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
