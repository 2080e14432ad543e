package setup

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/profile"
	"github.com/tacet-push/tacet/internal/protocol/wgkey"
	"github.com/tacet-push/tacet/internal/sys/owner"
	"github.com/tacet-push/tacet/internal/sys/secretfile"
	"github.com/tacet-push/tacet/storage"
)

//go:embed *.tmpl
var templateFiles embed.FS

const adminName, laptopName = "admin", "admin-laptop"

// An installation is what the templates are filled in from.
type installation struct {
	Answers
	Places
	Password, Laptop, HostsLine string

	undo []func() error
}

// Install writes the settings, reads them back through load, makes the admin and the
// admin's laptop, and prints what is left to do. If it fails, it removes what it made.
func Install(ctx context.Context, a Answers, p Places, load func() (*config.Config, error), out io.Writer) (err error) {
	in := &installation{Answers: a, Places: p}
	defer func() {
		if err == nil {
			return
		}
		for _, undo := range slices.Backward(in.undo) {
			if failed := undo(); !errors.Is(failed, os.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
	}()
	if err := in.writeSettings(); err != nil {
		return err
	}
	settings, err := load()
	if err != nil {
		return err
	}
	if err := mustBeFree(settings.Auth.File); err != nil { // a variable may name another than the file does
		return err
	}
	in.removeOnFailure(settings.Auth.File, settings.Auth.File+".lock")
	if mustBeFree(settings.StorageKeyFile) == nil {
		in.removeOnFailure(settings.StorageKeyFile)
	}
	if err := os.MkdirAll(p.Data, 0o700); err != nil {
		return err
	}
	if err := owner.Of(p.Data).Do(func() error { return in.makeAccounts(ctx, settings) }); err != nil {
		return err
	}
	if p.Profile != "" {
		if err := secretfile.Create(p.Profile, []byte(in.Laptop)); err != nil {
			return err
		}
		in.removeOnFailure(p.Profile)
	}
	return in.render(out, "next.tmpl")
}

func (in *installation) removeOnFailure(paths ...string) {
	for _, path := range paths {
		in.undo = append(in.undo, func() error { return os.Remove(path) })
	}
}

// WebSocketKeepalive is what the new settings get. A keepalive can come a quarter early, and
// even then the Android app's own ping, every 3 minutes, always comes first.
const WebSocketKeepalive = 4*time.Minute + 30*time.Second

func (in *installation) render(out io.Writer, name string) error {
	functions := template.FuncMap{"join": filepath.Join, "keepalive": WebSocketKeepalive.String}
	templates, err := template.New("").Funcs(functions).ParseFS(templateFiles, "*.tmpl")
	if err != nil {
		return err
	}
	return templates.ExecuteTemplate(out, name, in)
}

// writeSettings leaves the file readable, since it holds no secret and root may write it for another user.
func (in *installation) writeSettings() error {
	var text strings.Builder
	if err := in.render(&text, "server.yml.tmpl"); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(in.Settings), 0o755); err != nil {
		return err
	}
	if in.holdsSample() {
		if err := os.Rename(in.Settings, in.sampleAside()); err != nil {
			return err
		}
		in.undo = append(in.undo, func() error { return os.Rename(in.sampleAside(), in.Settings) })
	}
	if err := secretfile.Create(in.Settings, []byte(text.String())); err != nil {
		return err
	}
	in.removeOnFailure(in.Settings)
	return os.Chmod(in.Settings, 0o644)
}

func (in *installation) makeAccounts(ctx context.Context, settings *config.Config) (err error) {
	stores, err := storage.Open(ctx, daemon.StorageOptions(settings), slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stores.Close()) }()
	access, err := stores.Access(settings.Auth.DefaultAccess)
	if err != nil {
		return err
	}
	in.Password = rand.Text()
	hash, err := acl.HashPassword(in.Password)
	if err != nil {
		return err
	}
	if err := access.AddUser(adminName, acl.RoleAdmin, hash); err != nil {
		return err
	}
	private := wgkey.NewPrivate()
	laptop, _, err := access.AddDevice(daemon.DeviceOrder(settings, laptopName, private.Public()))
	if err != nil {
		return err
	}
	key, err := stores.Key()
	if err != nil {
		return err
	}
	in.Laptop = profile.For(profile.Laptop, settings, key.Tunnel().Public(), laptop.Address).File(private.Text())
	in.HostsLine = profile.HostsLine(settings)
	return nil
}
