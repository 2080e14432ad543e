package server

import (
	"context"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/urfave/cli/v3"
	"golang.org/x/crypto/bcrypt"

	"github.com/tacet-push/tacet/acl"
	"github.com/tacet-push/tacet/broker"
	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/observe/logging"
	"github.com/tacet-push/tacet/internal/observe/metrics"
	"github.com/tacet-push/tacet/storage"
)

const (
	baseURL  = "https://push.example.org"
	password = "pass:wörd >>>???" // every account's; its base64 differs between the two alphabets
)

// A fixture is a server on its real parts and a loopback socket. It is also that
// server's anonymous client.
type fixture struct {
	client
	server     *Server
	access     *acl.Manager
	messages   *storage.Messages
	stopBroker func()
	log        logBuffer
}

// newFixture starts a server with settings in the form "key=value", of which the
// last for a key wins. Without auth-file it is open to all.
func newFixture(t testing.TB, settings ...string) *fixture {
	t.Helper()
	c := loadSettings(t, slices.Concat([]string{"base-url=" + baseURL, "cache-file=cache.db", "enable-metrics=true"}, settings))
	f := &fixture{access: acl.Unrestricted()}
	log, _ := logging.New(&f.log, logging.Format{NoDates: true})
	key := storage.NewKey()
	if c.Auth.File != "" {
		f.access = openAccess(t, c, key)
	}
	messages, err := storage.OpenMessages(c.CacheFile, key, c.CacheSizeLimit, log)
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, messages.Close()) })

	f.messages = messages
	b := broker.New(messages)
	parts := Parts{Config: c, Broker: b, Access: f.access, Metrics: metrics.New(), Log: log}
	if c.Attachments.Dir != "" {
		parts.Uploads, err = storage.OpenAttachments(c.Attachments.Dir, key, c.Attachments.TotalSize, log)
		must.Succeed(t, err)
	}
	f.server = New(parts)
	must.Succeed(t, f.server.OpenAutopush(messages.Table("channel")))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { b.Run(ctx) })
	f.stopBroker = func() { cancel(); running.Wait() }
	t.Cleanup(f.stopBroker)
	t.Cleanup(f.server.Close)
	site := httptest.NewServer(f.server)
	t.Cleanup(site.Close)
	f.client = newClient(t, site)
	return f
}

// newAppliance is newFixture with all denied, except that anyone may write to up*,
// alice and bob may read and write up* and news, and root is an admin.
func newAppliance(t *testing.T, settings ...string) *fixture {
	t.Helper()
	return newFixture(t, slices.Concat([]string{"auth-file=auth.db", "auth-default-access=deny-all"}, settings)...)
}

// loadSettings puts the databases into a folder of the test's own.
func loadSettings(t testing.TB, settings []string) (c *config.Config) {
	t.Helper()
	dir := t.TempDir()
	empty := filepath.Join(dir, "server.yml") // keeps the one in /etc from being read
	must.Succeed(t, os.WriteFile(empty, nil, 0o600))
	flags := make(map[string]string)
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		if strings.HasSuffix(value, ".db") {
			value = filepath.Join(dir, value)
		}
		flags[key] = "--" + key + "=" + value
	}
	cmd := &cli.Command{Flags: config.Flags(), HideHelp: true, Action: func(_ context.Context, cmd *cli.Command) (err error) {
		c, err = config.Load(cmd)
		return err
	}}
	must.Succeed(t, cmd.Run(t.Context(), slices.AppendSeq([]string{"tacet", "--config=" + empty}, maps.Values(flags))))
	return c
}

// openAccess writes the accounts straight to the store, since the manager takes
// no hash that is cheap enough for the race detector.
func openAccess(t testing.TB, c *config.Config, key storage.Key) *acl.Manager {
	t.Helper()
	accounts, err := storage.OpenAccounts(c.Auth.File, key)
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, accounts.Close()) })
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	must.Succeed(t, err)
	rules := []acl.Rule{{Pattern: "up*", Permission: acl.ReadWrite}, {Pattern: "news", Permission: acl.ReadWrite}}
	must.Succeed(t, accounts.SaveUsers([]*acl.User{
		{Name: acl.Everyone, Role: acl.RoleAnonymous, Rules: []acl.Rule{{Pattern: "up*", Permission: acl.Write}}},
		{Name: "alice", Role: acl.RoleUser, Hash: acl.PasswordHash(hash), Rules: rules},
		{Name: "bob", Role: acl.RoleUser, Hash: acl.PasswordHash(hash), Rules: rules},
		{Name: "root", Role: acl.RoleAdmin, Hash: acl.PasswordHash(hash)},
	}, nil))
	access, err := acl.NewManager(accounts, c.Auth.DefaultAccess)
	must.Succeed(t, err)
	return access
}

// token makes a new token for a user.
func (f *fixture) token(user string) string {
	f.t.Helper()
	token, err := f.access.AddToken(user, "", time.Time{}, nil)
	must.Succeed(f.t, err)
	return string(token)
}

// metric returns the value of one series, such as `name{label="x"}`, or "".
func (f *fixture) metric(series string) string {
	f.t.Helper()
	_, rest, _ := strings.Cut(f.get("/metrics").body, "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// logged returns the log lines that contain a text.
func (f *fixture) logged(text string) []string {
	f.log.mu.Lock()
	defer f.log.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.log.lines), func(line string) bool { return !strings.Contains(line, text) })
}

type logBuffer struct {
	mu    sync.Mutex
	lines []string
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(b.lines, string(line))
	return len(line), nil
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
