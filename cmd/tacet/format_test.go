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
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tacet-push/tacet/internal/daemon"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v3"

	"github.com/tacet-push/tacet/config"
	"github.com/tacet-push/tacet/internal/must"
	"github.com/tacet-push/tacet/internal/protocol/komms"
	"github.com/tacet-push/tacet/internal/test/testpg"
)

// Each folder in formatsFolder is a small installation as some release left it,
// with what that release answered. None of them may ever be changed.
const (
	formatsFolder = "testdata/formats"
	answersFile   = "answers.json"
	dumpFile      = "postgres.sql"
)

// tunnelRequest asks for the keys and addresses on which devices' files rest.
const tunnelRequest = "the tunnel"

type answers struct {
	At        time.Time // since much of it expires
	Exchanges []exchange
}

// An exchange is a request, and the lines that its answer must have. A line of JSON may gain fields.
type exchange struct {
	Request string // method and target
	Login   string `json:",omitempty"` // user:password, or :token
	Body    []byte `json:",omitempty"`
	Status  int
	Lines   []string `json:",omitempty"`
}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	defer testpg.Stop()
	root := must.Get(filepath.Abs(formatsFolder))
	for _, format := range must.Get(os.ReadDir(root)) {
		t.Run(format.Name()+"/SQLite", func(t *testing.T) {
			enterCopy(t, filepath.Join(root, format.Name()))
			expectAnswers(t)
		})
		t.Run(format.Name()+"/PostgreSQL", func(t *testing.T) {
			url := testpg.Database(t)
			enterCopy(t, filepath.Join(root, format.Name()))
			for _, file := range append(must.Get(filepath.Glob("*.db")), "wake/revocations.db") {
				ensure(os.Remove(file))
			}
			ensure(testpg.Exec(url, string(must.Get(os.ReadFile(dumpFile)))))
			runMigrate("to-sqlite", url)
			expectAnswers(t)
		})
	}
}

func expectAnswers(t *testing.T) {
	var recorded answers
	ensure(json.Unmarshal(must.Get(os.ReadFile(answersFile)), &recorded))
	openAt(t, recorded.At, func(t *testing.T, d opened) {
		for _, want := range recorded.Exchanges {
			if got := d.answer(want); got.Status != want.Status || !hasLines(got.Lines, want.Lines) {
				t.Errorf("%s\n got %d %.2000q\nwant %d %q", want.Request, got.Status, got.Lines, want.Status, want.Lines)
			}
		}
	})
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

// opened is a daemon that the tests ask directly.
type opened struct{ *daemon.Daemon }

// openAt opens the installation in the working directory while the clock stands
// still. It accepts no connection, and sends no wake.
func openAt(t *testing.T, at time.Time, use func(*testing.T, opened)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(at))
		command := cli.Command{Flags: config.Flags(), Action: func(ctx context.Context, cmd *cli.Command) error {
			d, err := daemon.Open(ctx, must.Get(config.Load(cmd)))
			if err != nil {
				return err
			}
			defer func() { ensure(d.Close()) }()
			use(t, opened{d})
			return nil
		}}
		if err := command.Run(t.Context(), []string{"tacet", "--config=server.yml"}); err != nil {
			t.Fatal(err)
		}
	})
}

// answer returns the exchange with this server's status and lines.
func (d opened) answer(e exchange) exchange {
	if e.Request == tunnelRequest {
		e.Lines = []string{d.Key.Tunnel().Public().String(), fmt.Sprint(daemon.Peers(d.Access))}
		return e
	}
	method, target, _ := strings.Cut(e.Request, " ")
	request, recorder := httptest.NewRequest(method, target, strings.NewReader(string(e.Body))), httptest.NewRecorder()
	if user, password, ok := strings.Cut(e.Login, ":"); ok {
		request.SetBasicAuth(user, password)
	}
	var handler http.Handler = d.Server
	if strings.HasPrefix(target, "/v1/wake/") {
		request.Header.Set("Content-Type", komms.MediaType)
		handler = d.Gateway
	}
	handler.ServeHTTP(recorder, request)
	e.Status, e.Lines = recorder.Code, strings.Split(strings.TrimSuffix(recorder.Body.String(), "\n"), "\n")
	return e
}

func runMigrate(direction, url string) {
	root := newRoot()
	root.Writer, root.ErrWriter = io.Discard, io.Discard
	ensure(root.Run(context.Background(), []string{"tacet", "migrate", "--config=server.yml", "--database-url=" + url, direction}))
}

func ensure(err error) {
	if err != nil {
		panic(err)
	}
}
