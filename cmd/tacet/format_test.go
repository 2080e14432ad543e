package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/daemon"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/test/testpg"
	"github.com/tacet-push/tacet/storage"
)

// Each folder in formatsFolder is a small installation as some release left it, with what that
// release answered. Its namesake in backupsFolder is that release's backup of it. None may ever be changed.
const (
	formatsFolder = "testdata/formats"
	backupsFolder = "testdata/backups"
	settingsFile  = "server.yml"
	answersFile   = "answers.json"
	dumpFile      = "postgres.sql"
)

const (
	onSQLite     = "SQLite"
	onPostgreSQL = "PostgreSQL"
)

type answers struct {
	At        time.Time // since much of it expires
	Exchanges []exchange
}

// An exchange is a request, and the lines that its answer must have. A line of JSON may gain fields.
type exchange struct {
	Request string      // method and target, or one of the inquiries
	Day     int         `json:",omitempty"` // after At
	Only    string      `json:",omitempty"` // the one store that keeps this, until it is moved or restored
	Login   string      `json:",omitempty"` // user:password, or :token
	Header  http.Header `json:",omitempty"`
	Body    []byte      `json:",omitempty"`
	Status  int
	Lines   []string `json:",omitempty"`
}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	defer testpg.Stop()
	for _, format := range must.Get(os.ReadDir(formatsFolder)) {
		folder := must.Get(filepath.Abs(filepath.Join(formatsFolder, format.Name())))
		backup := must.Get(filepath.Abs(filepath.Join(backupsFolder, format.Name())))
		var recorded answers
		ensure(json.Unmarshal(must.Get(os.ReadFile(filepath.Join(folder, answersFile))), &recorded))

		for way, prepare := range map[string]func(*testing.T){
			onSQLite:               func(*testing.T) {},
			onPostgreSQL:           func(t *testing.T) { usePostgreSQL(loadDump(t)) },
			"PostgreSQL to SQLite": func(t *testing.T) { runAt(t, recorded.At, "migrate", "--database-url="+loadDump(t), "to-sqlite") },
			"from its backup": func(t *testing.T) {
				remove("*.db", "files", "tacet.key")
				runAt(t, recorded.At, "restore", "--replace", backup)
			},
		} {
			t.Run(format.Name()+"/"+way, func(t *testing.T) {
				enterCopy(t, folder)
				prepare(t)
				recorded.ask(t, way, func(want *exchange, got exchange) {
					if got.Status != want.Status || !hasLines(got.Lines, want.Lines) {
						t.Errorf("%s on day %d\n got %d %.2000q\nwant %d %q", want.Request, want.Day, got.Status, got.Lines, want.Status, want.Lines)
					}
				})
			})
		}
	}
}

// ask makes the requests in order. Each later day begins with an expiry and a restart.
func (a answers) ask(t *testing.T, store string, hear func(asked *exchange, got exchange)) {
	for day := range a.Exchanges[len(a.Exchanges)-1].Day + 1 {
		at := a.At.AddDate(0, 0, day)
		if day > 0 {
			expireAt(t, at)
		}
		openAt(t, at, func(d opened) {
			for i, e := range a.Exchanges {
				if e.Day == day && (e.Only == "" || e.Only == store) {
					hear(&a.Exchanges[i], d.answer(e))
				}
			}
		})
	}
}

// loadDump puts a new database in the place of the SQLite files, and returns its URL.
func loadDump(t *testing.T) string {
	url := testpg.Database(t)
	remove("*.db", "wake/revocations.db")
	ensure(testpg.Exec(url, string(must.Get(os.ReadFile(dumpFile)))))
	return url
}

func usePostgreSQL(url string) {
	settings := regexp.MustCompile(`(?m)^(cache|auth|web-push)-file: .*\n`).ReplaceAll(must.Get(os.ReadFile(settingsFile)), nil)
	ensure(os.WriteFile(settingsFile, fmt.Appendf(settings, "storage-key-file: tacet.key\ndatabase-url: %q\n", url), 0o600))
}

func remove(patterns ...string) {
	for _, pattern := range patterns {
		for _, path := range must.Get(filepath.Glob(pattern)) {
			ensure(os.RemoveAll(path))
		}
	}
}

// hasLines takes JSON line for line, and lets other text have more.
func hasLines(got, want []string) bool {
	for i, line := range want {
		if !gjson.Valid(line) && !slices.Contains(got, line) || gjson.Valid(line) && (len(got) != len(want) || !covers(gjson.Parse(got[i]), gjson.Parse(line))) {
			return false
		}
	}
	return true
}

func covers(got, want gjson.Result) (all bool) {
	if want.Type != gjson.JSON {
		return got.Raw == want.Raw
	}
	all = len(got.Array()) == len(want.Array())
	want.ForEach(func(key, value gjson.Result) bool {
		all = all && covers(got.Get(gjson.Escape(key.String())), value)
		return all
	})
	return all
}

// enterCopy moves the test into a copy of a folder, with the modes that git does not keep.
func enterCopy(t *testing.T, folder string) {
	t.Chdir(t.TempDir())
	ensure(os.CopyFS(".", os.DirFS(folder)))
	ensure(filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) }))
	key := must.Get(x509.MarshalPKCS8PrivateKey(must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	ensure(os.WriteFile("apns.p8", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

// withClockAt runs a step while the clock stands still, so that today's date plays no part.
func withClockAt(t *testing.T, at time.Time, step func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(at))
		step(t)
	})
}

// loadSettings reads those of the installation in the working directory.
func loadSettings(t *testing.T) (settings *config.Config) {
	command := cli.Command{Flags: config.Flags(), Action: func(_ context.Context, cmd *cli.Command) (err error) {
		settings, err = config.Load(cmd)
		return err
	}}
	must.Succeed(t, command.Run(t.Context(), []string{"tacet", "--config=" + settingsFile}))
	return settings
}

// openAt opens the installation in the working directory. It accepts no connection, and sends no wake.
func openAt(t *testing.T, at time.Time, use func(opened)) {
	withClockAt(t, at, func(t *testing.T) {
		d, err := daemon.Open(t.Context(), loadSettings(t))
		must.Succeed(t, err)
		defer func() { ensure(d.Close()) }()
		use(opened{d, t})
	})
}

func openStores(t *testing.T, settings *config.Config) *storage.Stores {
	stores, err := storage.Open(t.Context(), daemon.StorageOptions(settings), slog.New(slog.DiscardHandler))
	must.Succeed(t, err)
	t.Cleanup(func() { ensure(stores.Close()) })
	return stores
}

func expireAt(t *testing.T, at time.Time) {
	withClockAt(t, at, func(t *testing.T) {
		ensure(must.Get(openStores(t, loadSettings(t)).Messages()).Expire(t.Context(), at))
	})
}

func runAt(t *testing.T, at time.Time, command string, args ...string) {
	withClockAt(t, at, func(t *testing.T) {
		root := newRoot()
		root.Writer, root.ErrWriter = io.Discard, io.Discard
		must.Succeed(t, root.Run(t.Context(), append([]string{"tacet", command, "--config=" + settingsFile}, args...)))
	})
}

func ensure(err error) {
	if err != nil {
		panic(err)
	}
}
